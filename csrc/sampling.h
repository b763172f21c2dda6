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

/* Uniform on 0..bound-1, from the high half of `bits`. */
FW_INLINE uint32_t fw_below(uint64_t bits, uint32_t bound) {
    return (uint32_t)(((bits >> 32) * bound) >> 32);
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

/* Draw number `counter`. In a run too long for the caches, FW_NEAR_DRAWS draws take rows that lie
 * side by side from a random start, as finding a page of memory costs more than fetching a row. */
FW_INLINE uint32_t fw_draw(fw_noise noise, uint64_t seed, uint64_t counter) {
    const uint64_t bits = fw_random(seed, counter), place = (bits >> 32) * noise.runs;
    const uint32_t slot = (uint32_t)(place >> 32), other = noise.table[slot].other;
    const uint32_t is_own = 0u - ((uint32_t)place < noise.table[slot].own_share);
    const uint32_t *run = noise.run_starts + ((slot & is_own) | (other & ~is_own));
    const uint32_t length = run[1] - run[0], is_long = 0u - (length >= FW_LONG_RUN);
    const uint32_t shared = fw_random32(seed, (uint32_t)(counter / FW_NEAR_DRAWS));
    const uint64_t start = (shared & is_long) | ((uint32_t)bits & ~is_long);
    const uint32_t at = fw_below(start << 32, length) + (counter % FW_NEAR_DRAWS & is_long);
    return run[0] + (at < length ? at : at - length);
}

/* `weights` has a positive sum. */
void fw_build_alias(const double *weights, uint32_t size, fw_alias *table);

#endif
