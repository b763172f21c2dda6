/* The outputs of the coming centres, as one list of rows and signs: for each centre its Huffman
 * path, itself and its negatives, or both. Training walks the list and prefetches from it, and need
 * not know which loss it serves. */
#ifndef FW_PLAN_H
#define FW_PLAN_H

#include "simd.h"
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

static void decode_outputs(fw_worker *worker, int count) {
    const fw_addresses words = fw_addresses_of(worker, FW_OUTPUTS);
    const fw_addresses nodes = fw_addresses_of(worker, FW_NODES);
    const uint32_t *restrict codes = worker->codes;
    float **restrict outputs = worker->outputs;
    float *restrict signs = worker->signs;
    const int has_words = worker->job.negative > 0, has_nodes = worker->job.path_starts != NULL;
    for (int k = 0; k < count; k++) {
        const int sign = 1 - 2 * (int)(codes[k] & CODE_WRONG) + (int)(codes[k] / CODE_MASKED & 1);
        signs[k] = (float)sign;
    }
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
        outputs[count + k] = worker->scratch.mean;
        prefetch_row(outputs[k], worker->job.width);
    }
}

/* A wide skip-gram window takes several tiles. Each gets its own negatives: shared by more pairs
 * than one tile holds, they give worse vectors. */
FW_INLINE int tiles_of(fw_reach reach, int skip_gram) {
    const int size = reach.before + reach.after;
    return skip_gram && size > reach.tile_inputs ? 1 + (size - 1) / reach.tile_inputs : size > 0;
}

/* Plans from centre `first` until the list is full. Returns the centre after the last planned. */
FW_NOINLINE int plan_outputs(fw_worker *worker, int first, int end) {
    const fw_job job = worker->job;
    const int32_t *restrict rows = worker->rows;
    uint32_t *restrict codes = worker->codes;
    uint64_t *restrict bits = worker->bits;

    const int most_tiles = 1 + (PLAN_OUTPUTS - 1) / (job.negative + 1 + job.longest_path);
    int tiles = 0, last = first;
    while (last < end && tiles < most_tiles)
        tiles += tiles_of(worker->reach[last++], job.skip_gram);

    const int draws = tiles * job.negative;
    const uint64_t seed = worker->seed, drawn = worker->draws;
    worker->draws += (uint64_t)draws;
    for (int i = 0; i < draws; i++)
        bits[i] = fw_random(seed, drawn + (uint64_t)i);
    for (int i = 0; i < draws; i++)
        bits[i] = fw_draw(job.noise, bits[i]);
    if (job.path_starts)
        for (int t = first; t < last; t++) {
            fw_prefetch(job.path_steps + job.path_starts[rows[t]]);
            fw_prefetch(job.path_steps + job.path_starts[rows[t] + 1]);
        }

    int planned = 0;
    for (int t = first; t < last; t++) {
        const uint32_t centre = (uint32_t)rows[t];
        for (int left = tiles_of(worker->reach[t], job.skip_gram); left > 0; left--) {
            int count = job.path_starts ? copy_path(&job, rows[t], codes + planned) : 0;
            if (job.negative)
                codes[planned + count++] = CODE_WORD | 2 * centre;
            for (int k = 0; k < job.negative; k++) {
                const uint32_t noise = (uint32_t)*bits++;
                codes[planned + count++] =
                    CODE_WORD | (noise == centre) * CODE_MASKED | 2 * noise | CODE_WRONG;
            }
            worker->output_counts[t] = count;
            planned += count;
        }
    }
    decode_outputs(worker, planned);
    return last;
}

/* Exact softmax has one plan for all centres: every word. */
static void plan_all_outputs(fw_worker *worker) {
    const fw_addresses addresses = fw_addresses_of(worker, FW_OUTPUTS);
    const uint32_t words = (uint32_t)worker->job.vocabulary;
    for (uint32_t k = 0; k < words + TILE_LOOKAHEAD; k++)
        worker->outputs[k] = fw_row(addresses, k % words);
}

#endif
