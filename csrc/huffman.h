/* The Huffman tree of hierarchical softmax, numbered as gensim and word2vec.c number it.
 *
 * A *step* is 2 * node + bit: the branch taken at an inner node. Inner nodes are 0..words-2 in the
 * order of their creation, so the root is the last, and the smaller child gets bit 0. */
#ifndef FW_HUFFMAN_H
#define FW_HUFFMAN_H

#include <stdint.h>

/* `by_count` lists the words by rising count. Fills `step_into` (2 * words - 1 entries: the words,
 * then the inner nodes), `node_counts` (words - 1) and `path_starts` (words + 1). */
void fw_build_tree(const int64_t *counts, const int64_t *by_count, int32_t words,
                   int32_t *step_into, int64_t *node_counts, int64_t *path_starts);

/* Writes each word's steps, from the root down. */
void fw_write_paths(const int32_t *step_into, const int64_t *path_starts, int32_t words,
                    int32_t *steps);

#endif
