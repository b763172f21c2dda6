/* Runs every kernel of this CPU against the portable one, without Python, so that it can run under
 * an emulator. Prints each kernel's largest difference, and fails if it is more than rounding and
 * the order of updates explain. */
#include <stdio.h>
#include <stdlib.h>

#include "dispatch.h"
#include "huffman.h"

enum { WORDS = 40, TOKENS = 900, CHUNK = 256, MOST_WIDTH = 112, SIZE = 4 * WORDS * MOST_WIDTH };
enum { CBOW = 1, TREE = 2, SOFTMAX = 4, MODES = 6, GLOVE = MODES, PRODUCT };

static const int64_t order[] = {2, 0, 3, 1};

static double run_word2vec(const fw_kernel *kernel, float *numbers, int mode, int width) {
    int32_t ids[TOKENS], step_into[2 * WORDS], steps[WORDS * WORDS];
    int64_t offsets[] = {0, 0, 1, 4, 500, TOKENS}, merges = 0;
    int64_t counts[WORDS], by_count[WORDS], node_counts[WORDS], starts[WORDS + 1];
    fw_word_use words[WORDS];
    for (int i = 0; i < TOKENS; i++)
        ids[i] = (int32_t)fw_below(fw_random(1, (uint64_t)i), WORDS);
    for (int i = 0; i < WORDS; i++) {
        words[i] = (fw_word_use){i, UINT32_MAX / 10 * 9};
        counts[i] = 1000 / (i + 1);
        by_count[i] = WORDS - 1 - i;
    }
    fw_build_tree(counts, by_count, WORDS, step_into, node_counts, starts);
    fw_write_paths(step_into, starts, WORDS, steps);

    const fw_alias one_run = {UINT32_MAX, 0};
    const uint32_t run_starts[] = {0, WORDS};
    const float heat[] = {1, 1, 1};
    int crowded = 0;
    fw_queue queue = {.order = order, .length = 4};
    fw_job job = {.ids = ids,
                  .offsets = offsets,
                  .sentences = 5,
                  .words = words,
                  .vocabulary = WORDS,
                  .width = width,
                  .stride = 4 * width,
                  .scale = 1,
                  .skip_gram = !(mode & CBOW),
                  .cbow_mean = 1,
                  .window = 12,
                  .reach = 12,
                  .shrink_windows = 1,
                  .softmax = mode & SOFTMAX,
                  .negative = mode & SOFTMAX ? 0 : 5,
                  .noise = {&one_run, run_starts, 1},
                  .top_noise_share = 1.0f / WORDS,
                  .path_starts = mode & TREE ? starts : NULL,
                  .path_steps = steps,
                  .longest_path = WORDS,
                  .chunk_tokens = CHUNK,
                  .merge_positions = 300,
                  .first_rate = 1e-3,
                  .queue = &queue,
                  .merges = &merges,
                  .crowded = &crowded};
    for (int i = 0; i <= FW_NODES; i++)
        job.matrices[i] = (fw_matrix){(char *)(numbers + i * WORDS * width), 0, 3, heat};
    void *memory = calloc(fw_worker_size(&job), 1);
    fw_worker *worker = fw_worker_init(memory, &job, 0);
    kernel->train_word2vec(worker, INT64_MAX);
    double loss = worker->totals.loss;
    free(memory);
    return loss;
}

static double run_glove(const fw_kernel *kernel, float *numbers, int width) {
    const int padded = (width + FW_LINE - 1) / FW_LINE * FW_LINE;
    const int64_t tile_starts[] = {0, 50, 100, 150, 200};
    fw_cell cells[200];
    fw_bias biases[2 * WORDS] = {{0, 0}};
    for (int i = 0; i < 200; i++)
        cells[i] = (fw_cell){i * 7 % WORDS, WORDS + i * 11 % (WORDS - 1), (float)(i % 5), 0.5f};
    for (int i = 0; i < 4 * WORDS * padded; i++)
        numbers[i] *= i % (2 * padded) < width;
    fw_glove_job job = {cells, tile_starts, numbers, biases, width, padded, 0.05f};
    fw_queue queue = {.order = order, .length = 4};
    return kernel->train_glove(&job, &queue);
}

static double run_product(const fw_kernel *kernel, float *numbers, int width) {
    const int padded = (width + FW_LINE - 1) / FW_LINE * FW_LINE;
    const int64_t starts[] = {0, 3, 3, 4};
    const int32_t columns[] = {5, 0, 39, 7};
    const float values[] = {1, -2, 0.5f, 3};
    fw_product_job job = {3, starts, columns, values, numbers, numbers + WORDS * padded, padded};
    kernel->multiply_sparse(&job);
    return 1;
}

static double run(const fw_kernel *kernel, float *numbers, int mode, int width) {
    if (mode == GLOVE)
        return run_glove(kernel, numbers, width);
    return mode == PRODUCT ? run_product(kernel, numbers, width)
                           : run_word2vec(kernel, numbers, mode, width);
}

/* The largest difference, as a share of the largest change or of the loss. */
static double difference(const fw_kernel *kernel, const fw_kernel *plain, int mode, int width) {
    static float start[SIZE], ours[SIZE], theirs[SIZE];
    for (int i = 0; i < SIZE; i++)
        start[i] = ours[i] = theirs[i] =
            (float)fw_below(fw_random(2, (uint64_t)i), 999) / 2000 - 0.25f;
    const double losses = run(kernel, ours, mode, width) / run(plain, theirs, mode, width);
    double gap = 0, change = 0;
    for (int i = 0; i < SIZE; i++) {
        if (!isfinite(ours[i] + losses))
            return INFINITY;
        gap = fmax(gap, fabs(ours[i] - theirs[i]));
        change = fmax(change, fabs(theirs[i] - start[i]));
    }
    return change > 0 ? fmax(gap / change, fabs(losses - 1)) : INFINITY;
}

int main(void) {
    const fw_kernel *kernels[FW_MOST_KERNELS];
    const int count = fw_supported_kernels(kernels), widths[] = {1, 7, 17, 64, 100};
    int failed = count < 2;
    for (int k = 0; k < count - 1; k++) {
        double worst = 0;
        for (int mode = 0; mode <= PRODUCT; mode++)
            for (int w = 0; w < 5; w++)
                worst = fmax(worst, difference(kernels[k], kernels[count - 1], mode, widths[w]));
        printf("%s differs from portable by at most %.2g\n", kernels[k]->name, worst);
        failed |= worst > 0.01;
    }
    return failed;
}
