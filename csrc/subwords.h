/* fastText's inputs: a word is the mean of its own row and its n-grams' rows, and each of them gets
 * the whole of the mean's change. So the mean moves as a plain input would. It is found once for
 * each word of a chunk, as the window reaches it, and is trained in the word's place. Its change is
 * handed out once the window has left the word for the last time. */
#ifndef FW_SUBWORDS_H
#define FW_SUBWORDS_H

#include "rows.h"

enum {
    WORDS_AHEAD = 6,      /* the most between a row's prefetch and its use */
    PREFETCHED_ROWS = 12, /* at a time: more would wait for each other */
    PARTS_A_LINE = FW_LINE_BYTES / sizeof(fw_part),
};

typedef struct {
    fw_addresses addresses;
    const fw_part *first, *end;
} word_parts;

FW_INLINE word_parts parts_of(const fw_worker *worker, int32_t word) {
    const fw_job *job = &worker->job;
    return (word_parts){fw_addresses_of(worker, FW_INPUTS), job->parts + job->ngram_starts[word],
                        job->parts + job->ngram_starts[word + 1]};
}

#define FOR_EACH_PART(parts) for (const fw_part *part = parts.first; part < parts.end; part++)

FW_INLINE char *row_of(word_parts parts, const fw_part *part) {
    return fw_row(parts.addresses, (uint32_t)part->row);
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
        if (!slots[slot]) {
            worker->composed[count] = (fw_composed){row, slot, t, t};
            slots[slot] = ++count;
        }
        const int32_t word = worker->word_at[t] = slots[slot] - 1;
        worker->composed[word].last_place = t;
        worker->inputs[t] = worker->means + word * worker->stride;
        fw_prefetch(job->ngram_starts + row);
    }
    for (int t = worker->first_place; !job->skip_gram && t < worker->end_place; t++)
        worker->weights[t] = job->word_sizes[worker->rows[t]];
    for (int i = 0; i < count; i++) {
        const word_parts parts = parts_of(worker, worker->composed[i].row);
        for (const fw_part *part = parts.first; part < parts.end; part += PARTS_A_LINE)
            fw_prefetch(part);
        slots[worker->composed[i].slot] = 0;
    }
    worker->listed_words = count;
    worker->composed_words = worker->prefetched_words = 0;
    worker->passed_places = worker->first_place;
    worker->next_prefetch = worker->end_of_prefetch;
}

/* Asks for a few of the coming words' rows. */
FW_NOINLINE void prefetch_parts(fw_worker *worker, int count) {
    const int bytes = worker->trained_bytes;
    const int limit = FW_MIN(worker->composed_words + WORDS_AHEAD, worker->listed_words);
    const fw_addresses addresses = fw_addresses_of(worker, FW_INPUTS);
    const fw_part *part = worker->next_prefetch;
    for (;;) {
        for (; count > 0 && part != worker->end_of_prefetch; count--)
            prefetch_row(fw_row(addresses, (uint32_t)part++->row), bytes);
        if (!count || worker->prefetched_words >= limit)
            break;
        const word_parts next = parts_of(worker, worker->composed[worker->prefetched_words++].row);
        part = next.first;
        worker->end_of_prefetch = next.end;
    }
    worker->next_prefetch = part;
}

FW_INLINE void compose_strip(word_parts parts, char *mean, char *base, ptrdiff_t d, const int units,
                             int last) {
    unit sums[LONGEST_STRIP];
    for (int u = 0; u < units; u++)
        sums[u] = u_weight(0);
    FOR_EACH_PART(parts) {
        const char *row = strip_at(row_of(parts, part), d);
        const unit share = u_weight(part->share);
        FOR_STRIP_UNITS(sums[u] = u_add_share(sums[u], u_get(row + u * UNIT_BYTES, count), share))
    }
    FOR_STRIP_UNITS(u_put(mean + d + u * UNIT_BYTES, sums[u], count);
                    u_put(base + d + u * UNIT_BYTES, sums[u], count))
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

FW_INLINE void compose(fw_worker *worker, int word) {
    const word_parts parts = parts_of(worker, worker->composed[word].row);
    char *mean = worker->means + word * worker->stride;
    char *base = worker->mean_bases + word * worker->stride;
    const int bytes = worker->trained_bytes;
    FOR_EACH_STRIP(bytes, LONGEST_STRIP, compose_strip(parts, mean, base, d, units, last));
}

FW_INLINE void hand_out(fw_worker *worker, int word) {
    enum { WATCHED_EVERY = 16 };
    const int bytes = worker->trained_bytes;
    const word_parts parts = parts_of(worker, worker->composed[word].row);
    const char *mean = worker->means + word * worker->stride;
    const char *base = worker->mean_bases + word * worker->stride;
    FOR_EACH_STRIP(bytes, LONGEST_STRIP, hand_out_strip(parts, mean, base, d, units, last));
    int crowded = 0;
    if (word % WATCHED_EVERY == 0)
        FOR_EACH_PART(parts) { crowded |= is_crowded(worker, row_of(parts, part)); }
    if (crowded)
        *worker->job.crowded = 1;
}

/* Readies the means for the places `from` to `to`, and hands out the changes of those that are done
 * with. So a row is written soon after it was read, while it is still in this core's cache. */
FW_NOINLINE void follow_window(fw_worker *worker, int from, int to) {
    while (worker->composed_words < worker->listed_words &&
           worker->composed[worker->composed_words].first_place <= to) {
        const int is_behind = worker->prefetched_words < worker->composed_words + 2;
        prefetch_parts(worker, (is_behind ? 3 : 1) * PREFETCHED_ROWS);
        compose(worker, worker->composed_words++);
    }
    for (; worker->passed_places < from; worker->passed_places++) {
        const int word = worker->word_at[worker->passed_places];
        if (worker->composed[word].last_place == worker->passed_places) {
            prefetch_parts(worker, PREFETCHED_ROWS);
            hand_out(worker, word);
        }
    }
}

#endif
