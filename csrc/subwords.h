/* fastText's inputs: a word is the mean of its own row and its n-grams' rows, and each of them gets
 * the whole of the mean's change. So the mean moves as a plain input would. It is found once for
 * each word of a chunk and trained in the word's place, and then its change is handed out. */
#ifndef FW_SUBWORDS_H
#define FW_SUBWORDS_H

#include "rows.h"

enum { WORDS_AHEAD = 2, PARTS_A_LINE = FW_LINE_BYTES / sizeof(fw_part) };

typedef struct {
    char *matrix;
    ptrdiff_t stride;
    const fw_part *first, *end;
} word_parts;

FW_INLINE word_parts parts_of(const fw_job *job, int32_t word) {
    return (word_parts){job->matrices[FW_INPUTS].rows, job->stride,
                        job->parts + job->ngram_starts[word],
                        job->parts + job->ngram_starts[word + 1]};
}

#define FOR_EACH_PART(parts) for (const fw_part *part = parts.first; part < parts.end; part++)

FW_INLINE char *row_of(word_parts parts, const fw_part *part) {
    return parts.matrix + part->row * parts.stride;
}

/* Lists the chunk's distinct words, and points each place at its word's mean. */
static void list_words(fw_worker *worker) {
    const fw_job *job = &worker->job;
    int32_t *slots = worker->slots, count = 0; /* each slot: 0, or a place in the list plus 1 */
    for (int t = worker->first_place; t < worker->end_place; t++) {
        const int32_t row = worker->rows[t];
        int32_t slot = row & worker->slot_mask;
        while (slots[slot] && worker->composed[slots[slot] - 1].row != row)
            slot = (slot + 1) & worker->slot_mask;
        worker->composed[count] = (fw_composed){row, slot};
        count += !slots[slot];
        slots[slot] = slots[slot] ? slots[slot] : count;
        worker->inputs[t] = worker->means + (slots[slot] - 1) * worker->stride;
        fw_prefetch(job->ngram_starts + row);
    }
    for (int t = worker->first_place; !job->skip_gram && t < worker->end_place; t++)
        worker->weights[t] = job->word_sizes[worker->rows[t]];
    for (int i = 0; i < count; i++) {
        const word_parts parts = parts_of(job, worker->composed[i].row);
        for (const fw_part *part = parts.first; part < parts.end; part += PARTS_A_LINE)
            fw_prefetch(part);
    }
    worker->composed_count = count;
}

FW_INLINE void compose_strip(word_parts parts, char *mean, char *base, ptrdiff_t d, const int units,
                             int last) {
    unit sums[LONGEST_STRIP];
    for (int u = 0; u < units; u++)
        sums[u] = u_weight(0);
    FOR_EACH_PART(parts) {
        const char *row = strip_at(row_of(parts, part), d);
        const unit share = u_weight(part->share);
        FOR_STRIP_UNITS(sums[u] =
                            u_add(sums[u], u_weigh(u_get(row + u * UNIT_BYTES, count), share)))
    }
    FOR_STRIP_UNITS(u_put(mean + d + u * UNIT_BYTES, sums[u], count);
                    u_put(base + d + u * UNIT_BYTES, sums[u], count))
}

FW_NOINLINE void compose_inputs(fw_worker *worker) {
    const fw_job *job = &worker->job;
    const int bytes = trained_bytes(job);
    list_words(worker);
    for (int i = -WORDS_AHEAD; i < worker->composed_count; i++) {
        if (i + WORDS_AHEAD < worker->composed_count) {
            const word_parts coming = parts_of(job, worker->composed[i + WORDS_AHEAD].row);
            FOR_EACH_PART(coming) { prefetch_row(row_of(coming, part), bytes); }
        }
        if (i < 0)
            continue;
        const word_parts parts = parts_of(job, worker->composed[i].row);
        char *mean = worker->means + i * worker->stride;
        char *base = worker->mean_bases + i * worker->stride;
        FOR_EACH_STRIP(bytes, LONGEST_STRIP, compose_strip(parts, mean, base, d, units, last));
    }
}

FW_INLINE void hand_out_strip(word_parts parts, const char *mean, const char *base, ptrdiff_t d,
                              const int units, int last) {
    unit changes[LONGEST_STRIP];
    FOR_STRIP_UNITS(changes[u] = u_sub(u_get(mean + d + u * UNIT_BYTES, count),
                                       u_get(base + d + u * UNIT_BYTES, count)))
    FOR_EACH_PART(parts) {
        char *row = strip_at(row_of(parts, part), d);
        const unit gain = u_weight(part->gain);
        FOR_STRIP_UNITS(u_put(row + u * UNIT_BYTES,
                              u_add(u_get(row + u * UNIT_BYTES, count), u_weigh(changes[u], gain)),
                              count))
    }
}

FW_NOINLINE void hand_out_changes(fw_worker *worker) {
    const fw_job *job = &worker->job;
    const int bytes = trained_bytes(job);
    int crowded = 0;
    for (int i = 0; i < worker->composed_count; i++) {
        const word_parts parts = parts_of(job, worker->composed[i].row);
        const char *mean = worker->means + i * worker->stride;
        const char *base = worker->mean_bases + i * worker->stride;
        FOR_EACH_STRIP(bytes, LONGEST_STRIP, hand_out_strip(parts, mean, base, d, units, last));
        if (i % 16 == 0)
            FOR_EACH_PART(parts) { crowded |= is_crowded(job, row_of(parts, part)); }
        worker->slots[worker->composed[i].slot] = 0;
    }
    if (crowded)
        *job->crowded = 1;
}

#endif
