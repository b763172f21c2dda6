/* Merging a worker's private copies of the hot rows into the shared matrices. */
#ifndef FW_HOT_ROWS_H
#define FW_HOT_ROWS_H

#include "rows.h"

FW_INLINE void merge_unit(char *shared, char *own, char *base, unit share, int count) {
    const unit change = u_sub(u_get(own, count), u_get(base, count));
    const unit merged = u_add(u_get(shared, count), u_weigh(change, share));
    u_put(shared, merged, count);
    u_put(own, merged, count);
    u_put(base, merged, count);
}

/* A row that moved little between merges should get the sum of all workers' changes. A row that
 * each worker has taken all the way to its optimum should get their mean: the sum would overshoot
 * and diverge. `settled` estimates where between the two a row lies. */
static void merge_hot_rows(fw_worker *worker) {
    const fw_job *job = &worker->job;
    const int64_t merges = fw_fetch_add(job->merges, 1);
    const float others = (float)(merges - worker->merges_seen);
    const int bytes = worker->trained_bytes;
    for (int which = 0; which < FW_MATRICES; which++) {
        const fw_matrix *matrix = &job->matrices[which];
        for (int64_t i = 0; i < matrix->hot_count; i++) {
            char *shared = matrix->rows + (matrix->hot_first + i) * job->stride;
            char *own = worker->hot[which] + i * job->stride;
            char *base = worker->hot_base[which] + i * job->stride;
            const float settled = FW_MIN(1.0f, matrix->heat[i] * (float)worker->unmerged_rate);
            const unit share = u_weight(1 / (1 + others * settled));
            if (i + 8 < matrix->hot_count)
                prefetch_row(shared + 8 * job->stride, bytes);
            FOR_EACH_UNIT(bytes, merge_unit(shared + d, own + d, base + d, share, count));
        }
    }
    worker->merges_seen = merges + 1;
    worker->unmerged_positions = 0;
    worker->unmerged_rate = 0;
}

#endif
