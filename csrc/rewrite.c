#include "rewrite.h"

/* The node that `word` leads to, or -1. */
static inline int64_t follow(const fw_rules *rules, int64_t node, int32_t word) {
    int64_t edge = rules->edge_starts[node], left = rules->edge_starts[node + 1] - edge;
    if (!left)
        return -1;
    for (; left > 1; left -= left / 2)
        edge += rules->edge_words[edge + left / 2] <= word ? left / 2 : 0;
    return rules->edge_words[edge] == word ? rules->word_count + edge : -1;
}

/* The node of the longest rule that starts at `*at`, which moves past it. */
static inline int64_t match(const fw_rules *rules, const int32_t *ids, int64_t *at, int64_t stop) {
    int64_t best = ids[(*at)++];
    for (int64_t node = best, next = *at; next < stop;) {
        if ((node = follow(rules, node, ids[next++])) < 0)
            break;
        if (rules->output_starts[node] < rules->output_starts[node + 1]) {
            best = node;
            *at = next;
        }
    }
    return best;
}

int fw_rewrite(const fw_rules *rules, fw_rewriting *text, int32_t *ids, int64_t *id_room,
               int64_t *ends, int64_t *end_room) {
    int64_t id_count = 0, end_count = 0, at = text->at;
    /* Dropped words fill nothing, so a call also ends after reading as many as it may write. */
    const int64_t room = *id_room, last = at + room;
    while (text->sentence < text->sentence_count && end_count < *end_room) {
        int64_t stop = text->offsets[text->sentence + 1];
        if (stop < at || stop > text->id_count)
            return 0;
        while (at < stop && at < last) {
            if (text->ids[at] < 0 || text->ids[at] >= rules->word_count)
                return 0;
            int64_t next = at, node = match(rules, text->ids, &next, stop);
            int64_t from = rules->output_starts[node], to = rules->output_starts[node + 1];
            if (to - from > room - id_count)
                break;
            for (; from < to; from++) {
                int32_t word = rules->outputs[from];
                if (!text->counts[word]++)
                    text->firsts[word] = text->written + id_count;
                ids[id_count++] = word;
            }
            at = next;
        }
        if (at < stop)
            break;
        ends[end_count++] = text->written + id_count;
        text->sentence++;
    }
    text->at = at;
    text->written += id_count;
    *id_room = id_count;
    *end_room = end_count;
    return 1;
}
