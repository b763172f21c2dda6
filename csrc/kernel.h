/* The kernel's one source. Each isa_*.c stub names it and compiles it for an instruction set. */
#include "word2vec.h"

#ifdef FW_SHORT_ROWS

#include "packing.h"

const fw_short_kernel FW_SHORT_KERNEL = {train_word2vec, pack_rows, unpack_rows};

#else

#include "cosines.h"
#include "glove.h"
#include "sparse_product.h"

static void fill_uniform(float *numbers, int64_t count, uint64_t seed, float bound) {
    for (int64_t i = 0; i < count; i++)
        numbers[i] = (float)(int32_t)fw_random32(seed, (uint32_t)i) * (bound * 0x1p-31f);
}

#ifdef FW_SHORT_KERNEL
extern const fw_short_kernel FW_SHORT_KERNEL;
#endif

const fw_kernel FW_KERNEL = {
    .name = FW_KERNEL_NAME,
#ifdef FW_SHORT_KERNEL
    .short_rows = &FW_SHORT_KERNEL,
#endif
    .fill_uniform = fill_uniform,
    .train_word2vec = train_word2vec,
    .train_glove = train_glove,
    .multiply_sparse = multiply_sparse,
    .find_cosines = find_cosines,
};

#endif
