#include "tokens.h"

#include <stdlib.h>

#include "pages.h"

#define EACH_BYTE(value) (0x0101010101010101u * (value))

enum { PREFETCH_DISTANCE = 4 };

/* The length in bytes of the whitespace character at `p`, or 0. */
static inline size_t space_at(const uint8_t *p, const uint8_t *end) {
    if (*p < 0xC2)
        return *p == ' ' || (*p >= 0x09 && *p <= 0x0D) || (*p >= 0x1C && *p <= 0x1F);
    if (*p == 0xC2)
        return end - p >= 2 && (p[1] == 0x85 || p[1] == 0xA0) ? 2 : 0;
    if ((*p > 0xE3 && *p != 0xEF) || end - p < 3)
        return 0;
    uint32_t c = (uint32_t)p[0] << 16 | (uint32_t)p[1] << 8 | p[2];
    int is_space = c == 0xE19A80 || (c >= 0xE28080 && c <= 0xE2808A) || c == 0xE280A8 ||
                   c == 0xE280A9 || c == 0xE280AF || c == 0xE2819F || c == 0xE38080 ||
                   c == 0xEFBBBF;
    return is_space ? 3 : 0;
}

/* Passes over printable ASCII, eight bytes at a time. */
static inline const uint8_t *skip_ascii(const uint8_t *p, const uint8_t *end) {
    for (; end - p >= 8; p += 8) {
        uint64_t eight = fw_load_eight(p);
        uint64_t stops = ((eight - EACH_BYTE(0x21)) | eight) & EACH_BYTE(0x80);
        if (stops) /* The product's top byte is the position of the lowest stop. */
            return p + ((((stops & (0 - stops)) >> 7) * 0x0001020304050607u) >> 56);
    }
    return p;
}

static inline const uint8_t *word_end(const uint8_t *p, const uint8_t *end, int items) {
    p = skip_ascii(p, end);
    while (p < end && *p != ' ' && !space_at(p, end) && !(items && *p >= FW_MARK_TOKEN))
        p++;
    return p;
}

/* Only a block's distinct words are checked: all that lies between them is whitespace. */
static fw_text_status check_word(const uint8_t *p, size_t length, int items) {
    for (const uint8_t *end = p + length; p < end;) {
        uint8_t lead = *p++;
        if (lead == 0 && !items)
            return FW_TEXT_NUL;
        if (lead < 0x80)
            continue;
        int more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
        if (lead < 0xC2 || lead > 0xF4 || end - p < more)
            return FW_TEXT_NOT_UTF8;
        /* These bounds exclude overlong forms, surrogates and what lies past U+10FFFF. */
        uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        for (; more; more--, p++, low = 0x80, high = 0xBF)
            if (*p < low || *p > high)
                return FW_TEXT_NOT_UTF8;
    }
    return FW_TEXT_OK;
}

static inline fw_text_status add_token(fw_splitter *splitter, const uint8_t *word, size_t length,
                                       const uint8_t *end, int items, uint64_t seed) {
    if (length > FW_LONGEST_WORD)
        return FW_TEXT_LONG_WORD;
    uint8_t padded[8] = {0};
    if (end - word < 8)
        word = memcpy(padded, word, length);
    fw_word_key key = fw_make_word_key(word, (uint32_t)length, seed);
    int64_t index = fw_find_word(&splitter->table, key);
    if (index < 0) {
        fw_text_status status = check_word(word, length, items);
        if (status != FW_TEXT_OK)
            return status;
        if ((index = fw_add_word(&splitter->table, key)) < 0)
            return FW_TEXT_NO_MEMORY;
    }
    splitter->table.words[index].count++;
    splitter->ids[splitter->id_count++] = (int32_t)index;
    return FW_TEXT_OK;
}

static void end_line(fw_splitter *splitter) {
    size_t ends = splitter->end_count;
    if (!ends || splitter->ends[ends - 1] != (int32_t)splitter->id_count)
        splitter->ends[splitter->end_count++] = (int32_t)splitter->id_count;
    splitter->line_count++;
}

/* Every token but the last takes two bytes or more, and every sentence end takes one. */
static int make_room(fw_splitter *splitter, size_t size) {
    if (size < splitter->room)
        return 1;
    fw_free_splitter(splitter);
    size_t room = size + size / 8 + 1, tokens = room / 2 + 1;
    if (!(splitter->ids = malloc((3 * tokens + room) * sizeof(int32_t))))
        return 0;
    splitter->by_shard = splitter->ids + tokens;
    splitter->shared_id = splitter->by_shard + tokens;
    splitter->ends = splitter->shared_id + tokens;
    splitter->room = room;
    return 1;
}

static inline uint32_t shard_of(const fw_word *word) { return word->hash >> (32 - FW_SHARD_BITS); }

static void group_by_shard(fw_splitter *splitter) {
    const fw_word_table *table = &splitter->table;
    size_t *starts = splitter->shard_starts;
    memset(splitter->shard_starts, 0, sizeof splitter->shard_starts);
    for (size_t index = 0; index < table->size; index++)
        starts[shard_of(&table->words[index])]++;
    for (int shard = 0; shard < FW_SHARDS; shard++)
        starts[shard + 1] += starts[shard];
    for (size_t index = table->size; index--;)
        splitter->by_shard[--starts[shard_of(&table->words[index])]] = (int32_t)index;
}

fw_text_status fw_split(fw_splitter *splitter, const uint8_t *text, size_t size, int items,
                        uint64_t seed) {
    if (!make_room(splitter, size))
        return FW_TEXT_NO_MEMORY;
    fw_clear_words(&splitter->table);
    splitter->id_count = splitter->end_count = splitter->line_count = 0;
    for (const uint8_t *p = text, *end = text + size; p < end;) {
        const uint8_t *word = p;
        size_t space = *p > ' ' && *p < 0x80 ? 0 : space_at(p, end);
        if (space) {
            if (!items && (*p == '\r' || (*p == '\n' && (p == text || p[-1] != '\r'))))
                end_line(splitter);
            p += space;
            continue;
        }
        if (!items || *p < FW_MARK_TOKEN) {
            p = word_end(p, end, items);
        } else if (*p == FW_MARK_END) {
            splitter->ends[splitter->end_count++] = (int32_t)splitter->id_count;
            splitter->line_count++;
            p++;
            continue;
        } else {
            if (end - p < 3 || end - p - 3 < (p[1] | p[2] << 8))
                return FW_TEXT_NOT_UTF8;
            word = p + 3;
            p = word + (p[1] | p[2] << 8);
        }
        fw_text_status status = add_token(splitter, word, (size_t)(p - word), end, items, seed);
        if (status != FW_TEXT_OK)
            return status;
        if (p < end && *p == ' ')
            p++;
    }
    group_by_shard(splitter);
    return FW_TEXT_OK;
}

/* Finding a long word takes its slot, then its entry, then its bytes: each is asked for in turn. */
FW_INLINE void prefetch_coming(const fw_word_table *own, const int32_t *coming,
                               const fw_word_table *shard) {
    const size_t mask = shard->slot_count - 1;
    fw_prefetch(&own->words[coming[4 * PREFETCH_DISTANCE]]);
    const fw_word *farthest = &own->words[coming[3 * PREFETCH_DISTANCE]];
    fw_prefetch(&shard->slots[farthest->hash & mask]);
    fw_prefetch(own->bytes + farthest->start);
    const fw_slot *nearer = &shard->slots[own->words[coming[2 * PREFETCH_DISTANCE]].hash & mask];
    if (nearer->length > 8)
        fw_prefetch(&shard->words[nearer->number - 1]);
    const fw_slot *nearest = &shard->slots[own->words[coming[PREFETCH_DISTANCE]].hash & mask];
    if (nearest->length > 8)
        fw_prefetch(shard->bytes + shard->words[nearest->number - 1].start);
}

fw_text_status fw_merge_shard(fw_splitter *splitter, fw_word_table *shard, int shard_number,
                              int64_t block_number) {
    const fw_word_table *own = &splitter->table;
    size_t start = splitter->shard_starts[shard_number];
    size_t stop = splitter->shard_starts[shard_number + 1];
    /* Two passes, because the slots and then the words of a large vocabulary miss the cache. */
    for (size_t at = start; at < stop; at++) {
        if (at + 4 * PREFETCH_DISTANCE < stop && shard->slot_count)
            prefetch_coming(own, splitter->by_shard + at, shard);
        const fw_word *word = &own->words[splitter->by_shard[at]];
        const uint8_t *bytes = own->bytes + word->start;
        fw_word_key key = {bytes, fw_word_head(bytes, word->length), word->length, word->hash};
        int64_t index = fw_find_word(shard, key);
        if (index < 0 && (index = fw_add_word(shard, key)) < 0)
            return FW_TEXT_NO_MEMORY;
        if (index > INT32_MAX >> FW_SHARD_BITS)
            return FW_TEXT_NO_MEMORY;
        fw_prefetch(&shard->words[index]);
        splitter->shared_id[splitter->by_shard[at]] =
            (int32_t)index << FW_SHARD_BITS | shard_number;
    }
    for (size_t at = start; at < stop; at++) {
        int32_t index = splitter->by_shard[at];
        fw_word *shared = &shard->words[splitter->shared_id[index] >> FW_SHARD_BITS];
        int64_t first = block_number << 30 | index;
        shared->count += own->words[index].count;
        shared->first = first < shared->first ? first : shared->first;
    }
    return FW_TEXT_OK;
}

void fw_write_shared_ids(const fw_splitter *splitter, int32_t *out) {
    for (size_t at = 0; at < splitter->id_count; at++)
        out[at] = splitter->shared_id[splitter->ids[at]];
}

void fw_free_splitter(fw_splitter *splitter) {
    fw_free_words(&splitter->table);
    fw_free_pages(splitter->ids);
    memset(splitter, 0, sizeof *splitter);
}
