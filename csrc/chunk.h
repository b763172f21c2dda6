/* From a chunk of the corpus to its kept tokens and their windows. */
#ifndef FW_CHUNK_H
#define FW_CHUNK_H

#include "rows.h"

/* The last sentence that starts at or before `token`. Each probe misses the cache, so seven go out
 * at a time. */
static int64_t sentence_of(const fw_job *job, int64_t token) {
    int64_t low = 0;
    for (int64_t span = job->sentences; span > 1;) {
        int64_t passed = 0;
        span = (span + 7) / 8;
        for (int k = 1; k < 8; k++)
            passed += job->offsets[FW_MIN(low + k * span, job->sentences)] <= token;
        low += passed * span;
    }
    return low;
}

FW_INLINE void prefetch_chunk(const fw_job *job, int64_t chunk) {
    const int64_t begin = chunk * job->chunk_tokens;
    const int64_t end = FW_MIN(begin + job->chunk_tokens + FW_LINE, job->offsets[job->sentences]);
    for (int64_t token = FW_MAX(begin - FW_LINE, 0); token < end; token += FW_LINE)
        fw_prefetch_far(job->ids + token);
}

FW_INLINE int is_kept(fw_word_use word, uint32_t bits) {
    return (word.row >= 0) & (bits <= word.keep);
}

/* Writes the rows of up to `reach` kept tokens, walking from `token` to just before `limit`.
 * Whether a token is kept depends on its place alone, so neighbouring chunks agree and windows run
 * on across the cut. Returns how many it found. */
static int gather_context(const fw_job *job, int64_t token, int64_t limit, int direction,
                          int32_t *rows) {
    int found = 0;
    for (; token != limit && found < job->reach; token += direction) {
        const fw_word_use word = job->words[job->ids[token]];
        rows[direction * found] = word.row;
        found += is_kept(word, fw_random32(job->seed, (uint32_t)token));
    }
    return found;
}

/* Each radius is uniform from 1 to `window`, but they follow a short cycle from a random start.
 * The CPU then foresees the loops of the next tile, and the vectors are as good. */
static void draw_windows(fw_worker *worker, int64_t chunk) {
    const fw_job *job = &worker->job;
    const uint32_t window = job->window, choices = job->shrink_windows ? window : 1;
    const uint32_t start = fw_random32(~job->seed, (uint32_t)chunk);
    const uint32_t turn = (uint32_t)(floor(0.382 * window + 0.5) / window * 0x1p32);
    int32_t *restrict before = worker->before, *restrict after = worker->after;
    for (int t = job->reach, end = worker->end_of_centres; t < end; t++) {
        const uint32_t phase = start + (uint32_t)t * turn;
        const int32_t radius = (int32_t)(window - fw_below(phase, choices));
        before[t] = FW_MIN(before[t], radius);
        after[t] = FW_MIN(after[t], radius);
    }
}

/* Refrains, padding and lists of ids put one row into a window many times. */
static void count_repeats(fw_worker *worker) {
    const int32_t *restrict rows = worker->rows;
    int32_t *restrict repeats = worker->repeats;
    const int first = worker->first_place, end = worker->end_place;
    for (int t = first; t < end; t++) {
        int32_t is_repeat = 0;
        FW_UNROLL
        for (int back = 1; back <= REPEAT_SPAN; back++)
            is_repeat |= rows[t] == rows[t - back];
        repeats[t + 1] = is_repeat;
    }
    int32_t sum = repeats[first] = 0;
    for (int t = first; t < end; t++)
        repeats[t + 1] = sum += repeats[t + 1];
}

/* Subsamples the chunk into the worker's arrays. */
static void read_chunk(fw_worker *worker, int64_t chunk) {
    const fw_job *job = &worker->job;
    const int64_t begin = chunk * job->chunk_tokens;
    const int length = (int)FW_MIN(job->chunk_tokens, job->offsets[job->sentences] - begin);
    const int32_t *ids = job->ids + begin;
    const fw_word_use *words = job->words;
    int32_t *rows = worker->rows, *before = worker->before, *after = worker->after;
    uint32_t *bits = worker->bits;

    const uint64_t seed = job->seed;
    for (int i = 0; i < length; i++)
        fw_prefetch(&words[ids[i]]);
    for (int i = 0; i < length; i++)
        bits[i] = fw_random32(seed, (uint32_t)begin + (uint32_t)i);

    int first = job->reach, end = first, last = first, unknown = 0;
    int64_t sentence = sentence_of(job, begin);
    for (int i = 0; i < length; sentence++) {
        const int64_t from = job->offsets[sentence], to = job->offsets[sentence + 1];
        const int start = end, stop = (int)FW_MIN(to - begin, length);
        for (; i < stop; i++) {
            const fw_word_use word = words[ids[i]];
            rows[end] = word.row;
            unknown += word.row < 0;
            end += is_kept(word, bits[i]);
        }
        int low = start;
        last = end;
        if (end > start && from < begin)
            first = low -= gather_context(job, begin - 1, from - 1, -1, rows + start - 1);
        if (end > start && to > begin + length)
            last += gather_context(job, begin + length, to, 1, rows + end);
        for (int t = start; t < end; t++) {
            before[t] = t - low;
            after[t] = last - 1 - t;
        }
    }
    worker->first_place = first;
    worker->end_of_centres = end;
    worker->end_place = last;
    for (int back = 1; back <= REPEAT_SPAN; back++)
        rows[first - back] = -1;
    draw_windows(worker, chunk);
    count_repeats(worker);
    worker->totals.tokens += length - unknown;
    worker->totals.positions += end - job->reach;
}

static void find_inputs(fw_worker *worker) {
    const fw_addresses addresses = fw_addresses_of(worker, FW_INPUTS);
    const int first = worker->first_place, end = worker->end_place;
    const int32_t *restrict rows = worker->rows;
    char **restrict inputs = worker->inputs;
    for (int t = first; t < end; t++)
        inputs[t] = fw_row(addresses, (uint32_t)rows[t]);
    for (int t = first; t < FW_MIN(end, 2 * worker->job.reach + INPUT_LOOKAHEAD); t++)
        prefetch_row(inputs[t], worker->trained_bytes);
}

#endif
