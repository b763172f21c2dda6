/* Text to word ids. A thread splits a block with a small table of its own, then merges that table
 * into a vocabulary cut into shards, each under its own lock, so that no step is serial. */
#ifndef FW_TOKENS_H
#define FW_TOKENS_H

#include "word_table.h"

enum {
    FW_SHARD_BITS = 8,
    FW_SHARDS = 1 << FW_SHARD_BITS,
    FW_LONGEST_WORD = 65535,
    /* Two bytes that UTF-8 never uses give a block of items its structure. */
    FW_MARK_TOKEN = 0xFE, /* then a length in two bytes, low first, then a token to keep whole */
    FW_MARK_END = 0xFF,   /* ends an item */
};

typedef enum {
    FW_TEXT_OK,
    FW_TEXT_NO_MEMORY,
    FW_TEXT_LONG_WORD,
    FW_TEXT_NOT_UTF8,
    FW_TEXT_NUL,
} fw_text_status;

/* What one thread owns. Starts as all zeros, and is used for one block after another. */
typedef struct {
    fw_word_table table;
    int32_t *ids;       /* each token's index in `table` */
    int32_t *ends;      /* the number of tokens before each sentence end */
    int32_t *by_shard;  /* the table's indexes, grouped by shard */
    int32_t *shared_id; /* each word's id in the vocabulary: index in its shard, then shard */
    size_t room, id_count, end_count;
    size_t line_count; /* lines or items passed, up to the fault if there is one */
    size_t shard_starts[FW_SHARDS + 1];
} fw_splitter;

/* Splits at the whitespace of Python's str.split, and at byte order marks. With `items`, marks end
 * sentences. Otherwise CR, LF and CRLF do, and blank lines after the first are passed over.
 * `size` is below 2^30. */
fw_text_status fw_split(fw_splitter *splitter, const uint8_t *text, size_t size, int items,
                        uint64_t seed);

/* Adds the block's words of one shard to that shard's table, whose lock the caller holds. */
fw_text_status fw_merge_shard(fw_splitter *splitter, fw_word_table *shard, int shard_number,
                              int64_t block_number);

/* Writes the block's tokens as vocabulary ids, once every shard is merged. */
void fw_write_shared_ids(const fw_splitter *splitter, int32_t *out);

void fw_free_splitter(fw_splitter *splitter);

#endif
