/* A sparse matrix times a dense one, which is where a truncated SVD spends its time. */
#ifndef FW_SPARSE_PRODUCT_H
#define FW_SPARSE_PRODUCT_H

#include "count_jobs.h"
#include "simd.h"

enum { PANEL_VECTORS = 8, ENTRIES_AHEAD = 8 };

/* Sums `vectors` vectors of each row in registers, from column `first`. Returns the next column. */
FW_INLINE int64_t multiply_panel(const fw_product_job *job, int64_t first, const int vectors) {
    const float *dense = job->dense + first;
    const int64_t width = job->width, last = job->starts[job->rows] - 1;
    for (int64_t row = 0; row < job->rows; row++) {
        vec sums[PANEL_VECTORS];
        FW_UNROLL
        for (int v = 0; v < vectors; v++)
            sums[v] = v_set(0);
        for (int64_t i = job->starts[row]; i < job->starts[row + 1]; i++) {
            const float *coming = dense + job->columns[FW_MIN(i + ENTRIES_AHEAD, last)] * width;
            const float *other = dense + job->columns[i] * width;
            const vec value = v_set(job->values[i]);
            FW_UNROLL
            for (int v = 0; v < vectors; v++) {
                if (v * LANES % FW_LINE == 0)
                    fw_prefetch(coming + v * LANES);
                sums[v] = v_fma(value, v_load(other + v * LANES), sums[v]);
            }
        }
        FW_UNROLL
        for (int v = 0; v < vectors; v++)
            v_store(job->product + row * width + first + v * LANES, sums[v]);
    }
    return first + vectors * LANES;
}

static void multiply_sparse(const fw_product_job *job) {
    int64_t done = 0;
    while (job->width - done >= PANEL_VECTORS * LANES)
        done = multiply_panel(job, done, PANEL_VECTORS);
    if (job->width - done >= 4 * LANES)
        done = multiply_panel(job, done, 4);
    if (job->width - done >= 2 * LANES)
        done = multiply_panel(job, done, 2);
    if (job->width - done >= LANES)
        multiply_panel(job, done, 1);
}

#endif
