/* The kernel's one source. Each isa_*.c stub names it and compiles it for an instruction set. */
#include "cosines.h"
#include "glove.h"
#include "sparse_product.h"
#include "word2vec.h"

const fw_kernel FW_KERNEL = {FW_KERNEL_NAME, train_word2vec, train_glove, multiply_sparse,
                             find_cosines};
