/* The coming tiles, and their outputs as one list of rows and signs: for each centre its Huffman
 * path, itself and its negatives, or both. Training walks the list and prefetches from it, and need
 * not know which loss it serves. */
#ifndef FW_PLAN_H
#define FW_PLAN_H

#include "rows.h"

/* An output is first planned as a code, 2 * row + WRONG: a step of a path is one as it stands. */
#define CODE_WRONG 1u
#define CODE_MASKED (1u << 30) /* only with WRONG */
#define CODE_WORD (1u << 31)

FW_INLINE int copy_path(const fw_job *job, int32_t word, uint32_t *codes) {
    const int64_t start = job->path_starts[word];
    const int length = (int)(job->path_starts[word + 1] - start);
    /* A copy of fixed size costs no misprediction. */
    if (length <= COPY_BLOCK && start + COPY_BLOCK <= job->path_starts[job->vocabulary])
        memcpy(codes, job->path_steps + start, COPY_BLOCK * sizeof *codes);
    else
        memcpy(codes, job->path_steps + start, (size_t)length * sizeof *codes);
    return length;
}

FW_INLINE float sign_of(uint32_t code) {
    return (float)(1 - 2 * (int)(code & CODE_WRONG) + (int)(code / CODE_MASKED & 1));
}

static void decode_outputs(fw_worker *worker, int count) {
    const fw_addresses words = fw_addresses_of(worker, FW_OUTPUTS);
    const fw_addresses nodes = fw_addresses_of(worker, FW_NODES);
    const uint32_t *restrict codes = worker->codes;
    char **restrict outputs = worker->outputs;
    float *restrict signs = worker->signs;
    const int has_words = worker->job.negative > 0, has_nodes = worker->job.path_starts != NULL;
    for (ptrdiff_t k = 0; k < count; k++)
        signs[k] = sign_of(codes[k]);
#define DECODE_ROWS(address)                                                                       \
    for (int k = 0; k < count; k++) {                                                              \
        const uint32_t row = (codes[k] & (CODE_MASKED - 1)) >> 1;                                  \
        outputs[k] = (address);                                                                    \
    }
    if (!has_nodes)
        DECODE_ROWS(fw_row(words, row))
    else if (!has_words)
        DECODE_ROWS(fw_row(nodes, row))
    else
        DECODE_ROWS(codes[k] & CODE_WORD ? fw_row(words, row) : fw_row(nodes, row))
    for (int k = 0; k < TILE_LOOKAHEAD; k++) {
        outputs[count + k] = worker->hidden;
        prefetch_row(outputs[k], trained_bytes(&worker->job));
    }
}

/* Fetching a random row costs more than training it, so each draw serves NOISE_USES tiles, while it
 * is still in the cache. They lie apart: in overlapping windows it would meet the same words. */
FW_NOINLINE void draw_noise(fw_worker *worker) {
    const fw_noise noise = worker->job.noise;
    const int fresh = NOISE_TILES / NOISE_USES * worker->job.negative, lag = worker->noise_lag;
    const int kept = (NOISE_USES - 1) * lag;
    const uint64_t seed = worker->seed, draws = worker->draws;
    uint32_t *restrict drawn = worker->drawn, *restrict dealt = worker->noise;
    memmove(drawn, drawn + fresh, (size_t)kept * sizeof *drawn);
    for (int i = draws ? kept : 0; i < kept + fresh; i++)
        drawn[i] = CODE_WORD | 2 * fw_draw(noise, seed, draws + (uint64_t)i) | CODE_WRONG;
    worker->draws += (uint64_t)fresh;
    for (ptrdiff_t i = 0; i < fresh; i++) {
        FW_UNROLL
        for (ptrdiff_t use = 0; use < NOISE_USES; use++)
            dealt[NOISE_USES * i + use] = drawn[i + use * lag];
    }
}

/* Writes the centre and its negatives, and up to 7 codes more. */
FW_INLINE int copy_samples(fw_worker *worker, int negative, uint32_t centre, int turn,
                           uint32_t *restrict codes) {
    if (turn == 0)
        draw_noise(worker);
    const uint32_t *restrict noise = worker->noise + (ptrdiff_t)turn * negative;
    const uint32_t right = codes[0] = CODE_WORD | 2 * centre;
    for (ptrdiff_t k = 0; k < negative; k += 8) {
        uint32_t block[8];
        for (int i = 0; i < 8; i++)
            block[i] = noise[k + i] | (noise[k + i] == (right | CODE_WRONG) ? CODE_MASKED : 0);
        for (int i = 0; i < 8; i++)
            codes[1 + k + i] = block[i];
    }
    return 1 + negative;
}

/* All the scores of a batch of tiles are found before any row changes, so a row that it uses k
 * times takes k steps from one score. That overshoots when k times the rate passes this. Keeping
 * below it is the one rule that makes training stable: it sizes both tiles and batches. */
#define MOST_SUMMED_RATE 0.5

typedef struct {
    int load;    /* of a batch: its hidden rows and repeated inputs */
    int outputs; /* of a tile */
} step_limits;

FW_INLINE step_limits limits_at(const fw_job *job, double rate) {
    const double steps = MOST_SUMMED_RATE / rate;
    /* The commonest negative may stand in a tile many times, and takes each input's step each time.
     * CBOW's means grow twice as long as skip-gram's inputs, so their steps weigh four times. */
    const double share = job->top_noise_share * (job->skip_gram ? 1 : 4);
    const double copies = FW_MAX(1, job->negative * share);
    const double outputs = copies > steps ? steps / share : TILE_OUTPUTS;
    const int pack = job->skip_gram ? PACK : 1;
    const int bundles = (int)FW_MAX(1, FW_MIN(outputs, TILE_OUTPUTS) / pack);
    return (step_limits){(int)FW_MAX(1, steps / copies),
                         job->softmax ? job->vocabulary : bundles * pack};
}

/* Lists the inputs from place `first` on, without the centre, and up to 8 more. */
FW_INLINE void list_inputs(char **restrict list, char *const *restrict inputs, int first, int count,
                           int centre) {
    for (ptrdiff_t k = 0; k < count; k += 8)
        memcpy(list + k, inputs + first + k + (first > centre), 8 * sizeof *list);
    for (ptrdiff_t k = centre - first; k >= 0 && k < count; k += 8)
        memcpy(list + k, inputs + first + k + 1, 8 * sizeof *list);
}

/* What few jobs need for each listed input: its weight in a mean, and a factor on its change. */
static void list_shares(fw_worker *worker, int listed, int first, int count, int centre) {
    const fw_job *job = &worker->job;
    const int is_sum = !job->skip_gram && !job->cbow_mean;
    float *weights = worker->tile_weights + listed, total = 0;
    for (int k = 0; k < count; k++) {
        const int place = first + k + (first + k >= centre);
        const float lock = job->locks ? job->locks[worker->rows[place]] : 1;
        worker->tile_factors[listed + k] = is_sum ? lock / (float)count : lock;
        total += weights[k] = job->ngram_starts ? worker->weights[place] : 1;
    }
    for (int k = 0; k < count; k++)
        weights[k] *= (is_sum ? (float)count : 1) / total;
}

FW_INLINE int has_shares(const fw_job *job) {
    return job->locks || (!job->skip_gram && (!job->cbow_mean || job->ngram_starts));
}

/* Splits skip-gram's window into even parts, in whole pairs where the limit allows. */
FW_INLINE int next_part(const fw_job *job, int left, int widest) {
    if (left > widest) {
        const int parts = (left + widest - 1) / widest;
        left = FW_MIN(widest > 1 ? widest & ~1 : 1, ((left + parts - 1) / parts + 1) & ~1);
    }
    if (HAS_FLOATS && job->softmax)
        return left >= SOFTMAX_INPUTS ? SOFTMAX_INPUTS : FW_MIN(left, 2);
    return left;
}

static void prefetch_paths(const fw_worker *worker) {
    const fw_job *job = &worker->job;
    const int64_t steps = job->path_starts[job->vocabulary];
    for (int t = job->reach; t < worker->end_of_centres; t++) {
        const int64_t start = job->path_starts[worker->rows[t]];
        for (int k = 0; k <= COPY_BLOCK; k += FW_LINE)
            fw_prefetch_far(job->path_steps + FW_MIN(start + k, steps));
    }
}

/* Plans from the worker's next centre until the list is full. Returns the number of tiles. */
FW_NOINLINE int plan_tiles(fw_worker *worker, step_limits most) {
    const fw_job job = worker->job;
    const int32_t *rows = worker->rows, *repeats = worker->repeats;
    const int end = worker->end_of_centres;
    int t = worker->next_centre, done = worker->inputs_planned, turn = worker->noise_turn;
    if (job.path_starts && t == job.reach)
        prefetch_paths(worker);

    fw_window *window = worker->windows;
    int64_t predictions = 0, cells = 0;
    int planned = 0, listed = 0;
    while (t < end && FW_MAX(planned, listed) < PLAN_ROWS) {
        const int before = worker->before[t], size = before + worker->after[t];
        const int repeated = repeats[t - before + size + 1] - repeats[t - before];
        int inputs = size - done, load = job.cbow_mean ? 1 + repeated : size;
        if (job.skip_gram) {
            const int widest = repeated * 2 > size ? FW_MAX(1, most.load / 2) : most.load;
            inputs = next_part(&job, inputs, FW_MIN(TILE_INPUTS, widest));
            load = inputs + FW_MIN(inputs, repeated);
        }
        if (inputs) {
            /* Each part of a window gets negatives of its own. */
            uint32_t *codes = worker->codes + planned;
            int count = job.path_starts ? copy_path(&job, rows[t], codes) : 0;
            if (job.negative) {
                count += copy_samples(worker, job.negative, (uint32_t)rows[t], turn, codes + count);
                turn = (turn + 1) & (NOISE_TILES - 1);
            }
            count = job.softmax ? job.vocabulary : count;
            const int hidden = job.skip_gram ? inputs : 1;
            predictions += count ? hidden : 0;
            cells += (int64_t)hidden * count;
            if (PACK == 2 && job.skip_gram && count) { /* Bundles must be whole. */
                codes[count] = codes[count - 1] | CODE_MASKED | CODE_WRONG;
                count += count % 2;
            }
            for (int at = 0; at < count; at += most.outputs)
                *window++ = (fw_window){t,      load,         listed,
                                        inputs, planned + at, FW_MIN(count - at, most.outputs)};
            planned += job.softmax ? 0 : count;
            list_inputs(worker->tile_inputs + listed, worker->inputs, t - before + done, inputs, t);
            if (has_shares(&job))
                list_shares(worker, listed, t - before + done, inputs, t);
            listed += inputs;
        }
        done += inputs;
        if (done == size)
            t++, done = 0;
    }
    worker->next_centre = t, worker->inputs_planned = done, worker->noise_turn = turn;
    worker->totals.predictions += predictions;
    worker->totals.cells += cells;
    if (!job.softmax)
        decode_outputs(worker, planned);
    return (int)(window - worker->windows);
}

/* Exact softmax has one list of outputs for all tiles: every word. */
static void plan_all_outputs(fw_worker *worker) {
    const fw_addresses addresses = fw_addresses_of(worker, FW_OUTPUTS);
    const uint32_t words = (uint32_t)worker->job.vocabulary;
    for (uint32_t k = 0; k < words + TILE_LOOKAHEAD; k++)
        worker->outputs[k] = fw_row(addresses, k % words);
}

#endif
