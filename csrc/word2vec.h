/* Skip-gram and CBOW: which rows go into the tile. */
#ifndef FW_WORD2VEC_H
#define FW_WORD2VEC_H

#include "chunk.h"
#include "hot_rows.h"
#include "plan.h"
#include "softmax.h"

/* The floats of a row that are trained: the padding too, where that saves a masked tail. */
FW_INLINE int trained_width(const fw_job *job) {
    return FW_MIN(job->padded_width, (job->width + HALF - 1) / HALF * HALF);
}

/* Copies the inputs around centre `at`, and their factors if they have any. Returns how many. */
FW_INLINE int gather_window(const fw_worker *worker, int at, float **window, float *factors) {
    const fw_job *job = &worker->job;
    const int before = worker->before[at], after = worker->after[at];
    const int widest = job->window;
    float *const *centre = worker->inputs + at;
    /* Whole windows, whatever the radius: a loop of fixed length is predicted. */
    for (int i = 0; i < widest; i += 8)
        memcpy(window + i, centre - before + i, 8 * sizeof *window);
    for (int i = 0; i < widest; i += 8)
        memcpy(window + before + i, centre + 1 + i, 8 * sizeof *window);
    for (int i = 0; factors && i < before + after; i++) {
        const float share = job->skip_gram || job->cbow_mean ? 1 : 1.0f / (float)(before + after);
        const int32_t row = worker->rows[at - before + i + (i >= before)];
        factors[i] = job->locks ? share * job->locks[row] : share;
    }
    return before + after;
}

/* Each context word predicts the centre; they share its outputs, negatives included. Trains the
 * planned centres first..end-1, the rate changing by `slope` at each. */
FW_NOINLINE void train_skip_gram(fw_worker *worker, int first, int end, double rate, double slope) {
    const fw_job *job = &worker->job;
    const fw_scratch scratch = worker->scratch;
    float *factors = job->locks ? scratch.factors : NULL;
    const int width = trained_width(job);
    loss_product loss = {v_set(1), v_set(0)};
    const float *signs = worker->signs;
    tile t = {.outputs = worker->outputs, .cells = scratch.cells, .width = width};
    fw_keep_in_memory(&t);

    for (int at = first; at < end && !job->queue->stopped; at++, rate += slope) {
        const int n = t.n = job->softmax ? job->vocabulary : worker->output_counts[at];
        claim_row(worker->inputs[at + job->window + INPUT_LOOKAHEAD], width);
        const int size = n ? gather_window(worker, at, scratch.window, factors) : 0;
        for (int done = 0; done < size; done += t.m) {
            t.m = FW_MIN(size - done, worker->tile_inputs[at]);
            t.inputs = t.targets = scratch.window + done;
            t.factors = factors ? factors + done : NULL;
            score_tile(&t, 2);
            if (job->softmax)
                worker->totals.loss += softmax_tile(&t, 2, worker->rows[at], (float)rate);
            else
                logistic_tile(t.cells, signs, t.m, t.n, 2, (float)rate, &loss);
            update_tile(&t, 2);
            if (!job->softmax) {
                t.outputs += t.n;
                signs += 2 * t.n;
            }
        }
        worker->totals.predictions += size;
        worker->totals.cells += (int64_t)size * n;
    }
    worker->totals.loss += loss_of(loss);
}

FW_INLINE void sum_strip(const tile *t, float scale, ptrdiff_t d, const int vectors, int last) {
    vec sums[LONGEST_STRIP];
    float *const *row = t->targets, *const *end = row + t->target_count;
    const float *input = strip_at(*row, d);
    FOR_STRIP_VECTORS(sums[v] = v_get(input + v * LANES, count))
    while (++row < end) {
        input = strip_at(*row, d);
        FOR_STRIP_VECTORS(sums[v] = v_add_part(sums[v], v_get(input + v * LANES, count), count))
    }
    float *sum = strip_at(t->inputs[0], d);
    FOR_STRIP_VECTORS(v_put(sum + v * LANES, v_mul_part(sums[v], v_set(scale), count), count))
}

/* A small step is one long chain of latencies, so a few centres go through each phase together: as
 * many as leave their outputs in the first cache. A summed context's steps are too large for it. */
FW_INLINE int centres_together(const fw_job *job) {
    enum { CACHED_FLOATS = 2560 };
    const int outputs = 1 + job->negative + job->longest_path;
    if (job->softmax || !job->cbow_mean)
        return 1;
    return FW_MAX(1, FW_MIN(CBOW_CENTRES, CACHED_FLOATS / outputs / job->width));
}

/* The context's mean predicts the centre, and each word gets the whole change. Without cbow_mean
 * their sum predicts it, and they share the change. */
FW_NOINLINE void train_cbow(fw_worker *worker, int first, int end, double rate, double slope) {
    const fw_job *job = &worker->job;
    const fw_scratch scratch = worker->scratch;
    const int width = trained_width(job), most = centres_together(job);
    const int has_factors = job->locks || !job->cbow_mean;
    loss_product loss = {v_set(1), v_set(0)};
    int planned = 0;
    tile tiles[CBOW_CENTRES];
    float *means[CBOW_CENTRES];
    for (int k = 0; k < CBOW_CENTRES; k++) {
        means[k] = scratch.means + k * worker->row_floats;
        tiles[k] = (tile){.inputs = means + k,
                          .targets = scratch.window + k * scratch.window_size,
                          .m = 1,
                          .width = width};
        tiles[k].factors = has_factors ? scratch.factors + k * scratch.window_size : NULL;
    }
    fw_keep_in_memory(tiles);

    for (int at = first; at < end && !job->queue->stopped;) {
        const float rate_here = (float)(rate + slope * (at - first));
        int taken = 0, cells = 0;
        for (int repeats = 0; taken < most && at < end && !repeats; at++) {
            tile *t = &tiles[taken];
            claim_row(worker->inputs[at + job->window + INPUT_LOOKAHEAD], width);
            t->n = job->softmax ? job->vocabulary : worker->output_counts[at];
            t->target_count = gather_window(worker, at, t->targets, t->factors);
            if (t->target_count == 0 || t->n == 0)
                continue;
            t->outputs = worker->outputs + planned + cells;
            t->cells = scratch.cells + cells;
            const float scale = job->cbow_mean ? 1.0f / (float)t->target_count : 1;
            FOR_EACH_STRIP(t->width, LONGEST_STRIP, sum_strip(t, scale, d, vectors, last));
            score_tile(t, 1);
            if (job->softmax)
                worker->totals.loss += softmax_tile(t, 1, worker->rows[at], rate_here);
            cells += t->n;
            taken++;
            repeats = worker->tile_inputs[at] < TILE_INPUTS;
        }
        if (!job->softmax) {
            logistic_tile(scratch.cells, worker->signs + planned, 1, cells, 1, rate_here, &loss);
            planned += cells;
        }
        for (int k = 0; k < taken; k++)
            update_tile(&tiles[k], 1);
        worker->totals.predictions += taken;
        worker->totals.cells += cells;
    }
    worker->totals.loss += loss_of(loss);
}

/* Trains chunks until the queue is empty or `most` are done. Returns whether any may be left. */
static int train_word2vec(fw_worker *worker, int64_t most) {
    const fw_job *job = &worker->job;
    if (job->softmax)
        plan_all_outputs(worker);
    for (; most > 0; most--) {
        const int64_t turn = worker->next_turn;
        if (turn < 0) {
            merge_hot_rows(worker);
            return 0;
        }
        worker->next_turn = fw_next_turn(job->queue);
        if (worker->next_turn >= 0)
            prefetch_chunk(job, job->queue->order[worker->next_turn]);
        const double per_turn = (job->last_rate - job->first_rate) / (double)job->queue->length;
        const double rate = job->first_rate + per_turn * (double)turn;
        const int end = read_chunk(worker, job->queue->order[turn], rate);
        const int centres = end - job->window;
        const double slope = per_turn / FW_MAX(centres, 1);
        for (int first = job->window, next; first < end && !job->queue->stopped; first = next) {
            next = job->softmax ? end : plan_outputs(worker, first, end);
            (job->skip_gram ? train_skip_gram : train_cbow)(
                worker, first, next, rate + slope * (first - job->window), slope);
        }
        worker->unmerged_rate += rate * centres;
        worker->unmerged_positions += centres;
        if (worker->unmerged_positions >= job->merge_positions)
            merge_hot_rows(worker);
    }
    return 1;
}

#endif
