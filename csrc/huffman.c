#include "huffman.h"

void fw_build_tree(const int64_t *counts, const int64_t *by_count, int32_t words,
                   int32_t *step_into, int64_t *node_counts, int64_t *path_starts) {
    /* Inner nodes are made in rising order, so the smallest item heads one of two queues. */
    int32_t leaf = 0, inner = 0;
    for (int32_t node = 0; node < words - 1; node++) {
        node_counts[node] = 0;
        for (int bit = 0; bit < 2; bit++) {
            if (leaf < words && (inner == node || counts[by_count[leaf]] <= node_counts[inner])) {
                node_counts[node] += counts[by_count[leaf]];
                step_into[by_count[leaf++]] = 2 * node + bit;
            } else {
                node_counts[node] += node_counts[inner];
                step_into[words + inner++] = 2 * node + bit;
            }
        }
    }
    step_into[2 * words - 2] = -1;

    path_starts[0] = 0;
    for (int32_t word = 0; word < words; word++) {
        path_starts[word + 1] = path_starts[word];
        for (int32_t step = step_into[word]; step >= 0; step = step_into[words + step / 2])
            path_starts[word + 1]++;
    }
}

void fw_write_paths(const int32_t *step_into, const int64_t *path_starts, int32_t words,
                    int32_t *steps) {
    for (int32_t word = 0; word < words; word++) {
        int64_t place = path_starts[word + 1];
        for (int32_t step = step_into[word]; step >= 0; step = step_into[words + step / 2])
            steps[--place] = step;
    }
}
