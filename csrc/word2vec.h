/* Skip-gram and CBOW: which rows go into the tile.
 *
 * The outputs of the coming centres are planned first, as one list of rows and signs: a Huffman
 * path, the centre and its negatives, or both. Training then walks the list and prefetches from it,
 * and need not know which loss it serves. */
#ifndef FW_WORD2VEC_H
#define FW_WORD2VEC_H

#include "chunk.h"
#include "hot_rows.h"
#include "softmax.h"

/* Plans from centre `first` until the list is full. Returns the centre after the last planned. */
FW_NOINLINE int plan_outputs(fw_worker *restrict worker, int first, int end) {
    const fw_job *job = &worker->job;
    const int negative = job->negative;
    float **restrict outputs = worker->outputs;
    float *restrict signs = worker->signs;
    uint64_t *restrict bits = worker->bits;
    end = FW_MIN(end, first + 1 + (PLAN_OUTPUTS - 1) / (negative + 1));

    const int draws = (end - first) * negative;
    const uint64_t seed = worker->seed, drawn = worker->draws;
    for (int i = 0; i < draws; i++)
        bits[i] = fw_random(seed, drawn + (uint64_t)i);
    worker->draws += (uint64_t)draws;
    for (int i = 0; i < draws; i++)
        bits[i] = fw_draw(job->noise, (uint32_t)job->vocabulary, bits[i]);

    int planned = 0, t = first;
    for (; t < end && planned < PLAN_OUTPUTS; t++) {
        const int32_t centre = worker->rows[t];
        const int start = planned;
        if (worker->reach[t].before + worker->reach[t].after == 0) {
            worker->output_counts[t - first] = 0;
            continue;
        }
        if (job->path_starts) {
            fw_prefetch_read(job->path_starts + worker->rows[FW_MIN(t + 16, end - 1)]);
            fw_prefetch_read(job->path_steps +
                             job->path_starts[worker->rows[FW_MIN(t + 8, end - 1)]]);
            for (int64_t k = job->path_starts[centre]; k < job->path_starts[centre + 1]; k++) {
                outputs[planned] = fw_row(worker, FW_NODES, job->path_steps[k] >> 1);
                signs[planned++] = (float)(1 - 2 * (job->path_steps[k] & 1));
            }
        }
        if (negative) {
            outputs[planned] = fw_row(worker, FW_OUTPUTS, centre);
            signs[planned++] = 1;
            for (int k = 0; k < negative; k++) {
                const int32_t noise = (int32_t)*bits++;
                outputs[planned] = fw_row(worker, FW_OUTPUTS, noise);
                signs[planned++] = noise == centre ? 0.0f : -1.0f;
            }
        }
        worker->output_counts[t - first] = planned - start;
    }
    for (int k = 0; k < TILE_LOOKAHEAD; k++) {
        outputs[planned + k] = worker->buffers;
        prefetch_row(outputs[k], job->width);
    }
    return t;
}

static void plan_all_outputs(fw_worker *worker) {
    const int32_t words = worker->job.vocabulary;
    for (int32_t k = 0; k < words + TILE_LOOKAHEAD; k++)
        worker->outputs[k] = fw_row(worker, FW_OUTPUTS, k % words);
}

FW_INLINE void add_scaled(float *row, const float *change, float factor, int width) {
    FOR_EACH_VECTOR(
        width,
        v_put(row + d, v_fma(v_load(change + d), v_set(factor), v_get(row + d, count)), count));
}

FW_INLINE void add_everywhere(float *const *rows, int m, vec change, ptrdiff_t d, int count) {
    for (int i = 0; i < m; i++)
        v_put(rows[i] + d, v_add(v_get(rows[i] + d, count), change), count);
}

FW_INLINE vec sum_of_rows(float *const *rows, int m, ptrdiff_t d, int count) {
    vec sum = v_get(rows[0] + d, count);
    for (int i = 1; i < m; i++)
        sum = v_add(sum, v_get(rows[i] + d, count));
    return sum;
}

/* The context of one centre. */
typedef struct {
    float *const *inputs;
    const int32_t *rows;
    int size;
    int32_t centre;
} context;

FW_NOINLINE void buffered_step(const fw_job *job, tile t, int outputs, int32_t centre) {
    if (job->softmax)
        softmax_step(t, outputs, centre);
    else
        step_in_blocks(t, outputs);
}

/* Each context word predicts the centre. They share its outputs, negatives included. */
FW_INLINE void skip_gram(fw_worker *worker, tile t, int outputs, context c) {
    const fw_job *job = &worker->job;
    for (int done = 0; done < c.size; done += TILE_INPUTS) {
        t.m = FW_MIN(c.size - done, TILE_INPUTS);
        t.sources = t.targets = c.inputs + done;
        if (!job->locks && !job->softmax) {
            step_in_blocks(t, outputs);
            continue;
        }
        float *changes[TILE_INPUTS];
        for (int i = 0; i < t.m; i++)
            changes[i] = worker->buffers + i * worker->buffer_stride;
        memset(worker->buffers, 0, (size_t)(t.m * worker->buffer_stride) * sizeof(float));
        t.targets = changes;
        buffered_step(job, t, outputs, c.centre);
        for (int i = 0; i < t.m; i++)
            add_scaled(t.sources[i], changes[i], job->locks ? job->locks[c.rows[done + i]] : 1,
                       t.width);
    }
}

/* The context's mean predicts the centre, and each word gets the whole change. Without cbow_mean
 * the sum predicts it, and the words share the change. */
FW_INLINE void cbow(fw_worker *worker, tile t, int outputs, context c) {
    const fw_job *job = &worker->job;
    float *input = worker->buffers, *change = input + worker->buffer_stride;
    const float share = 1.0f / (float)c.size;
    const float in = job->cbow_mean ? share : 1, out = job->cbow_mean ? 1 : share;
    FOR_EACH_VECTOR(t.width, {
        v_store(input + d, v_mul(sum_of_rows(c.inputs, c.size, d, count), v_set(in)));
        v_store(change + d, v_set(0));
    });
    t.m = 1;
    t.sources = &input;
    t.targets = &change;
    if (job->softmax)
        buffered_step(job, t, outputs, c.centre);
    else
        step_in_blocks(t, outputs);
    if (job->locks)
        for (int i = 0; i < c.size; i++)
            add_scaled(c.inputs[i], change, out * job->locks[c.rows[i]], t.width);
    else
        FOR_EACH_VECTOR(t.width, add_everywhere(c.inputs, c.size,
                                                v_mul(v_load(change + d), v_set(out)), d, count));
}

/* Trains the planned centres first..end-1, the rate changing by `slope` at each. */
FW_INLINE void train_centres(fw_worker *worker, int first, int end, double rate, double slope,
                             const int is_skip_gram) {
    const fw_job *job = &worker->job;
    float **inputs = worker->inputs;
    int32_t *rows = worker->rows;
    float loss[LANES] = {0};
    tile t = {
        .outputs = worker->outputs, .signs = worker->signs, .cells = worker->cells, .loss = loss};
    t.width = FW_MIN(job->padded_width, (job->width + LANES - 1) / LANES * LANES);

    for (int at = first; at < end && !job->queue->stopped; at++, rate += slope) {
        const int outputs = job->softmax ? job->vocabulary : worker->output_counts[at - first];
        const int low = at - worker->reach[at].before;
        const int size = worker->reach[at].before + worker->reach[at].after;
        prefetch_row(inputs[at + job->window + INPUT_LOOKAHEAD], t.width);
        if (size == 0 || outputs == 0)
            continue;

        /* The window's first word stands in the centre's place, which makes the context one run. */
        float *centre_input = inputs[at];
        const context c = {inputs + low + 1, rows + low + 1, size, rows[at]};
        inputs[at] = inputs[low];
        rows[at] = rows[low];
        t.rate = (float)rate;
        if (is_skip_gram)
            skip_gram(worker, t, outputs, c);
        else
            cbow(worker, t, outputs, c);
        inputs[at] = centre_input;
        rows[at] = c.centre;

        const int64_t predictions = is_skip_gram ? size : 1;
        worker->totals.predictions += predictions;
        worker->totals.cells += predictions * outputs;
        if (!job->softmax) {
            t.outputs += outputs;
            t.signs += outputs;
        }
    }
    worker->totals.loss += v_sum(v_load(loss));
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
        const int end = read_chunk(worker, job->queue->order[turn]);
        const int centres = end - job->window;
        const double per_turn = (job->last_rate - job->first_rate) / (double)job->queue->length;
        const double rate = job->first_rate + per_turn * (double)turn;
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
