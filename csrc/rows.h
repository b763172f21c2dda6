/* Loops over a row of any width, in shapes that the compiler knows, and its prefetching. */
#ifndef FW_ROWS_H
#define FW_ROWS_H

#include "simd.h"

/* Runs the statement for each vector of a row, with its offset in `d` and its floats in `count`.
 * The tail comes first. */
#define FOR_EACH_VECTOR(width, ...)                                                                \
    do {                                                                                           \
        const int tail = (int)((width) & (LANES - 1));                                             \
        const ptrdiff_t whole = (width) - tail;                                                    \
        ptrdiff_t d = whole;                                                                       \
        if (tail == HALF) {                                                                        \
            const int count = HALF;                                                                \
            __VA_ARGS__;                                                                           \
        } else if (tail) {                                                                         \
            const int count = tail;                                                                \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        d = 0;                                                                                     \
        for (const int count = LANES; d < whole; d += count) {                                     \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

/* Runs the statement with `name` a constant equal to `value`, which is from 1 to `most` <= 8. */
#define WITH_CONSTANT(name, value, most, ...)                                                      \
    switch (value) {                                                                               \
        CONSTANT_CASE(name, 1, most, __VA_ARGS__)                                                  \
        CONSTANT_CASE(name, 2, most, __VA_ARGS__)                                                  \
        CONSTANT_CASE(name, 3, most, __VA_ARGS__)                                                  \
        CONSTANT_CASE(name, 4, most, __VA_ARGS__)                                                  \
        CONSTANT_CASE(name, 5, most, __VA_ARGS__)                                                  \
        CONSTANT_CASE(name, 6, most, __VA_ARGS__)                                                  \
        CONSTANT_CASE(name, 7, most, __VA_ARGS__)                                                  \
        CONSTANT_CASE(name, 8, most, __VA_ARGS__)                                                  \
    }
#define CONSTANT_CASE(name, number, most, ...)                                                     \
    case number:                                                                                   \
        if (number <= (most)) {                                                                    \
            const int name = number;                                                               \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        break;

/* Like FOR_EACH_VECTOR, but for strips of a constant number of `vectors`, `most` at a time. The
 * last vector of a strip has `last` floats. */
#define FOR_EACH_STRIP(width, most, ...)                                                           \
    do {                                                                                           \
        const int tail = (int)((width) & (LANES - 1));                                             \
        ptrdiff_t d = 0;                                                                           \
        for (const int vectors = (most), last = LANES; d + vectors * LANES <= (width);             \
             d += vectors * LANES) {                                                               \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        const int left = (int)((size_t)((width) - d) / LANES);                                     \
        if (tail == HALF) {                                                                        \
            const int last = HALF;                                                                 \
            WITH_CONSTANT(vectors, left + 1, most, __VA_ARGS__)                                    \
            break;                                                                                 \
        }                                                                                          \
        {                                                                                          \
            const int last = LANES;                                                                \
            WITH_CONSTANT(vectors, left, (most) - 1, __VA_ARGS__)                                  \
        }                                                                                          \
        if (tail) {                                                                                \
            const int vectors = 1, last = tail;                                                    \
            d = (width) - tail;                                                                    \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

/* Runs the statement for each vector `v` of a strip, with its floats in `count`. */
#define FOR_STRIP_VECTORS(...)                                                                     \
    FW_UNROLL                                                                                      \
    for (int v = 0; v < vectors; v++) {                                                            \
        const int count = v == vectors - 1 ? last : LANES;                                         \
        __VA_ARGS__;                                                                               \
    }

/* row + d, hidden from GCC, which would else keep d + k in a register for each vector k. */
FW_INLINE float *strip_at(float *row, ptrdiff_t d) {
    row += d;
#ifdef __GNUC__
    __asm__("" : "+r"(row));
#endif
    return row;
}

FW_INLINE void prefetch_row(const float *row, int width) {
    for (int d = 0; d < width; d += FW_LINE)
        fw_prefetch_far(row + d);
    fw_prefetch_far(row + width - 1);
}

/* Takes the row from any core that has it, which the first write would else wait for. */
FW_INLINE void claim_row(const float *row, int width) {
    for (int d = 0; d < width; d += FW_LINE)
        fw_prefetch_to_write(row + d);
    fw_prefetch_to_write(row + width - 1);
}

#endif
