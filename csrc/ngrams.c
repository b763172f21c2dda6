#include "ngrams.h"

#include <string.h>

#include "compiler.h"

enum { ROWS_AHEAD = 4 };

/* Of the word between "<" and ">". */
static uint8_t byte_at(const uint8_t *word, int64_t length, int64_t place) {
    return place == 0 ? '<' : place > length ? '>' : word[place - 1];
}

static int continues_character(uint8_t byte) { return (byte & 0xC0) == 0x80; }

/* FNV-1a, but fastText extends the byte's sign. */
static uint32_t hash_step(uint32_t hash, uint8_t byte) {
    return (hash ^ (byte < 0x80 ? byte : 0xFFFFFF00u | byte)) * 16777619u;
}

int64_t fw_cut_ngrams(fw_cutting cutting, const uint8_t *word, int64_t length, int32_t *buckets) {
    if (length == 4 && !memcmp(word, "</s>", 4)) /* fastText's end of a line */
        return 0;
    const int64_t end = length + 2;
    int64_t count = 0;
    for (int64_t start = 0; start < end; start++) {
        if (continues_character(byte_at(word, length, start)))
            continue;
        uint32_t hash = 2166136261u;
        int64_t place = start;
        for (int32_t n = 1; n <= cutting.max_n && place < end; n++) {
            do
                hash = hash_step(hash, byte_at(word, length, place++));
            while (place < end && continues_character(byte_at(word, length, place)));
            const int is_lone_mark = n == 1 && (start == 0 || place == end);
            if (n < cutting.min_n || is_lone_mark)
                continue;
            if (buckets)
                buckets[count] = (int32_t)(hash % cutting.buckets);
            count++;
        }
    }
    return count;
}

void fw_average_rows(const uint8_t *matrix, int64_t width, const int32_t *rows, int64_t count,
                     int64_t parts, float *sum) {
    const int64_t stride = width * (int64_t)sizeof(float);
    for (int64_t k = -ROWS_AHEAD; k < count; k++) {
        if (k + ROWS_AHEAD < count && rows[k + ROWS_AHEAD] >= 0)
            for (int64_t d = 0; d < width; d += FW_LINE)
                fw_prefetch(matrix + rows[k + ROWS_AHEAD] * stride + d * sizeof(float));
        if (k < 0 || rows[k] < 0)
            continue;
        const uint8_t *row = matrix + rows[k] * stride;
        for (int64_t d = 0; d < width; d++) {
            float value;
            memcpy(&value, row + d * sizeof value, sizeof value);
            sum[d] += value;
        }
    }
    for (int64_t d = 0; d < width; d++)
        sum[d] /= (float)FW_MAX(parts, 1);
}
