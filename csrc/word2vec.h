/* Skip-gram and CBOW: from chunks to batches of tiles. */
#ifndef FW_WORD2VEC_H
#define FW_WORD2VEC_H

#include "chunk.h"
#include "hot_rows.h"
#include "logistic.h"
#include "plan.h"
#include "softmax.h"
#include "subwords.h"

/* Each phase is a function of its own, which keeps the compiler's use of the registers simple. */
FW_NOINLINE void score_pairs(const tile *t) { score_tile(t, 2); }
FW_NOINLINE void score_mean(const tile *t) { score_tile(t, 1); }
FW_NOINLINE void update_pairs(const tile *t, fw_worker *w) { update_tile(t, 2, next_rounding(w)); }
FW_NOINLINE void update_mean(const tile *t, fw_worker *w) { update_tile(t, 1, next_rounding(w)); }

/* A tile's step is one long chain of latencies, so a few go through each phase together: as many
 * as the limit on steps allows, and as leave their rows in the first cache. */
FW_INLINE void train_tiles(fw_worker *worker, int count, int most_load, double rate, double slope,
                           const int depth) {
    enum { CACHED_BYTES = 12000, PAIR_BATCH = 2 };
    const fw_job *job = &worker->job;
    const int is_softmax = PACK == 1 && job->softmax, bytes = trained_bytes(job);
    const int most_tiles = is_softmax ? 1 : depth == 1 ? BATCH_TILES : PAIR_BATCH;
    const int most_outputs = CACHED_BYTES / bytes, is_shared_out = has_shares(job);
    const float score_scale = 1 / (job->scale * job->scale);
    const fw_window *window = worker->windows, *const end = window + count;
    char *const *coming_inputs = worker->inputs + job->reach + INPUT_LOOKAHEAD;
    loss_product loss = {v_set(1), v_set(0)};
    tile tiles[BATCH_TILES];
    for (int k = 0; k < BATCH_TILES; k++)
        tiles[k] = (tile){
            .mean = worker->hidden + k * worker->stride, .cells = worker->cells, .bytes = bytes};

    for (ptrdiff_t planned = 0; window < end && !job->queue->stopped;) {
        const float rate_here = (float)(rate + slope * window->centre);
        const ptrdiff_t start = planned;
        ptrdiff_t cells = 0;
        tile *t = tiles;
        for (int load = window->load;;) {
            t->inputs = worker->tile_inputs + window->first_input;
            t->outputs = worker->outputs + planned;
            t->input_count = window->inputs;
            t->n = window->outputs;
            t->first_cell = cells;
            if (PACK == 1 && is_shared_out)
                t->factors = worker->tile_factors + window->first_input;
            prefetch_row(coming_inputs[window->centre], bytes, 1);
            if (depth == 1)
                find_mean(t, is_shared_out ? worker->tile_weights + window->first_input : NULL,
                          1 / (float)t->input_count);
            (depth == 1 ? score_mean : score_pairs)(t);
            cells += depth == 1 ? t->n : (t->input_count + 1) / 2 * pitch_of(t->n, depth);
            planned += is_softmax ? 0 : t->n;
            t++, window++;
            if (t == tiles + most_tiles || window == end || (load += window->load) > most_load ||
                planned - start + window->outputs > most_outputs)
                break;
        }
        const tile *const taken = t;
        const rounding by = next_rounding(worker);
        if (is_softmax)
            worker->totals.loss += softmax_tile(tiles, depth == 1 ? 1 : tiles->input_count, depth,
                                                worker->rows[window[-1].centre], rate_here);
        else if (depth == 1)
            logistic_tile(worker->cells, worker->signs + start, 1, (int)cells, 1, score_scale,
                          rate_here, by, &loss);
        else
            for (t = tiles; t < taken; t++)
                logistic_tile(t->cells + t->first_cell,
                              worker->signs + 2 * (t->outputs - worker->outputs), t->input_count,
                              t->n, 2, score_scale, rate_here, by, &loss);
        for (t = tiles; t < taken; t++)
            (depth == 1 ? update_mean : update_pairs)(t, worker);
    }
    worker->totals.loss += loss_of(loss);
}

/* Each context word predicts the centre; they share its outputs, negatives included. */
FW_NOINLINE void train_skip_gram(fw_worker *worker, int count, int load, double rate,
                                 double slope) {
    train_tiles(worker, count, load, rate, slope, 2);
}

/* The context's mean predicts the centre, and each word gets the whole change. Without cbow_mean
 * their sum predicts it, and they share the change. */
FW_NOINLINE void train_cbow(fw_worker *worker, int count, int load, double rate, double slope) {
    train_tiles(worker, count, load, rate, slope, 1);
}

/* A row needs very many steps to get from FW_CROWDED to its limit, so a sample will catch it. */
static void watch_growth(fw_worker *worker, int tiles) {
    enum { EVERY = 16 };
    const int bytes = trained_bytes(&worker->job);
    char *const *outputs = worker->outputs;
    int crowded = 0;
    for (int i = 0; i < tiles; outputs += worker->windows[i++].outputs) {
        const fw_window *window = &worker->windows[i];
        if (i % EVERY)
            continue;
        crowded |= is_crowded(worker->inputs[window->centre], bytes);
        for (int j = 0; j < window->outputs; j++)
            crowded |= is_crowded(outputs[j], bytes);
    }
    if (crowded)
        *worker->job.crowded = 1;
}

static void train_chunk(fw_worker *worker, int64_t chunk, double rate, double rate_change) {
    const fw_job *job = &worker->job;
    read_chunk(worker, chunk);
    (job->ngram_starts ? compose_inputs : find_inputs)(worker);
    const int centres = worker->end_of_centres - job->reach;
    const double slope = rate_change / FW_MAX(centres, 1);
    const step_limits most = limits_at(job, fmax(rate, rate + rate_change));
    worker->next_centre = job->reach;
    while (worker->next_centre < worker->end_of_centres && !job->queue->stopped) {
        const int tiles = plan_tiles(worker, most);
        (job->skip_gram ? train_skip_gram : train_cbow)(worker, tiles, most.load,
                                                        rate - slope * job->reach, slope);
        if (PACK > 1)
            watch_growth(worker, tiles);
    }
    if (job->ngram_starts)
        hand_out_changes(worker);
    worker->unmerged_rate += rate * centres;
    worker->unmerged_positions += centres;
}

/* Trains chunks until none can be drawn or `most` are done. Returns whether it should go on. */
static int train_word2vec(fw_worker *worker, int64_t most) {
    const fw_job *job = &worker->job;
    const double per_turn = (job->last_rate - job->first_rate) / (double)job->queue->length;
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
