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

/* `query` has length 1. A row that holds NaN or infinity gets NaN. */
static void find_cosines(const float *matrix, int64_t rows, int64_t width, const float *query,
                         float *cosines) {
    const int tail = (int)(width % LANES);
    const int64_t whole = width - tail;
    for (int64_t first = 0; first < rows; first += LANES) {
        vec products[LANES], squares[LANES];
        for (int r = 0; r < LANES; r++) {
            const float *row = matrix + FW_MIN(first + r, rows - 1) * width;
            vec product = v_set(0), square = v_set(0);
            for (int64_t i = 0; i < whole; i += LANES) {
                const vec part = v_load(row + i);
                product = v_fma(part, v_load(query + i), product);
                square = v_fma(part, part, square);
            }
            if (tail) {
                const vec part = v_load_part(row + whole, tail);
                product = v_fma(part, v_load_part(query + whole, tail), product);
                square = v_fma(part, part, square);
            }
            products[r] = product;
            squares[r] = square;
        }
        float lengths[LANES], found[LANES];
        const vec length = v_sqrt(v_sums(squares));
        v_store(lengths, length);
        v_store(found, v_div(v_sums(products), length));
        for (int r = 0; r < FW_MIN(LANES, rows - first); r++)
            cosines[first + r] =
                lengths[r] > 1e-15f && lengths[r] < 1e15f
                    ? found[r]
                    : cosine_in_doubles(matrix + (first + r) * width, query, width);
    }
}

#endif
