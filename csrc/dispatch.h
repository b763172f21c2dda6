/* The kernels, and which of them this CPU can run. */
#ifndef FW_DISPATCH_H
#define FW_DISPATCH_H

/* Before any stub switches instruction sets, which would apply to these declarations too. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "count_jobs.h"
#include "worker.h"

/* Word2vec on rows of 16-bit numbers. The order of a row's numbers is the kernel's own. */
typedef struct {
    int (*train_word2vec)(fw_worker *worker, int64_t most_chunks);
    void (*pack)(const fw_packing *job);
    void (*unpack)(const fw_packing *job, int only_changes);
} fw_short_kernel;

typedef struct {
    const char *name;
    const fw_short_kernel *short_rows; /* NULL where floats are as fast */
    void (*fill_uniform)(float *numbers, int64_t count, uint64_t seed, float bound);
    int (*train_word2vec)(fw_worker *worker, int64_t most_chunks);
    double (*train_glove)(const fw_glove_job *job, fw_queue *queue);
    void (*multiply_sparse)(const fw_product_job *job);
    void (*find_cosines)(const float *matrix, int64_t rows, int64_t width, const float *query,
                         float *cosines);
} fw_kernel;

enum { FW_MOST_KERNELS = 3 };

/* Fills `kernels`, fastest first, and returns how many there are. */
int fw_supported_kernels(const fw_kernel **kernels);

#endif
