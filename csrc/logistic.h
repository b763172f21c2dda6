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
    vec signed_odds = v_mul(odds, signs), whole = v_fma(signed_odds, signs, v_set(1));
    vec product = v_mul(loss->mantissa, whole);
    loss->mantissa = v_mantissa(product);
    loss->exponent = v_add(loss->exponent, v_exponent(product));
    return v_div(v_mul(signed_odds, v_set(rate)), whole);
}

/* Turns the worker's first `count` cells from scores into steps. */
FW_INLINE void logistic_cells(fw_worker *worker, ptrdiff_t count, const int pack, float scale,
                              float rate, loss_product *loss) {
    float *cells = worker->cells, *signs = cells + BATCH_CELLS;
    v_store(cells + count, v_set(0));
    v_store(signs + count, v_set(0));
    for (ptrdiff_t k = 0; k < count; k += LANES) {
        const vec steps = logistic_steps(v_load(cells + k), v_load(signs + k), scale, rate, loss);
        v_store(cells + k, as_steps(steps, worker, pack));
    }
}

#endif
