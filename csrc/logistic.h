/* The loss of negative sampling and of the tree: scores become steps, cell by cell. */
#ifndef FW_LOGISTIC_H
#define FW_LOGISTIC_H

#include "tile.h"

/* The loss, kept as the product of all 1 + exp(-s f), which needs no logarithm for each cell. */
typedef struct {
    vec mantissa, exponent;
} loss_product;

FW_INLINE double loss_of(loss_product product) {
    float mantissas[LANES];
    double whole = 1;
    v_store(mantissas, product.mantissa);
    for (int i = 0; i < LANES; i++)
        whole *= mantissas[i];
    return log(whole) + log(2.0) * v_sum(product.exponent);
}

/* The sigmoid is within 5e-5. */
FW_INLINE vec logistic_steps(vec scores, vec signs, float scale, float rate, loss_product *loss) {
    vec wrongness = v_mul(scores, v_mul(signs, v_set(-scale)));
    vec odds = v_exp(v_max(v_min(wrongness, v_set(16)), v_set(-16)), 4);
    vec whole = v_fma(odds, v_mul(signs, signs), v_set(1));
    vec product = v_mul(loss->mantissa, whole);
    loss->mantissa = v_mantissa(product);
    loss->exponent = v_add(loss->exponent, v_exponent(product));
    return v_div(v_mul(odds, v_mul(signs, v_set(rate))), whole);
}

/* Turns the scores of m hidden rows into steps. `signs` has s for each cell of a group. */
FW_INLINE void logistic_tile(float *cells, const float *signs, int m, int n, const int depth,
                             float scale, float rate, rounding by, loss_product *loss) {
    static const float ones[2 * FW_LINE] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    static const float evens[FW_LINE] = {1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0};
    const ptrdiff_t pitch = pitch_of(n, depth);
    for (int k = 0; k < n * depth; k += LANES) {
        const vec inside = v_load(ones + FW_LINE - FW_MIN(n * depth - k, LANES));
        const vec used = v_mul(v_load(signs + k), inside);
        ptrdiff_t at = k;
        for (int left = m; left >= depth; left -= depth, at += pitch)
            put_steps(cells, at, logistic_steps(v_load(cells + at), used, scale, rate, loss), depth,
                      by);
        if (m % depth) {
            const vec half = v_mul(used, v_load(evens));
            put_steps(cells, at, logistic_steps(v_load(cells + at), half, scale, rate, loss), depth,
                      by);
        }
    }
}

#endif
