/* Merging a worker's private copies of the hot rows into the shared matrices. */
#ifndef FW_HOT_ROWS_H
#define FW_HOT_ROWS_H

#include "rows.h"
#include "worker.h"

FW_INLINE void merge_vector(float *shared, float *own, float *base, vec share, int count) {
    vec change = v_sub(v_get(own, count), v_get(base, count));
    vec merged = v_fma(change, share, v_get(shared, count));
    v_put(shared, merged, count);
    v_put(own, merged, count);
    v_put(base, merged, count);
}

/* A row that moved little between merges should get the sum of all workers' changes. A row that
 * each worker has taken all the way to its optimum should get their mean: the sum would overshoot
 * and diverge. `settled` estimates where between the two a row lies. */
static void merge_hot_rows(fw_worker *worker) {
    const fw_job *job = &worker->job;
    const int64_t merges = fw_fetch_add(job->merges, 1);
    const float others = (float)(merges - worker->merges_seen);
    for (int which = 0; which < FW_MATRICES; which++) {
        const fw_matrix *matrix = &job->matrices[which];
        for (int32_t i = 0; i < matrix->hot_count; i++) {
            float *shared = matrix->rows + (matrix->hot_first + i) * matrix->stride;
            float *own = worker->hot[which] + i * worker->row_floats;
            float *base = worker->hot_base[which] + i * worker->row_floats;
            float settled = FW_MIN(1.0f, matrix->heat[i] * (float)worker->unmerged_rate);
            vec share = v_set(1 / (1 + others * settled));
            if (i + 4 < matrix->hot_count)
                prefetch_row(shared + 4 * matrix->stride, job->width);
            FOR_EACH_VECTOR(job->width, merge_vector(shared + d, own + d, base + d, share, count));
        }
    }
    worker->merges_seen = merges + 1;
    worker->unmerged_positions = 0;
    worker->unmerged_rate = 0;
}

#endif
