/* The kernels, and which of them this CPU can run. */
#ifndef FW_DISPATCH_H
#define FW_DISPATCH_H

/* Before any stub switches instruction sets, which would apply to these declarations too. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "count_jobs.h"
#include "worker.h"

typedef struct {
    const char *name;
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
