/* fastText's character n-grams: cutting, hashing, and the mean of their rows. */
#ifndef FW_NGRAMS_H
#define FW_NGRAMS_H

#include <stdint.h>

typedef struct {
    int32_t min_n, max_n;
    uint32_t buckets;
} fw_cutting;

/* Counts the n-grams of a UTF-8 word, and writes their buckets unless `buckets` is NULL. */
int64_t fw_cut_ngrams(fw_cutting cutting, const uint8_t *word, int64_t length, int32_t *buckets);

/* Adds the listed rows of a matrix of floats to `sum`, and divides by `parts`. A negative row is
 * zero. The matrix may be unaligned, as it is in a mapped file. */
void fw_average_rows(const uint8_t *matrix, int64_t width, const int32_t *rows, int64_t count,
                     int64_t parts, float *sum);

#endif
