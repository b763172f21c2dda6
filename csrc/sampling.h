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

/* Uniform on 0..bound-1, from the high half of `bits`. */
FW_INLINE uint32_t fw_below(uint64_t bits, uint32_t bound) {
    return (uint32_t)(((bits >> 32) * bound) >> 32);
}

typedef struct {
    uint32_t own_share; /* of 2^32 */
    uint32_t other;
} fw_alias;

FW_INLINE uint32_t fw_draw(const fw_alias *table, uint32_t size, uint64_t bits) {
    uint32_t slot = fw_below(bits, size);
    uint32_t is_own = 0u - ((uint32_t)bits < table[slot].own_share);
    return (slot & is_own) | (table[slot].other & ~is_own);
}

/* `weights` has a positive sum. */
void fw_build_alias(const double *weights, uint32_t size, fw_alias *table);

#endif
