/* The exact objective: every word is an output, and their scores are normalised together. */
#ifndef FW_SOFTMAX_H
#define FW_SOFTMAX_H

#include "tile.h"

/* Turns the scores of m hidden rows into steps, rate * (is the answer - probability), and gives the
 * loss. m divides LANES, so lane k belongs to row k % m. Only for rows of floats. */
FW_INLINE float softmax_cells(float *cells, int words, int m, int answer, float rate) {
    float *const end = cells + (ptrdiff_t)words * m, *const right = cells + (ptrdiff_t)answer * m;
    float tops[LANES], totals[LANES], loss = 0;
    v_store(end, v_set(-FLT_MAX));

    vec top = v_set(-FLT_MAX), total = v_set(0);
    for (float *p = cells; p < end; p += LANES)
        top = v_max(top, v_load(p));
    v_store(tops, top);
    for (int k = m; k < LANES; k++)
        tops[k % m] = FW_MAX(tops[k % m], tops[k]);
    for (int k = m; k < LANES; k++)
        tops[k] = tops[k - m];
    for (int r = 0; r < m; r++)
        loss += tops[r] - right[r];

    top = v_load(tops);
    for (float *p = cells; p < end; p += LANES) {
        const vec power = v_exp(v_max(v_sub(v_load(p), top), v_set(-30)), 7);
        total = v_add(total, power);
        v_store(p, power);
    }
    v_store(totals, total);
    for (int k = m; k < LANES; k++)
        totals[k % m] += totals[k];
    for (int k = m; k < LANES; k++)
        totals[k] = totals[k - m];

    const vec scale = v_div(v_set(-rate), v_load(totals));
    for (float *p = cells; p < end; p += LANES)
        v_store(p, v_mul(v_load(p), scale));
    for (int r = 0; r < m; r++) {
        right[r] += rate;
        loss += logf(totals[r]);
    }
    return loss;
}

#endif
