/* Loops over a row of any length, in shapes that the compiler knows, and its prefetching. */
#ifndef FW_ROWS_H
#define FW_ROWS_H

#ifdef FW_SHORT_ROWS
#include "short_rows.h"
#else
#include "float_rows.h"
#endif

/* Runs the statement for each unit of a row, with its offset in `d` and its bytes in `count`. */
#define FOR_EACH_UNIT(bytes, ...) FOR_EACH_STRIP(bytes, 1, FOR_STRIP_UNITS(__VA_ARGS__))

/* Runs the statement with `name` a constant equal to `value`, if that is from 1 to `most` <= 8. */
#define WITH_CONSTANT(name, value, most, ...)                                                      \
    switch (value) {                                                                               \
        FOUR_CASES(name, 0, most, __VA_ARGS__)                                                     \
        FOUR_CASES(name, 4, most, __VA_ARGS__)                                                     \
    }
#define FOUR_CASES(name, base, most, ...)                                                          \
    CONSTANT_CASE(name, base + 1, most, __VA_ARGS__)                                               \
    CONSTANT_CASE(name, base + 2, most, __VA_ARGS__)                                               \
    CONSTANT_CASE(name, base + 3, most, __VA_ARGS__)                                               \
    CONSTANT_CASE(name, base + 4, most, __VA_ARGS__)
#define CONSTANT_CASE(name, number, most, ...)                                                     \
    case number:                                                                                   \
        if (number <= (most)) {                                                                    \
            const int name = number;                                                               \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        break;

/* Runs the statement for each strip of a row: a constant number of `units` from offset `d`, `most`
 * at a time. The last unit of a strip has `last` bytes. */
#define FOR_EACH_STRIP(bytes, most, ...)                                                           \
    do {                                                                                           \
        const int tail = tail_of(bytes);                                                           \
        ptrdiff_t d = 0;                                                                           \
        for (const int units = (most), last = UNIT_BYTES; d + units * UNIT_BYTES <= (bytes);       \
             d += units * UNIT_BYTES) {                                                            \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        const int left = (int)((size_t)((bytes) - d) / UNIT_BYTES);                                \
        {                                                                                          \
            const int last = UNIT_BYTES;                                                           \
            WITH_CONSTANT(units, left, (most) - 1, __VA_ARGS__)                                    \
        }                                                                                          \
        if (tail) {                                                                                \
            const int units = 1, last = tail;                                                      \
            d = (bytes) - tail;                                                                    \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

/* Runs the statement for each unit `u` of a strip, with its bytes in `count`. */
#define FOR_STRIP_UNITS(...)                                                                       \
    FW_UNROLL                                                                                      \
    for (int u = 0; u < units; u++) {                                                              \
        const int count = u == units - 1 ? last : UNIT_BYTES;                                      \
        __VA_ARGS__;                                                                               \
    }

enum { LONGEST_STRIP = 8 };

/* row + d, hidden from GCC, which would else keep d + k in a register for each unit k. */
FW_INLINE char *strip_at(char *row, ptrdiff_t d) {
    row += d;
    fw_conceal(row);
    return row;
}

FW_INLINE void prefetch_row(const char *row, int bytes) {
    for (int d = 0; d < bytes; d += FW_LINE_BYTES)
        fw_prefetch_to_write(row + d);
}

#endif
