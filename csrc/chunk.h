/* From a chunk of the corpus to its kept tokens and their windows. */
#ifndef FW_CHUNK_H
#define FW_CHUNK_H

#include "rows.h"
#include "worker.h"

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

FW_INLINE int is_kept(fw_word_use word, uint64_t bits) {
    return (word.row >= 0) & ((uint32_t)bits <= word.keep);
}

/* Writes the rows of up to `window` kept tokens, walking from `token` to just before `limit`.
 * Whether a token is kept depends on its place alone, so neighbouring chunks agree and windows run
 * on across the cut. Returns how many it found. */
static int gather_context(const fw_job *job, int64_t token, int64_t limit, int direction,
                          int32_t *rows) {
    int found = 0;
    for (; token != limit && found < job->window; token += direction) {
        fw_word_use word = job->words[job->ids[token]];
        if (is_kept(word, fw_random(job->seed, (uint64_t)token)))
            rows[direction * found++] = word.row;
    }
    return found;
}

/* A row that stands in a tile k times takes k steps from one score, which overshoots when k times
 * the rate passes this. Refrains, tables and lists of ids do that. */
#define MOST_REPEATED_RATE 0.25

/* Gives the windows that repeat their words smaller tiles. Rows first..last-1 are the chunk's. */
static void limit_repeats(fw_worker *worker, int first, int end, int last, double rate) {
    const fw_job *job = &worker->job;
    const int safe = (int)(MOST_REPEATED_RATE / fmax(rate * job->noise_repeats, 1e-3));
    if (safe >= FW_MIN(2 * job->window, TILE_INPUTS))
        return;
    const int32_t *rows = worker->rows;
    int32_t *repeats = worker->repeats; /* how many rows before each one repeat a recent row */
    int32_t last_seen[256];
    for (int i = 0; i < 256; i++)
        last_seen[i] = first;
    repeats[first] = 0;
    for (int t = first; t < last; t++) {
        const int seen = last_seen[rows[t] & 255];
        repeats[t + 1] = repeats[t] + ((rows[seen] == rows[t]) & (t - seen < TILE_INPUTS));
        last_seen[rows[t] & 255] = t;
    }
    for (int t = job->window; t < end; t++) {
        if (repeats[t + worker->after[t] + 1] - repeats[t - worker->before[t]] >= safe)
            worker->tile_inputs[t] = FW_MAX(1, safe / 2);
    }
}

/* Subsamples the chunk into the worker's arrays. Returns the index after the last centre. */
static int read_chunk(fw_worker *worker, int64_t chunk, double rate) {
    const fw_job *job = &worker->job;
    const int window = job->window;
    const int64_t begin = chunk * job->chunk_tokens;
    const int length = (int)FW_MIN(job->chunk_tokens, job->offsets[job->sentences] - begin);
    const int32_t *ids = job->ids + begin;
    const fw_word_use *words = job->words;
    int32_t *rows = worker->rows;
    int32_t *before = worker->before, *after = worker->after, *tile_inputs = worker->tile_inputs;
    uint64_t *bits = worker->bits;

    const uint32_t choices = job->shrink_windows ? (uint32_t)window : 1;
    const uint64_t seed = job->seed;
    for (int i = 0; i < length; i++)
        bits[i] = fw_random(seed, (uint64_t)(begin + i));
    for (int i = 0; i < length; i++)
        fw_prefetch(&words[ids[i]]);

    int first = window, end = window, last = window, known = 0;
    int64_t sentence = sentence_of(job, begin);
    for (int i = 0; i < length; sentence++) {
        const int64_t from = job->offsets[sentence], to = job->offsets[sentence + 1];
        const int start = end, stop = (int)FW_MIN(to - begin, length);
        for (; i < stop; i++) {
            fw_word_use word = words[ids[i]];
            rows[end] = word.row;
            before[end] = window - (int32_t)fw_below(bits[i], choices);
            known += word.row >= 0;
            end += is_kept(word, bits[i]);
        }
        int low = start;
        last = end;
        if (end > start && from < begin)
            first = low -= gather_context(job, begin - 1, from - 1, -1, rows + start - 1);
        if (end > start && to > begin + length)
            last += gather_context(job, begin + length, to, 1, rows + end);
        for (int t = start; t < end; t++) {
            const int radius = before[t];
            before[t] = FW_MIN(radius, t - low);
            after[t] = FW_MIN(radius, last - 1 - t);
            tile_inputs[t] = TILE_INPUTS;
        }
    }
    limit_repeats(worker, first, end, last, rate);
    const fw_addresses addresses = fw_addresses_of(worker, FW_INPUTS);
    float **inputs = worker->inputs;
    for (int t = first; t < last; t++)
        inputs[t] = fw_row(addresses, (uint32_t)rows[t]);
    for (int t = first; t < FW_MIN(last, 2 * window + INPUT_LOOKAHEAD); t++)
        claim_row(inputs[t], job->width);
    worker->totals.tokens += known;
    worker->totals.positions += end - window;
    return end;
}

#endif
