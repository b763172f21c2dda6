/* A hash table that numbers byte strings in the order in which they are first added. */
#ifndef FW_WORD_TABLE_H
#define FW_WORD_TABLE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "compiler.h"

/* Most words fit in `head`, so finding one touches nothing but its slot. */
typedef struct {
    uint64_t head;   /* the first eight bytes, padded with zeros */
    uint32_t length; /* in bytes */
    uint32_t number; /* the word's index plus one; 0 marks a free slot */
} fw_slot;

typedef struct {
    int64_t count;
    int64_t first; /* orders words by their first appearance */
    size_t start;  /* in the table's bytes */
    uint32_t length;
    uint32_t hash;
} fw_word;

/* All zeros is an empty table. */
typedef struct {
    fw_slot *slots;
    fw_word *words;
    uint8_t *bytes;
    size_t slot_count, size, bytes_used, bytes_room;
} fw_word_table;

/* A word to look up. At least eight bytes can be read at `bytes`, however short the word is. */
typedef struct {
    const uint8_t *bytes;
    uint64_t head;
    uint32_t length;
    uint32_t hash;
} fw_word_key;

/* Little-endian on every machine; compilers make one load of it. */
static inline uint64_t fw_load_eight(const uint8_t *p) {
    return (uint64_t)p[0] | (uint64_t)p[1] << 8 | (uint64_t)p[2] << 16 | (uint64_t)p[3] << 24 |
           (uint64_t)p[4] << 32 | (uint64_t)p[5] << 40 | (uint64_t)p[6] << 48 |
           (uint64_t)p[7] << 56;
}

static inline uint64_t fw_word_head(const uint8_t *bytes, uint32_t length) {
    uint64_t keep = (((uint64_t)1 << (8 * (length & 7))) - 1) | (0 - (uint64_t)(length >= 8));
    return fw_load_eight(bytes) & keep;
}

static inline uint64_t fw_scramble(uint64_t value) {
    value *= 0x9E3779B97F4A7C15u;
    return (value ^ value >> 32) * 0xD6E8FEB86659FD93u;
}

/* The seed is random, so that no fixed text makes all words collide. No result depends on it. */
static inline fw_word_key fw_make_word_key(const uint8_t *bytes, uint32_t length, uint64_t seed) {
    uint64_t head = fw_word_head(bytes, length);
    uint64_t hash = fw_scramble(head ^ (seed * (2 * (uint64_t)length + 1)));
    if (length > 8) {
        for (uint32_t at = 8; at + 8 < length; at += 8)
            hash = fw_scramble((hash ^ hash >> 29) + fw_load_eight(bytes + at));
        hash = fw_scramble((hash ^ hash >> 29) + fw_load_eight(bytes + length - 8));
    }
    return (fw_word_key){bytes, head, length, (uint32_t)(hash >> 32)};
}

/* The word's index, or -1. */
static inline int64_t fw_find_word(const fw_word_table *table, fw_word_key key) {
    if (!table->slot_count)
        return -1;
    size_t mask = table->slot_count - 1;
    for (size_t at = key.hash & mask; table->slots[at].number; at = (at + 1) & mask) {
        const fw_slot *slot = &table->slots[at];
        if (slot->head == key.head && slot->length == key.length &&
            (key.length <= 8 ||
             !memcmp(table->bytes + table->words[slot->number - 1].start, key.bytes, key.length)))
            return slot->number - 1;
    }
    return -1;
}

/* Adds a word that is not in the table, with a count of 0. Its index, or -1 without memory. */
int64_t fw_add_word(fw_word_table *table, fw_word_key key);

/* Forgets the words, and keeps the memory if they made good use of it. */
void fw_clear_words(fw_word_table *table);

void fw_free_words(fw_word_table *table);

#endif
