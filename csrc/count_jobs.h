/* What the kernels of GloVe and LSA work on. */
#ifndef FW_COUNT_JOBS_H
#define FW_COUNT_JOBS_H

#include "cooccur.h"

typedef struct {
    float value, squares;
} fw_bias;

/* All threads write `rows` and `biases` without locks. Tiles that are drawn together share no
 * rows, so races are rare, and one only loses a step. */
typedef struct {
    const fw_cell *cells;
    const int64_t *tile_starts;
    /* A row is a vector and then AdaGrad's sums of squares, each of `padded_width` floats and zero
     * past `width`. The sums leave out their starting 1, beside which float32 loses small terms. */
    float *rows;
    fw_bias *biases;
    int32_t width, padded_width;
    float rate;
} fw_glove_job;

/* product = sparse x dense. Rows of both dense matrices have `width` floats: whole cache lines. */
typedef struct {
    int64_t rows;
    const int64_t *starts;
    const int32_t *columns;
    const float *values, *dense;
    float *product;
    int64_t width;
} fw_product_job;

#endif
