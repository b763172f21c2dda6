/* Skip-gram and CBOW: which rows go into the tile.
 *
 * The outputs of the coming centres are planned first, as one list of rows and signs: a Huffman
 * path, the centre and its negatives, or both. Training then walks the list and prefetches from it,
 * and need not know which loss it serves. */
#ifndef FW_WORD2VEC_H
#define FW_WORD2VEC_H

#include "chunk.h"
#include "hot_rows.h"
#include "plan.h"
#include "softmax.h"

FW_INLINE void sum_strip(float *sum, float *const *rows, int size, float scale, ptrdiff_t d,
                         const int vectors, int count) {
    vec sums[LONGEST_STRIP];
    FW_UNROLL
    for (int v = 0; v < vectors; v++)
        sums[v] = v_get(strip_at(rows[0], d) + v * LANES, count);
    for (int i = 1; i < size; i++) {
        FW_UNROLL
        for (int v = 0; v < vectors; v++)
            sums[v] = v_add(sums[v], v_get(strip_at(rows[i], d) + v * LANES, count));
    }
    FW_UNROLL
    for (int v = 0; v < vectors; v++)
        v_store(strip_at(sum, d) + v * LANES, v_mul(sums[v], v_set(scale)));
}

/* Copies the inputs around centre `at`, and their factors if they have any. */
FW_INLINE void gather_window(const fw_worker *worker, int at, const fw_scratch *scratch,
                             int factors) {
    const int before = worker->reach[at].before, after = worker->reach[at].after;
    /* Whole windows, whatever the radius: a loop of fixed length is predicted. */
    for (int i = 0; i < worker->job.window; i += 8)
        memcpy(scratch->window + i, worker->inputs + at - before + i, 8 * sizeof(float *));
    for (int i = 0; i < worker->job.window; i += 8)
        memcpy(scratch->window + before + i, worker->inputs + at + 1 + i, 8 * sizeof(float *));
    if (!factors)
        return;
    const fw_job *job = &worker->job;
    const float share = job->skip_gram || job->cbow_mean ? 1 : 1.0f / (float)(before + after);
    for (int i = 0; i < before + after; i++) {
        const int32_t row = worker->rows[at - before + i + (i >= before)];
        scratch->factors[i] = job->locks ? share * job->locks[row] : share;
    }
}

/* Trains the planned centres first..end-1, the rate changing by `slope` at each.
 *
 * Skip-gram: each context word predicts the centre; they share its outputs, negatives included.
 * CBOW: the context's mean predicts the centre, and each word gets the whole change. Without
 * cbow_mean their sum predicts it, and they share the change. */
FW_INLINE void train_centres(fw_worker *worker, int first, int end, double rate, double slope,
                             const int skip_gram) {
    const fw_job *job = &worker->job;
    const int width = FW_MIN(job->padded_width, (job->width + LANES - 1) / LANES * LANES);
    const int has_factors = job->locks || !(skip_gram || job->cbow_mean);
    loss_product loss = {v_set(1), v_set(0)};
    const fw_scratch own = worker->scratch, *scratch = &own;
    int planned = 0;

    for (int at = first; at < end && !job->queue->stopped; at++, rate += slope) {
        const int n = job->softmax ? job->vocabulary : worker->output_counts[at];
        const int size = worker->reach[at].before + worker->reach[at].after;
        prefetch_row(worker->inputs[at + job->window + INPUT_LOOKAHEAD], width);
        if (size == 0 || n == 0)
            continue;
        gather_window(worker, at, scratch, has_factors);
        const int predictions = skip_gram ? size : 1;
        for (int done = 0, m; done < predictions; done += m) {
            m = skip_gram ? FW_MIN(size - done, worker->reach[at].tile_inputs) : 1;
            const tile t = {
                .inputs = skip_gram ? scratch->window + done : &scratch->mean,
                .outputs = worker->outputs + planned,
                .signs = worker->signs + planned,
                .cells = scratch->cells,
                .targets = scratch->window + done,
                .factors = has_factors ? scratch->factors + done : NULL,
                .m = m,
                .n = n,
                .target_count = skip_gram ? m : size,
                .width = width,
                .rate = (float)rate,
            };
            if (!skip_gram) {
                const float scale = job->cbow_mean ? 1.0f / (float)size : 1;
                FOR_EACH_STRIP(width, LONGEST_STRIP,
                               sum_strip(scratch->mean, t.targets, size, scale, d, vectors, count));
            }
            score_tile(&t);
            if (job->softmax)
                worker->totals.loss += softmax_tile(t, worker->rows[at]);
            else
                logistic_tile(&t, &loss);
            update_tile(&t);
            planned += job->softmax ? 0 : n;
        }
        worker->totals.predictions += predictions;
        worker->totals.cells += (int64_t)predictions * n;
    }
    worker->totals.loss += loss_of(loss);
}

FW_NOINLINE void train_skip_gram(fw_worker *worker, int first, int end, double rate, double slope) {
    train_centres(worker, first, end, rate, slope, 1);
}

FW_NOINLINE void train_cbow(fw_worker *worker, int first, int end, double rate, double slope) {
    train_centres(worker, first, end, rate, slope, 0);
}

/* Trains chunks until the queue is empty or `most` are done. Returns whether any may be left. */
static int train_word2vec(fw_worker *worker, int64_t most) {
    const fw_job *job = &worker->job;
    if (job->softmax)
        plan_all_outputs(worker);
    for (; most > 0; most--) {
        const int64_t turn = fw_next_turn(job->queue);
        if (turn < 0) {
            merge_hot_rows(worker);
            return 0;
        }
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
