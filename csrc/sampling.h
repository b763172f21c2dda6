/* Random numbers, and draws from a weighted distribution by Walker's alias method. */
#ifndef FW_SAMPLING_H
#define FW_SAMPLING_H

#include "compiler.h"

/* SplitMix64 as a function of a counter: any thread can find any draw, and loops vectorise. */
FW_INLINE uint64_t fw_random(uint64_t seed, uint64_t counter) {
    uint64_t z = seed + counter * 0x9E3779B97F4A7C15u;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9u;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBu;
    return z ^ (z >> 31);
}

/* The same idea in 32 bits, which are several times cheaper in vectors. */
FW_INLINE uint32_t fw_random32(uint64_t seed, uint32_t counter) {
    uint32_t z = (uint32_t)seed + counter * 0x9E3779B9u;
    z = (z ^ (z >> 16)) * 0x85EBCA6Bu + (uint32_t)(seed >> 32);
    z = (z ^ (z >> 13)) * 0xC2B2AE35u;
    return z ^ (z >> 16);
}

/* Uniform on 0..bound-1, from 32 random bits. */
FW_INLINE uint32_t fw_below(uint32_t bits, uint32_t bound) {
    return (uint32_t)((uint64_t)bits * bound >> 32);
}

typedef struct {
    uint32_t own_share; /* of 2^32 */
    uint32_t other;
} fw_alias;

/* Words come in runs of equal weight, so a draw picks a run and then a word in it. A few thousand
 * runs cover millions of words, and their table stays in the cache. */
typedef struct {
    const fw_alias *table;
    const uint32_t *run_starts; /* runs + 1 */
    uint32_t runs;
} fw_noise;

enum { FW_LONG_RUN = 1 << 14, FW_NEAR_DRAWS = 256 };

/* `count` draws, from number `first` on. In a run too long for the caches, FW_NEAR_DRAWS draws take
 * rows that lie side by side from a random start, as finding a page of memory costs more than
 * fetching a row. All the loops but the one of lookups vectorise. */
FW_INLINE void fw_draw(fw_noise noise, uint64_t seed, uint64_t first, int count, uint32_t *rows) {
    uint32_t lengths[FW_NEAR_DRAWS];
    for (int size; count; count -= size, first += (uint64_t)size, rows += size) {
        const uint64_t run_seed = fw_random(seed, first / FW_NEAR_DRAWS);
        const uint64_t row_seed = fw_random(run_seed, 1);
        const uint32_t done = first % FW_NEAR_DRAWS, shared = (uint32_t)fw_random(run_seed, 2);
        size = FW_MIN(count, FW_NEAR_DRAWS - (int)done);
        for (int i = 0; i < size; i++)
            rows[i] = fw_random32(run_seed, done + (uint32_t)i);
        for (int i = 0; i < size; i++) {
            const uint64_t place = (uint64_t)rows[i] * noise.runs;
            const uint32_t slot = (uint32_t)(place >> 32), other = noise.table[slot].other;
            const uint32_t is_own = 0u - ((uint32_t)place < noise.table[slot].own_share);
            const uint32_t *run = noise.run_starts + ((slot & is_own) | (other & ~is_own));
            const uint32_t start = run[0], end = run[1];
            rows[i] = start, lengths[i] = end - start;
        }
        for (int i = 0; i < size; i++) {
            const uint32_t number = done + (uint32_t)i, length = lengths[i];
            const uint32_t is_long = 0u - (length >= FW_LONG_RUN);
            const uint32_t bits = (shared & is_long) | (fw_random32(row_seed, number) & ~is_long);
            const uint32_t at = fw_below(bits, length) + (number & is_long);
            rows[i] += at < length ? at : at - length;
        }
    }
}

/* `weights` has a positive sum. */
void fw_build_alias(const double *weights, uint32_t size, fw_alias *table);

#endif
