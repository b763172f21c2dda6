/* The cosine of a query with each row. A row's length is measured as the row goes by, which costs
 * little beside reading it, and leaves nothing to go stale when the user edits the matrix. */
#ifndef FW_COSINES_H
#define FW_COSINES_H

#include "simd.h"

/* For a row whose squares underflow or overflow a float. A zero row has the cosine 0. */
static float cosine_in_doubles(const float *row, const float *query, int64_t width) {
    double product = 0, squares = 0;
    for (int64_t i = 0; i < width; i++) {
        product += (double)row[i] * query[i];
        squares += (double)row[i] * row[i];
    }
    return squares == 0 ? 0 : (float)(product / sqrt(squares));
}

enum { ROWS_TOGETHER = 4 };

/* Adds `count` floats of each row, from column `at`, to that row's two sums. */
FW_INLINE void add_columns(const float *const *rows, const float *query, int64_t at, int count,
                           vec *products, vec *squares) {
    const vec asked = v_get(query + at, count);
    FW_UNROLL
    for (int r = 0; r < ROWS_TOGETHER; r++) {
        vec part = v_get(rows[r] + at, count);
        V_KEEP(part);
        products[r] = v_fma(part, asked, products[r]);
        squares[r] = v_fma(part, part, squares[r]);
    }
}

/* `query` has length 1. A row that holds NaN or infinity gets NaN. */
static void find_cosines(const float *matrix, int64_t rows, int64_t width, const float *query,
                         float *cosines) {
    const int tail = (int)(width % LANES);
    for (int64_t first = 0; first < rows; first += LANES) {
        vec products[LANES], squares[LANES];
        FW_UNROLL
        for (int group = 0; group < LANES; group += ROWS_TOGETHER) {
            const float *starts[ROWS_TOGETHER];
            FW_UNROLL
            for (int r = 0; r < ROWS_TOGETHER; r++) {
                starts[r] = matrix + FW_MIN(first + group + r, rows - 1) * width;
                products[group + r] = squares[group + r] = v_set(0);
            }
            const float *coming = matrix + FW_MIN(first + group + ROWS_TOGETHER, rows) * width;
            for (int64_t at = 0; at < width - tail; at += LANES) {
                FW_UNROLL
                for (int ahead = 0; ahead < ROWS_TOGETHER * LANES; ahead += FW_LINE)
                    fw_prefetch(coming + at * ROWS_TOGETHER + ahead);
                add_columns(starts, query, at, LANES, products + group, squares + group);
            }
            if (tail)
                add_columns(starts, query, width - tail, tail, products + group, squares + group);
        }
        float lengths[LANES], found[LANES];
        const vec length = v_sqrt(v_sums(squares));
        v_store(lengths, length);
        v_store(found, v_div(v_sums(products), length));
        const int64_t count = FW_MIN(LANES, rows - first);
        int is_safe = count == LANES;
        for (int r = 0; r < LANES; r++)
            is_safe &= (lengths[r] > 1e-15f) & (lengths[r] < 1e15f);
        if (is_safe)
            memcpy(cosines + first, found, sizeof found);
        else
            for (int r = 0; r < count; r++)
                cosines[first + r] =
                    lengths[r] > 1e-15f && lengths[r] < 1e15f
                        ? found[r]
                        : cosine_in_doubles(matrix + (first + r) * width, query, width);
    }
}

#endif
