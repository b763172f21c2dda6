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

/* Copies at least `bytes`, in one or more whole blocks. One block costs no misprediction. */
FW_INLINE void copy_blocks(void *to, const void *from, ptrdiff_t bytes, const int block) {
    ptrdiff_t d = 0;
    do {
        FW_UNROLL
        for (ptrdiff_t k = 0; k < block; k += sizeof(vec)) {
            vec piece; /* GCC copies a vector whole, but other memory in halves. */
            memcpy(&piece, (const char *)from + d + k, sizeof piece);
            memcpy((char *)to + d + k, &piece, sizeof piece);
        }
    } while ((d += block) < bytes);
}

enum { PATH_BLOCK = 16 + LANES };

FW_INLINE int copy_path(const fw_job *job, int32_t word, uint32_t *codes) {
    const int64_t start = job->path_starts[word], length = job->path_starts[word + 1] - start;
    if (start + length + PATH_BLOCK <= job->path_starts[job->vocabulary])
        copy_blocks(codes, job->path_steps + start, 4 * length, 4 * PATH_BLOCK);
    else
        memcpy(codes, job->path_steps + start, (size_t)length * sizeof *codes);
    return (int)length;
}

/* The start of one coming centre's path, and the steps of a nearer one's. */
FW_INLINE void prefetch_paths(const fw_job *job, const int32_t *rows, ptrdiff_t t, ptrdiff_t end) {
    enum { AHEAD = 12 };
    const int64_t *coming = job->path_starts + rows[FW_MIN(t + AHEAD, end - 1)];
    fw_prefetch(job->path_steps + coming[0]);
    fw_prefetch(job->path_steps + coming[1]);
    fw_prefetch(job->path_starts + rows[FW_MIN(t + 2 * AHEAD, end - 1)]);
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
        prefetch_row(outputs[k], worker->trained_bytes);
    }
}

/* Fetching a random row costs more than training it, so each draw serves NOISE_USES tiles, while it
 * is still in the cache. They lie apart: in overlapping windows it would meet the same words. */
FW_NOINLINE void draw_noise(fw_worker *worker) {
    const int fresh = NOISE_TILES / NOISE_USES * worker->job.negative, lag = worker->noise_lag;
    const int kept = (NOISE_USES - 1) * lag, first = worker->draws ? kept : 0;
    uint32_t *restrict drawn = worker->drawn, *restrict dealt = worker->noise;
    memmove(drawn, drawn + fresh, (size_t)kept * sizeof *drawn);
    fw_draw(worker->job.noise, worker->seed, worker->draws + (uint64_t)first, kept + fresh - first,
            drawn + first);
    worker->draws += (uint64_t)fresh;
    for (ptrdiff_t i = 0; i < fresh; i++) {
        FW_UNROLL
        for (ptrdiff_t use = 0; use < NOISE_USES; use++)
            dealt[NOISE_USES * i + use] = CODE_WORD | 2 * drawn[i + use * lag] | CODE_WRONG;
    }
}

/* Writes the centre and its negatives, and up to 7 codes more. */
FW_INLINE int copy_samples(const uint32_t *restrict noise, int negative, uint32_t centre,
                           uint32_t *restrict codes) {
    const uint32_t right = codes[0] = CODE_WORD | 2 * centre;
    ptrdiff_t k = 0;
    do {
        uint32_t block[8];
        for (int i = 0; i < 8; i++)
            block[i] = noise[k + i] | (noise[k + i] == (right | CODE_WRONG) ? CODE_MASKED : 0);
        for (int i = 0; i < 8; i++)
            codes[1 + k + i] = block[i];
    } while ((k += 8) < negative);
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

/* Lists `count` inputs from place `first` on, without the centre, and up to 8 more. */
FW_INLINE void list_inputs(char **list, char *const *inputs, ptrdiff_t first, ptrdiff_t count,
                           ptrdiff_t centre) {
    const ptrdiff_t size = sizeof *list, early = FW_MAX(0, FW_MIN(centre - first, count));
    copy_blocks(list, inputs + first, early * size, FW_LINE_BYTES);
    copy_blocks(list + early, inputs + first + early + 1, (count - early) * size, FW_LINE_BYTES);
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

/* In large matrices, most rows lie in a page that the CPU has to look up. It waits for a lone
 * lookup, even that of a prefetch, but does several at once if they come together. */
FW_INLINE void look_up_pages(const fw_worker *worker, ptrdiff_t from, ptrdiff_t outputs) {
    enum { KNOWN_BYTES = 4 << 20 };
    if ((int64_t)worker->job.vocabulary * worker->job.stride < KNOWN_BYTES)
        return;
    for (ptrdiff_t k = 0; k < outputs; k++)
        fw_prefetch_far(worker->outputs[k]);
    for (ptrdiff_t t = from; t < worker->next_centre; t++)
        fw_prefetch_far(worker->inputs[t]);
}

FW_INLINE int plan_tiles_for(fw_worker *worker, step_limits most, const int skip_gram,
                             const int has_tree) {
    const fw_job job = worker->job;
    const int is_softmax = HAS_FLOATS && job.softmax, lists_shares = has_shares(&job);
    const int32_t *rows = worker->rows, *repeats = worker->repeats;
    const uint32_t *noise = worker->next_noise, *const end_of_noise = worker->end_of_noise;
    const ptrdiff_t end = worker->end_of_centres;
    const ptrdiff_t first = worker->next_centre;
    ptrdiff_t t = first, planned = 0, listed = 0;
    int done = skip_gram ? worker->inputs_planned : 0;
    fw_window *window = worker->windows;
    int64_t predictions = 0, cells = 0;
    while (t < end && planned < PLAN_ROWS && listed < PLAN_ROWS) {
        const int before = worker->before[t], size = before + worker->after[t];
        const int repeated = repeats[t - before + size + 1] - repeats[t - before];
        int inputs = size - done, load = job.cbow_mean ? 1 + repeated : size;
        if (skip_gram) {
            const int widest = repeated * 2 > size ? FW_MAX(1, most.load / 2) : most.load;
            inputs = next_part(&job, inputs, FW_MIN(TILE_INPUTS, widest));
            load = inputs + FW_MIN(inputs, repeated);
        }
        if (inputs) {
            if (has_tree)
                prefetch_paths(&job, rows, t, end);
            uint32_t *codes = worker->codes + planned;
            int count = has_tree ? copy_path(&job, rows[t], codes) : 0;
            if (job.negative) { /* Each part of a window gets negatives of its own. */
                if (noise == end_of_noise)
                    draw_noise(worker), noise = worker->noise;
                count += copy_samples(noise, job.negative, (uint32_t)rows[t], codes + count);
                noise += job.negative;
            }
            count = is_softmax ? job.vocabulary : count;
            const int hidden = skip_gram ? inputs : 1;
            predictions += count ? hidden : 0;
            cells += (int64_t)hidden * count;
            if (PACK == 2 && skip_gram && count) { /* Bundles must be whole. */
                codes[count] = codes[count - 1] | CODE_MASKED | CODE_WRONG;
                count += count % 2;
            }
            for (int at = 0; at < count; at += most.outputs) {
                window->centre = (int)t, window->load = load;
                window->first_input = (int)listed, window->first_output = (int)planned + at;
                window->inputs = inputs, window->outputs = FW_MIN(count - at, most.outputs);
                window++;
            }
            planned += is_softmax ? 0 : count;
            list_inputs(worker->tile_inputs + listed, worker->inputs, t - before + done, inputs, t);
            if (lists_shares)
                list_shares(worker, (int)listed, (int)t - before + done, inputs, (int)t);
            listed += inputs;
        }
        done += inputs;
        if (done == size)
            t++, done = 0;
    }
    worker->next_centre = (int)t, worker->inputs_planned = done, worker->next_noise = noise;
    worker->totals.predictions += predictions;
    worker->totals.cells += cells;
    if (!is_softmax)
        decode_outputs(worker, (int)planned);
    look_up_pages(worker, first, planned);
    return (int)(window - worker->windows);
}

/* Plans from the worker's next centre until the list is full. Returns the number of tiles. */
FW_NOINLINE int plan_tiles(fw_worker *worker, step_limits most) {
    const int has_tree = worker->job.path_starts != NULL;
    if (worker->job.skip_gram)
        return has_tree ? plan_tiles_for(worker, most, 1, 1) : plan_tiles_for(worker, most, 1, 0);
    return has_tree ? plan_tiles_for(worker, most, 0, 1) : plan_tiles_for(worker, most, 0, 0);
}

/* Exact softmax has one list of outputs for all tiles: every word. */
static void plan_all_outputs(fw_worker *worker) {
    const fw_addresses addresses = fw_addresses_of(worker, FW_OUTPUTS);
    const uint32_t words = (uint32_t)worker->job.vocabulary;
    for (uint32_t k = 0; k < words + TILE_LOOKAHEAD; k++)
        worker->outputs[k] = fw_row(addresses, k % words);
}

#endif
