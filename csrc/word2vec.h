/* Skip-gram and CBOW: from chunks to batches of tiles. */
#ifndef FW_WORD2VEC_H
#define FW_WORD2VEC_H

#include "chunk.h"
#include "hot_rows.h"
#include "logistic.h"
#include "mean_tile.h"
#include "plan.h"
#include "softmax.h"
#include "subwords.h"

FW_INLINE tile tile_of(const fw_worker *worker, const fw_window *window, float *cells) {
    const fw_job *job = &worker->job;
    const int has_factors = HAS_FLOATS && has_shares(job), is_softmax = HAS_FLOATS && job->softmax;
    return (tile){.inputs = worker->tile_inputs + window->first_input,
                  .outputs = worker->outputs + window->first_output,
                  .signs = is_softmax ? NULL : worker->signs + window->first_output,
                  .factors = has_factors ? worker->tile_factors + window->first_input : NULL,
                  .cells = cells,
                  .input_count = window->inputs,
                  .n = window->outputs,
                  .bytes = worker->trained_bytes,
                  .width = job->width};
}

/* Returns the number of cells. */
FW_INLINE ptrdiff_t score_batch(fw_worker *worker, const fw_window *windows, ptrdiff_t count,
                                const int is_mean) {
    char *const *coming_inputs = worker->inputs + worker->job.reach + INPUT_LOOKAHEAD;
    const int has_weights = has_shares(&worker->job);
    float *cells = worker->cells;
    unit *const sums = (unit *)worker->sums;
    for (ptrdiff_t k = 0; k < count; k++) {
        tile t = tile_of(worker, windows + k, cells);
        prefetch_row(coming_inputs[windows[k].centre], t.bytes);
        if (is_mean) {
            score_mean(&t, has_weights ? worker->tile_weights + windows[k].first_input : NULL,
                       worker->hidden + k * worker->stride, sums + (cells - worker->cells));
            t.cells += t.n;
        } else
            score_tile(&t);
        cells = t.cells;
    }
    if (is_mean)
        add_up_scores(worker->cells, sums, tile_of(worker, windows, cells).signs,
                      cells - worker->cells);
    return cells - worker->cells;
}

FW_INLINE void update_batch(fw_worker *worker, const fw_window *windows, ptrdiff_t count,
                            const int is_mean) {
    float *cells = worker->cells;
    for (ptrdiff_t k = 0; k < count; k++) {
        tile t = tile_of(worker, windows + k, cells);
        if (is_mean)
            update_mean(&t, worker->hidden + k * worker->stride, next_rounding(worker, 1));
        else
            update_tile(&t, next_rounding(worker, PACK));
        cells = t.cells;
    }
}

/* Each phase is a function of its own, which keeps the compiler's use of the registers simple. */
FW_NOINLINE ptrdiff_t score_inputs(fw_worker *worker, const fw_window *windows, ptrdiff_t count) {
    return score_batch(worker, windows, count, 0);
}
FW_NOINLINE ptrdiff_t score_means(fw_worker *worker, const fw_window *windows, ptrdiff_t count) {
    return score_batch(worker, windows, count, 1);
}
FW_NOINLINE void update_inputs(fw_worker *worker, const fw_window *windows, ptrdiff_t count) {
    update_batch(worker, windows, count, 0);
}
FW_NOINLINE void update_means(fw_worker *worker, const fw_window *windows, ptrdiff_t count) {
    update_batch(worker, windows, count, 1);
}

/* A tile's step is one long chain of latencies, so a few go through each phase together: as many
 * as the limit on steps allows, as leave their rows in the first cache, and as have been
 * prefetched. */
FW_INLINE void train_tiles(fw_worker *worker, int count, int most_load, double rate, double slope,
                           const int is_mean) {
    enum { CACHED_BYTES = 12000, MEANS_OUTPUTS = TILE_LOOKAHEAD - 6 };
    enum { INPUTS_TILES = 2, INPUTS_OUTPUTS = 12 };
    const fw_job *job = &worker->job;
    const int is_softmax = HAS_FLOATS && job->softmax, pack = is_mean ? 1 : PACK;
    const int most_tiles = is_softmax ? 1 : is_mean ? BATCH_TILES : INPUTS_TILES;
    const int most_outputs =
        FW_MIN(CACHED_BYTES / worker->trained_bytes, is_mean ? MEANS_OUTPUTS : INPUTS_OUTPUTS);
    const float score_scale = 1 / (job->scale * job->scale), scale = step_scale(worker, pack);
    const fw_window *batch = worker->windows, *const end = batch + count;
    loss_product loss = {v_set(1), v_set(0)};
    for (ptrdiff_t size; batch < end && !job->queue->stopped; batch += size) {
        int load = batch->load, outputs = batch->outputs;
        for (size = 1; size < most_tiles && batch + size < end; size++)
            if ((load += batch[size].load) > most_load ||
                (outputs += batch[size].outputs) > most_outputs)
                break;
        if (job->ngram_starts)
            follow_window(worker, batch->centre - job->reach, batch[size - 1].centre + job->reach);
        const float rate_here = (float)(rate + slope * batch->centre) * scale;
        const ptrdiff_t cells = (is_mean ? score_means : score_inputs)(worker, batch, size);
        if (is_softmax)
            worker->totals.loss +=
                softmax_cells(worker->cells, batch->outputs, is_mean ? 1 : batch->inputs,
                              worker->rows[batch->centre], rate_here);
        else
            logistic_cells(worker, cells, pack, score_scale, rate_here, &loss);
        (is_mean ? update_means : update_inputs)(worker, batch, size);
    }
    worker->totals.loss += loss_of(loss);
}

/* Each context word predicts the centre; they share its outputs, negatives included. */
FW_NOINLINE void train_skip_gram(fw_worker *worker, int count, int load, double rate,
                                 double slope) {
    train_tiles(worker, count, load, rate, slope, 0);
}

/* The context's mean predicts the centre, and each word gets the whole change. Without cbow_mean
 * their sum predicts it, and they share the change. */
FW_NOINLINE void train_cbow(fw_worker *worker, int count, int load, double rate, double slope) {
    train_tiles(worker, count, load, rate, slope, 1);
}

/* A row needs very many steps to get from crowded to its limit, so a sample will catch it. */
static void watch_growth(fw_worker *worker, int tiles) {
    const int every = 16 << FW_MIN(worker->further_bits, 2); /* Smaller steps need more. */
    int crowded = 0;
    for (int i = 0; i < tiles; i += every) {
        const fw_window *window = &worker->windows[i];
        char *const *outputs = worker->outputs + window->first_output;
        crowded |= is_crowded(worker, worker->inputs[window->centre]);
        for (int j = 0; j < window->outputs; j++)
            crowded |= is_crowded(worker, outputs[j]);
    }
    if (crowded)
        *worker->job.crowded = 1;
}

static void train_chunk(fw_worker *worker, int64_t chunk, double rate, double rate_change) {
    const fw_job *job = &worker->job;
    read_chunk(worker, chunk);
    (job->ngram_starts ? list_words : find_inputs)(worker);
    const int centres = worker->end_of_centres - job->reach;
    const double slope = rate_change / FW_MAX(centres, 1);
    const double top_rate = FW_MAX(1e-4, FW_MAX(rate, rate + rate_change));
    const step_limits most = limits_at(job, top_rate);
    /* This leaves room for the steps of at least five wholly wrong cells on crowded rows. */
    worker->further_bits = FW_MAX(0, ilogb(0.25 / top_rate));
    worker->next_centre = job->reach;
    while (worker->next_centre < worker->end_of_centres && !job->queue->stopped) {
        const int tiles = plan_tiles(worker, most);
        (job->skip_gram ? train_skip_gram : train_cbow)(worker, tiles, most.load,
                                                        rate - slope * job->reach, slope);
        if (!HAS_FLOATS)
            watch_growth(worker, tiles);
    }
    if (job->ngram_starts)
        follow_window(worker, worker->end_place, worker->end_place);
    worker->unmerged_rate += rate * centres;
    worker->unmerged_positions += centres;
}

/* Trains chunks until none can be drawn or `most` are done. Returns whether it should go on. */
static int train_word2vec(fw_worker *worker, int64_t most) {
    const fw_job *job = &worker->job;
    const double per_turn = (job->last_rate - job->first_rate) / (double)job->queue->length;
    worker->trained_bytes = trained_bytes(job);
    if (job->softmax)
        plan_all_outputs(worker);
    for (; most > 0; most--) {
        const int64_t turn = worker->next_turn;
        if (turn < 0) {
            merge_hot_rows(worker);
            return 0;
        }
        worker->next_turn = *job->crowded ? -1 : fw_next_turn(job->queue);
        if (worker->next_turn >= 0)
            prefetch_chunk(job, job->queue->order[worker->next_turn]);
        train_chunk(worker, job->queue->order[turn], job->first_rate + per_turn * (double)turn,
                    per_turn);
        if (worker->unmerged_positions >= job->merge_positions)
            merge_hot_rows(worker);
    }
    return 1;
}

#endif
