#include "worker.h"

#include <string.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

static void *take(uintptr_t *cursor, int64_t count, size_t item_size) {
    uintptr_t start = (*cursor + FW_LINE_BYTES - 1) / FW_LINE_BYTES * FW_LINE_BYTES;
    *cursor = start + (size_t)count * item_size;
#ifdef __SANITIZE_ADDRESS__
    /* A fence after each array, once they have real addresses. */
    if (start >> 40)
        __asan_poison_memory_region((void *)*cursor, FW_LINE_BYTES);
    *cursor += FW_LINE_BYTES;
#endif
    return (void *)start;
}

/* The draws between two uses of one negative: enough tiles that their windows do not overlap. */
static int32_t noise_lag(const fw_job *job) {
    return (FW_MIN(FW_MAX(2 * job->reach + 2, 12), 32) * job->negative + NOISE_USES - 1) /
           NOISE_USES;
}

/* Gives each of the worker's arrays its place from `cursor` on, and returns the end. */
static uintptr_t lay_out(fw_worker *worker, const fw_job *job, uintptr_t cursor) {
#define TAKE(array, count) (worker->array = take(&cursor, count, sizeof *worker->array))
    const int64_t places =
        job->chunk_tokens + 2 * (int64_t)job->reach + INPUT_LOOKAHEAD + COPY_BLOCK;
    const int64_t per_tile = job->softmax ? job->vocabulary : job->longest_path + job->negative + 1;
    const int64_t planned = PLAN_ROWS + per_tile + COPY_BLOCK + TILE_LOOKAHEAD;
    const int64_t stride = worker->stride = (job->stride + FW_LINE_BYTES - 1) & -FW_LINE_BYTES;
    TAKE(dither, 2 * FW_LINE);
    TAKE(rows, REPEAT_SPAN + places);
    worker->rows += REPEAT_SPAN;
    TAKE(inputs, places);
    TAKE(before, places);
    TAKE(after, places);
    TAKE(repeats, places);
    TAKE(weights, places);
    TAKE(bits, places);
    TAKE(windows, planned);
    TAKE(codes, planned);
    TAKE(outputs, planned);
    TAKE(signs, planned);
    worker->noise_lag = noise_lag(job);
    TAKE(drawn, NOISE_TILES / NOISE_USES * job->negative + NOISE_USES * worker->noise_lag);
    TAKE(noise, NOISE_TILES * job->negative + COPY_BLOCK);
    worker->next_noise = worker->end_of_noise = worker->noise + NOISE_TILES * job->negative;
    const int64_t listed = PLAN_ROWS + 2 * (int64_t)job->reach + COPY_BLOCK;
    TAKE(tile_inputs, listed);
    TAKE(tile_weights, listed);
    TAKE(tile_factors, listed);
    TAKE(hidden, BATCH_TILES * stride);
    const int64_t sums = job->softmax ? per_tile : BATCH_TILES * TILE_OUTPUTS;
    TAKE(sums, job->skip_gram ? 0 : (sums + FW_LINE) * FW_LINE_BYTES);
    TAKE(cells, job->softmax ? SOFTMAX_INPUTS * per_tile + FW_LINE : 2 * BATCH_CELLS);
    if (job->ngram_starts) {
        const int64_t words = FW_MIN(places, job->vocabulary);
        for (worker->slot_mask = 1; worker->slot_mask < 4 * words;)
            worker->slot_mask = 2 * worker->slot_mask + 1;
        TAKE(slots, worker->slot_mask + 1);
        TAKE(composed, words);
        TAKE(word_at, places);
        TAKE(means, words * stride);
        TAKE(mean_bases, words * stride);
    }
    for (int which = 0; which < FW_MATRICES; which++) {
        TAKE(hot[which], job->matrices[which].hot_count * stride);
        TAKE(hot_base[which], job->matrices[which].hot_count * stride);
    }
    return cursor;
}

size_t fw_worker_size(const fw_job *job) {
    fw_worker worker;
    return lay_out(&worker, job, sizeof worker) + 4 * FW_LINE_BYTES;
}

fw_worker *fw_worker_init(void *memory, const fw_job *job, uint64_t number) {
    uintptr_t cursor = (uintptr_t)memory;
    fw_worker *worker = take(&cursor, 1, sizeof *worker);
    lay_out(worker, job, cursor);
    worker->job = *job;
    worker->seed = fw_random(~job->seed, number);
    worker->next_turn = fw_next_turn(job->queue);
    /* A start counts as a merge, so that the first to merge knows how many others there are. */
    worker->merges_seen = fw_fetch_add(job->merges, 1) + 1;
    for (uint32_t i = 0; i < 2 * FW_LINE; i++)
        worker->dither[i] = fw_random32(worker->seed, i);

    for (int which = 0; which < FW_MATRICES; which++) {
        const fw_matrix *matrix = &job->matrices[which];
        const size_t bytes = (size_t)matrix->hot_count * (size_t)job->stride;
        if (bytes)
            memcpy(worker->hot[which], matrix->rows + (int64_t)matrix->hot_first * job->stride,
                   bytes);
        memcpy(worker->hot_base[which], worker->hot[which], bytes);
    }
    return worker;
}
