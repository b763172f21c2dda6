/* The outputs of the coming centres, as one list of rows and signs: for each centre its Huffman
 * path, itself and its negatives, or both. Training walks the list and prefetches from it, and need
 * not know which loss it serves. */
#ifndef FW_PLAN_H
#define FW_PLAN_H

#include "rows.h"
#include "worker.h"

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
    float **restrict outputs = worker->outputs;
    float *restrict signs = worker->signs;
    const int has_words = worker->job.negative > 0, has_nodes = worker->job.path_starts != NULL;
    if (worker->job.skip_gram)
        for (ptrdiff_t k = 0; k < count; k++)
            signs[2 * k] = signs[2 * k + 1] = sign_of(codes[k]);
    else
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
        outputs[count + k] = worker->scratch.means;
        prefetch_row(outputs[k], worker->job.width);
    }
}

FW_NOINLINE void draw_noise(fw_worker *worker) {
    const fw_noise noise = worker->job.noise;
    const uint64_t seed = worker->seed;
    uint64_t *restrict bits = worker->bits;
    uint32_t *restrict codes = worker->noise;
    for (int k = 0; k < worker->job.negative; k++, codes += NOISE_TILES) {
        const uint64_t drawn = worker->draws += NOISE_TILES;
        for (int i = 0; i < NOISE_TILES; i++)
            bits[i] = fw_random(seed, drawn + (uint64_t)i);
        for (int i = 0; i < NOISE_TILES; i++)
            codes[i] = CODE_WORD | 2 * fw_draw(noise, bits[i]) | CODE_WRONG;
    }
}

/* Writes the centre and its negatives, and up to 7 codes more.
 *
 * Fetching a random row costs more than training it, so each draw serves NOISE_USES tiles. They lie
 * NOISE_TILES apart: shared by overlapping windows, it would meet the same words again. */
FW_INLINE int copy_samples(fw_worker *worker, int negative, uint32_t centre,
                           uint32_t *restrict codes) {
    const uint32_t turn = worker->noise_turn++;
    if (turn % (NOISE_TILES * NOISE_USES) == 0)
        draw_noise(worker);
    const uint32_t *restrict noise = worker->noise + turn % NOISE_TILES * (size_t)negative;
    const uint32_t right = codes[0] = CODE_WORD | 2 * centre;
    for (ptrdiff_t k = 0; k < negative; k += 8) {
        uint32_t block[8];
        memcpy(block, noise + k, sizeof block);
        for (int i = 0; i < 8; i++)
            block[i] |= block[i] == (right | CODE_WRONG) ? CODE_MASKED : 0;
        memcpy(codes + 1 + k, block, sizeof block);
    }
    return 1 + negative;
}

/* Plans from centre `first` until the list is full. Returns the centre after the last planned. */
FW_NOINLINE int plan_outputs(fw_worker *worker, int first, int end) {
    const fw_job job = worker->job;
    const int32_t *rows = worker->rows;
    if (job.path_starts && first == job.window)
        for (int t = first; t < end; t++) {
            const int64_t start = job.path_starts[rows[t]], steps = job.path_starts[job.vocabulary];
            for (int k = 0; k <= COPY_BLOCK; k += FW_LINE)
                fw_prefetch_far(job.path_steps + FW_MIN(start + k, steps));
        }

    int planned = 0, t = first;
    for (; t < end && planned < PLAN_OUTPUTS; t++) {
        /* A wide skip-gram window takes several tiles. Each gets its own negatives: shared by more
         * pairs than one tile holds, they give worse vectors. */
        const int size = worker->before[t] + worker->after[t];
        const int per_tile = job.skip_gram ? worker->tile_inputs[t] : size;
        int count = 0;
        for (int left = size; left > 0; left -= per_tile, planned += count) {
            uint32_t *codes = worker->codes + planned;
            count = job.path_starts ? copy_path(&job, rows[t], codes) : 0;
            if (job.negative)
                count += copy_samples(worker, job.negative, (uint32_t)rows[t], codes + count);
        }
        worker->output_counts[t] = count;
    }
    decode_outputs(worker, planned);
    return t;
}

/* Exact softmax has one plan for all centres: every word. */
static void plan_all_outputs(fw_worker *worker) {
    const fw_addresses addresses = fw_addresses_of(worker, FW_OUTPUTS);
    const uint32_t words = (uint32_t)worker->job.vocabulary;
    for (uint32_t k = 0; k < words + TILE_LOOKAHEAD; k++)
        worker->outputs[k] = fw_row(addresses, k % words);
}

#endif
