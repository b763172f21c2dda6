#include "worker.h"

#include <string.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

enum { LINE_BYTES = FW_LINE * sizeof(float) };

static void *take(uintptr_t *cursor, int64_t count, size_t item_size) {
    uintptr_t start = (*cursor + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
    *cursor = start + (size_t)count * item_size;
#ifdef __SANITIZE_ADDRESS__
    /* A fence after each array, once they have real addresses. */
    if (start >> 40)
        __asan_poison_memory_region((void *)*cursor, LINE_BYTES);
    *cursor += LINE_BYTES;
#endif
    return (void *)start;
}

/* Gives each of the worker's arrays its place from `cursor` on, and returns the end. */
static uintptr_t lay_out(fw_worker *worker, const fw_job *job, uintptr_t cursor) {
    int64_t kept = job->chunk_tokens + 2 * job->window + INPUT_LOOKAHEAD + COPY_BLOCK;
    int64_t per_tile = job->softmax ? job->vocabulary : job->longest_path + job->negative + 1;
    int64_t tiles = job->softmax || !job->skip_gram ? 1 : 2 * job->window + 1;
    int64_t planned = PLAN_OUTPUTS + tiles * per_tile + COPY_BLOCK + TILE_LOOKAHEAD;
    int64_t window = 2 * job->window + COPY_BLOCK;

    worker->rows = take(&cursor, kept, sizeof *worker->rows);
    worker->inputs = take(&cursor, kept, sizeof *worker->inputs);
    worker->before = take(&cursor, kept, sizeof *worker->before);
    worker->after = take(&cursor, kept, sizeof *worker->after);
    worker->tile_inputs = take(&cursor, kept, sizeof *worker->tile_inputs);
    worker->repeats = take(&cursor, kept, sizeof *worker->repeats);
    worker->outputs = take(&cursor, planned, sizeof *worker->outputs);
    worker->signs = take(&cursor, 2 * planned, sizeof *worker->signs);
    worker->output_counts = take(&cursor, kept, sizeof *worker->output_counts);
    worker->bits = take(&cursor, FW_MAX(kept, NOISE_TILES), sizeof *worker->bits);
    worker->noise = take(&cursor, NOISE_TILES * job->negative + COPY_BLOCK, sizeof *worker->noise);
    worker->codes = take(&cursor, planned, sizeof *worker->codes);
    worker->row_floats = (job->width + FW_LINE - 1) / FW_LINE * FW_LINE;
    size_t row_size = (size_t)worker->row_floats * sizeof(float);
    fw_scratch *scratch = &worker->scratch;
    scratch->window_size = window;
    scratch->window = take(&cursor, CBOW_CENTRES * window, sizeof *scratch->window);
    scratch->factors = take(&cursor, CBOW_CENTRES * window, sizeof *scratch->factors);
    scratch->means = take(&cursor, CBOW_CENTRES, row_size);
    scratch->cells = take(&cursor, TILE_INPUTS * (per_tile + FW_LINE), sizeof(float));
    for (int which = 0; which < FW_MATRICES; which++) {
        worker->hot[which] = take(&cursor, job->matrices[which].hot_count, row_size);
        worker->hot_base[which] = take(&cursor, job->matrices[which].hot_count, row_size);
    }
    return cursor;
}

size_t fw_worker_size(const fw_job *job) {
    fw_worker worker;
    return lay_out(&worker, job, sizeof worker) + 4 * LINE_BYTES;
}

fw_worker *fw_worker_init(void *memory, const fw_job *job, uint64_t number) {
    uintptr_t cursor = (uintptr_t)memory;
    fw_worker *worker = take(&cursor, 1, sizeof *worker);
    lay_out(worker, job, cursor);
    worker->job = *job;
    worker->seed = fw_random(~job->seed, number);
    worker->next_turn = fw_next_turn(job->queue);
    worker->merges_seen = *job->merges;

    for (int which = 0; which < FW_MATRICES; which++) {
        const fw_matrix *matrix = &job->matrices[which];
        for (int32_t i = 0; i < matrix->hot_count; i++) {
            float *own = worker->hot[which] + i * worker->row_floats;
            size_t size = (size_t)job->width * sizeof(float);
            memcpy(own, matrix->rows + (matrix->hot_first + i) * matrix->stride, size);
            memcpy(worker->hot_base[which] + i * worker->row_floats, own, size);
        }
    }
    return worker;
}
