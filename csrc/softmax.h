/* The exact objective: every word is an output, and their scores are normalised together. */
#ifndef FW_SOFTMAX_H
#define FW_SOFTMAX_H

#include "tile.h"

/* Turns one group's scores into steps, rate * (is the answer - probability). Gives the loss of its
 * first `rows` inputs. Lane k belongs to input k % depth. */
FW_INLINE float normalise_scores(float *cells, int words, const int depth, int rows, int answer,
                                 float rate) {
    float *const end = cells + pitch_of(words, depth), *const right = cells + answer * depth;
    float tops[LANES], totals[LANES], loss = 0;
    for (float *p = cells + words * depth; p < end; p++)
        *p = -FLT_MAX;

    vec top = v_set(-FLT_MAX), total = v_set(0);
    for (float *p = cells; p < end; p += LANES)
        top = v_max(top, v_load(p));
    v_store(tops, top);
    for (int k = depth; k < LANES; k++)
        tops[k % depth] = FW_MAX(tops[k % depth], tops[k]);
    for (int k = depth; k < LANES; k++)
        tops[k] = tops[k - depth];
    for (int r = 0; r < rows; r++)
        loss += tops[r] - right[r];

    top = v_load(tops);
    for (float *p = cells; p < end; p += LANES) {
        const vec power = v_exp(v_max(v_sub(v_load(p), top), v_set(-30)), 7);
        total = v_add(total, power);
        v_store(p, power);
    }
    v_store(totals, total);
    for (int k = depth; k < LANES; k++)
        totals[k % depth] += totals[k];
    for (int k = depth; k < LANES; k++)
        totals[k] = totals[k - depth];

    for (int k = 1; rows < depth && k < LANES; k += 2)
        totals[k] = INFINITY; /* The row that fills up a pair takes no steps. */
    const vec scale = v_div(v_set(-rate), v_load(totals));
    for (float *p = cells; p < end; p += LANES)
        v_store(p, v_mul(v_load(p), scale));
    for (int r = 0; r < rows; r++) {
        right[r] += rate;
        loss += logf(totals[r]);
    }
    return loss;
}

/* Turns the cells' scores into steps, and gives the loss. Only for rows of floats. */
FW_INLINE double softmax_tile(const tile *t, int m, const int depth, int answer, float rate) {
    double loss = 0;
    for (int i = 0; i < m; i += depth)
        loss += normalise_scores(t->cells + i / depth * pitch_of(t->n, depth), t->n, depth,
                                 FW_MIN(m - i, depth), answer, rate);
    return loss;
}

#endif
