#include "word_table.h"

#include <stdlib.h>

#include "pages.h"

enum { FIRST_SLOTS = 8, PADDING = 8 };

static void place(fw_word_table *table, size_t index) {
    const fw_word *word = &table->words[index];
    size_t mask = table->slot_count - 1, at = word->hash & mask;
    while (table->slots[at].number)
        at = (at + 1) & mask;
    uint64_t head = fw_word_head(table->bytes + word->start, word->length);
    table->slots[at] = (fw_slot){head, word->length, (uint32_t)index + 1};
}

/* Doubles the slots. At most half of them are ever in use. */
static int grow(fw_word_table *table) {
    size_t slot_count = table->slot_count ? 2 * table->slot_count : FIRST_SLOTS;
    fw_word *words = realloc(table->words, slot_count / 2 * sizeof *words);
    if (!words)
        return 0;
    table->words = words;
    fw_slot *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return 0;
    free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    for (size_t index = 0; index < table->size; index++)
        place(table, index);
    return 1;
}

int64_t fw_add_word(fw_word_table *table, fw_word_key key) {
    if (table->size == table->slot_count / 2 && !grow(table))
        return -1;
    size_t needed = table->bytes_used + key.length + PADDING;
    if (needed > table->bytes_room) {
        uint8_t *bytes = realloc(table->bytes, 2 * needed);
        if (!bytes)
            return -1;
        table->bytes = bytes;
        table->bytes_room = 2 * needed;
    }
    memcpy(table->bytes + table->bytes_used, key.bytes, key.length);
    memset(table->bytes + table->bytes_used + key.length, 0, PADDING);
    table->words[table->size] = (fw_word){0, INT64_MAX, table->bytes_used, key.length, key.hash};
    table->bytes_used += key.length;
    place(table, table->size);
    return (int64_t)table->size++;
}

static void empty(fw_word_table *table, void (*release)(void *)) {
    release(table->slots);
    release(table->words);
    release(table->bytes);
    memset(table, 0, sizeof *table);
}

void fw_clear_words(fw_word_table *table) {
    if (table->size > table->slot_count / 32) {
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
        table->size = table->bytes_used = 0;
    } else {
        /* Wiping a large table after each of many small files would cost more than reading them. */
        empty(table, free);
    }
}

void fw_free_words(fw_word_table *table) { empty(table, fw_free_pages); }
