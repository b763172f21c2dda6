/* Rewrites a text of word ids by rules, leftmost and longest first, and counts the result.
 * Cleaning, stop words, names and phrases are all such rules. */
#ifndef FW_REWRITE_H
#define FW_REWRITE_H

#include <stdint.h>

/* A trie. Node i below `word_count` stands for word i, and becomes its outputs, which may be none.
 * Deeper nodes stand for longer sequences; one without outputs is only the start of a rule. */
typedef struct {
    int64_t word_count;
    const int64_t *edge_starts; /* per node, into `edge_words`; edge e leads to word_count + e */
    const int32_t *edge_words;  /* rising within each node */
    const int64_t *output_starts;
    const int32_t *outputs;
} fw_rules;

typedef struct {
    const int32_t *ids;
    const int64_t *offsets;
    int64_t id_count, sentence_count;
    int64_t at, sentence, written; /* progress, kept between calls */
    int64_t *counts, *firsts;      /* per output word: its count and first position */
} fw_rewriting;

/* Goes on until the text ends or an output array is full. Each room becomes the number written.
 * Returns 0 if an id or offset is out of range. */
int fw_rewrite(const fw_rules *rules, fw_rewriting *text, int32_t *ids, int64_t *id_room,
               int64_t *ends, int64_t *end_room);

#endif
