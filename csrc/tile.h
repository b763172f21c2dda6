/* The SGD step of every mode: m input rows against n output rows, as a small matrix product.
 *
 * A cell's score is f = x . y. With s = +1 where the output is the right answer, -1 where it is
 * wrong and 0 where it is masked, the loss is log(1 + exp(-s f)) and the step is
 *     g = rate * s * sigmoid(-s f),    x += g y,    y += g x. */
#ifndef FW_TILE_H
#define FW_TILE_H

#include "simd.h"
#include "worker.h"

typedef struct {
    float *const *sources; /* the m inputs */
    float *const *targets; /* where their changes are added: the inputs themselves, or buffers */
    float *const *outputs; /* the n outputs; TILE_LOOKAHEAD more follow, to be prefetched */
    const float *signs;    /* s for each output; TILE_OUTPUTS entries are readable */
    float *cells;          /* m rows of TILE_OUTPUTS: scores, then steps */
    float *loss;           /* LANES running sums */
    float rate;
    int m, width;
} tile;

/* A mask of the first n columns starts at FIRST_COLUMNS + TILE_OUTPUTS - n. */
static const float FIRST_COLUMNS[TILE_OUTPUTS + FW_LINE] = {1, 1, 1, 1, 1, 1, 1, 1};

/* Turns scores into steps. The sigmoid is within 5e-5, and the loss within 2e-4. */
FW_INLINE vec logistic_steps(const tile *t, vec scores, vec signs) {
    const vec one = v_set(1);
    vec z = v_mul(scores, signs);
    vec miss = v_div(one, v_add(one, v_exp(v_max(v_min(z, v_set(16)), v_set(-16)), 4)));

    /* The loss is max(-z, 0) - log(1 - q), with q <= 1/2. */
    vec q = v_min(miss, v_sub(one, miss));
    vec series = v_fma(q, v_set(0.87701f), v_set(-0.01132f));
    series = v_fma(q, v_fma(q, series, v_set(0.56636f)), v_set(0.99618f));
    vec loss = v_sub(v_mul(q, series), v_min(v_set(0), z));
    v_store(t->loss, v_fma(loss, v_mul(signs, signs), v_load(t->loss)));
    return v_mul(miss, v_mul(signs, v_set(t->rate)));
}

FW_INLINE void add_products(vec *sums, float *const *x, float *const *y, const int rows,
                            const int n, ptrdiff_t d, int count) {
    vec first = v_get(x[0] + d, count), second = v_get(x[rows - 1] + d, count);
    FW_UNROLL
    for (int j = 0; j < n; j++) {
        vec output = v_get(y[j] + d, count);
        V_KEEP(output);
        sums[j] = v_fma(first, output, sums[j]);
        if (rows == 2)
            sums[TILE_OUTPUTS + j] = v_fma(second, output, sums[TILE_OUTPUTS + j]);
    }
}

/* Fills the cells of one or two inputs, from row i. */
FW_INLINE void score_rows(const tile *t, int i, const int rows, const int n, const int logistic) {
    vec sums[2 * TILE_OUTPUTS];
    FW_UNROLL
    for (int k = 0; k < 2 * TILE_OUTPUTS; k++)
        sums[k] = v_set(0);
    FOR_EACH_VECTOR(t->width, add_products(sums, t->sources + i, t->outputs, rows, n, d, count));

    FW_UNROLL
    for (int k = 0; k < rows * TILE_OUTPUTS; k += LANES) {
        const int column = k % TILE_OUTPUTS;
        if (column >= n)
            continue;
        vec cells = v_sums(sums + k);
        if (logistic) {
            const float *mask = FIRST_COLUMNS + TILE_OUTPUTS - n + column;
            vec used = rows == 2 ? v_load_columns(mask) : v_load(mask);
            cells = logistic_steps(t, cells, v_mul(v_load_columns(t->signs + column), used));
        }
        v_store(t->cells + i * TILE_OUTPUTS + k, cells);
    }
}

FW_INLINE void score_tile(const tile *t, const int n, const int logistic) {
    int i = 0;
    if (2 * n + 3 <= REGISTERS)
        for (; i + 2 <= t->m; i += 2)
            score_rows(t, i, 2, n, logistic);
    for (; i < t->m; i++)
        score_rows(t, i, 1, n, logistic);
}

/* Updates one vector's worth of every row. Changes are added to what is in memory, so that a row
 * which stands in the tile twice gets both. */
FW_INLINE void update_columns(const tile *t, const int n, ptrdiff_t d, int count) {
    vec outputs[TILE_OUTPUTS], changes[TILE_OUTPUTS];
    FW_UNROLL
    for (int j = 0; j < n; j++) {
        /* Spread over the step, the prefetches never fill the queue of misses. */
        if (d % FW_LINE == 0)
            fw_prefetch(t->outputs[TILE_LOOKAHEAD + j] + d);
        outputs[j] = v_get(t->outputs[j] + d, count);
        changes[j] = v_set(0);
    }
    const float *steps = t->cells;
    for (int i = 0; i < t->m; i++, steps += TILE_OUTPUTS) {
        vec input = v_get(t->sources[i] + d, count), target = v_get(t->targets[i] + d, count);
        FW_UNROLL
        for (int j = 0; j < n; j++) {
            vec step = v_set(steps[j]);
            target = v_fma(step, outputs[j], target);
            changes[j] = v_fma(step, input, changes[j]);
        }
        v_put(t->targets[i] + d, target, count);
    }
    FW_UNROLL
    for (int j = 0; j < n; j++)
        v_put(t->outputs[j] + d, v_add(v_get(t->outputs[j] + d, count), changes[j]), count);
}

enum { TILE_SCORES = 1, TILE_LOGISTIC = 2, TILE_UPDATE = 4, TILE_WHOLE_STEP = 7 };

FW_INLINE void run_fixed_tile(const tile *t, const int n, const int parts) {
    if (parts & TILE_SCORES)
        score_tile(t, n, parts & TILE_LOGISTIC);
    if (parts & TILE_UPDATE)
        FOR_EACH_VECTOR(t->width, update_columns(t, n, d, count));
}

/* With n a constant, the compiler keeps the tile's sums in registers. */
FW_INLINE void run_tile(const tile *t, int n, const int parts) {
    switch (n) {
        // clang-format off
    case 1: run_fixed_tile(t, 1, parts); break;
    case 2: run_fixed_tile(t, 2, parts); break;
    case 3: run_fixed_tile(t, 3, parts); break;
    case 4: run_fixed_tile(t, 4, parts); break;
    case 5: run_fixed_tile(t, 5, parts); break;
    case 6: run_fixed_tile(t, 6, parts); break;
    case 7: run_fixed_tile(t, 7, parts); break;
    default: run_fixed_tile(t, 8, parts);
        // clang-format on
    }
}

/* One step against any number of outputs, in blocks of nearly equal size. */
FW_INLINE void step_in_blocks(tile t, int outputs) {
    for (int blocks = (outputs + TILE_OUTPUTS - 1) / TILE_OUTPUTS; blocks > 0; blocks--) {
        int n = blocks == 1 ? outputs : blocks == 2 ? outputs / 2 : TILE_OUTPUTS;
        run_tile(&t, n, TILE_WHOLE_STEP);
        t.outputs += n;
        t.signs += n;
        outputs -= n;
    }
}

#endif
