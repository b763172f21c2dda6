/* The exact objective: every word is an output, and their scores are normalised together. */
#ifndef FW_SOFTMAX_H
#define FW_SOFTMAX_H

#include "tile.h"

/* Turns one input's scores into steps, rate * (is the answer - probability). Gives its loss. */
static float normalise_scores(float *cells, int block_stride, int words, int answer, float rate) {
    const int blocks = (words + TILE_COLUMNS - 1) / TILE_COLUMNS;
    const int part = FW_MIN((int)LANES, (int)TILE_COLUMNS);
    float *right = cells + answer / TILE_COLUMNS * block_stride + answer % TILE_COLUMNS;
    for (int word = words; word < blocks * TILE_COLUMNS; word++)
        cells[(blocks - 1) * block_stride + word % TILE_COLUMNS] = -FLT_MAX;

#define FOR_EACH_PART(p)                                                                           \
    for (int block = 0; block < blocks; block++)                                                   \
        for (float *p = cells + block * block_stride, *end = p + TILE_COLUMNS; p < end; p += part)

    float lanes[LANES], top = -FLT_MAX, total = 0;
    vec tops = v_set(top), totals = v_set(0);
    FOR_EACH_PART(p) { tops = v_max(tops, v_load_columns(p)); }
    v_store(lanes, tops);
    for (int i = 0; i < part; i++)
        top = FW_MAX(top, lanes[i]);
    const float margin = top - *right;

    FOR_EACH_PART(p) {
        vec power = v_exp(v_max(v_sub(v_load_columns(p), v_set(top)), v_set(-30)), 7);
        totals = v_add(totals, power);
        v_put(p, power, part);
    }
    v_store(lanes, totals);
    for (int i = 0; i < part; i++)
        total += lanes[i];

    FOR_EACH_PART(p) { v_put(p, v_mul(v_load_columns(p), v_set(-rate / total)), part); }
    *right += rate;
    return margin + logf(total);
}

/* Turns the cells' scores into steps, and gives the loss. */
FW_NOINLINE double softmax_tile(tile t, int answer) {
    double loss = 0;
    const int block_stride = (int)(cell_block(&t, TILE_COLUMNS) - t.cells);
    for (int i = 0; i < t.m; i++)
        loss += normalise_scores(t.cells + i * TILE_COLUMNS, block_stride, t.n, answer, t.rate);
    return loss;
}

#endif
