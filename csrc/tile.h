/* The SGD step of every mode: m input rows against n output rows, as a small matrix product.
 *
 * A cell's score is f = x . y. With s = +1 where the output is the right answer, -1 where it is
 * wrong and 0 where it is masked, the loss is log(1 + exp(-s f)) and the step is
 *     g = rate * s * sigmoid(-s f),    x += g y,    y += g x.
 * `score_tile` finds every f, `logistic_tile` every g, and `update_tile` applies them. Their loops
 * are compiled once for each shape, so that their sums stay in registers. */
#ifndef FW_TILE_H
#define FW_TILE_H

#include "simd.h"
#include "worker.h"

typedef struct {
    float *const *inputs;  /* m */
    float *const *outputs; /* n; TILE_LOOKAHEAD more follow, to be prefetched */
    const float *signs;    /* s for each output; TILE_COLUMNS more are readable */
    float *cells;          /* for each block of TILE_COLUMNS outputs, m rows of steps */
    float *const *targets; /* where the inputs' changes go: one row each, or all rows if m is 1 */
    const float *factors;  /* NULL, or a factor on each target's change */
    int m, n, target_count, width;
    float rate;
} tile;

/* The cells of the block of outputs from j. Rows go in pairs, so that a vector never spans blocks.
 */
FW_INLINE float *cell_block(const tile *t, int j) { return t->cells + j * (t->m + (t->m & 1)); }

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

/* Turns scores into steps. The sigmoid is within 5e-5. */
FW_INLINE void logistic_steps(float *cells, vec signs, float rate, loss_product *loss) {
    vec clamped = v_max(v_min(v_load(cells), v_set(16)), v_set(-16));
    vec odds = v_exp(v_mul(clamped, v_sub(v_set(0), signs)), 4);
    vec whole = v_fma(odds, v_mul(signs, signs), v_set(1));
    vec product = v_mul(loss->mantissa, whole);
    loss->mantissa = v_mantissa(product);
    loss->exponent = v_add(loss->exponent, v_exponent(product));
    v_store(cells, v_div(v_mul(odds, v_mul(signs, v_set(rate))), whole));
}

FW_INLINE void add_products(vec *sums, float *const *x, float *const *y, const int rows,
                            const int columns, ptrdiff_t d, int count) {
    vec first = v_get(x[0] + d, count), second = v_get(x[rows - 1] + d, count);
    FW_UNROLL
    for (int j = 0; j < columns; j++) {
        vec output = v_get(y[j] + d, count);
        if (rows == 2) {
            V_KEEP(output);
            sums[TILE_COLUMNS + j] = v_fma(second, output, sums[TILE_COLUMNS + j]);
        }
        sums[j] = v_fma(first, output, sums[j]);
    }
}

/* Fills the cells of one or two inputs from i, against the block of outputs from j. */
FW_INLINE void score_cells(const tile *t, int i, const int rows, int j, const int columns) {
    vec sums[2 * TILE_COLUMNS];
    FW_UNROLL
    for (int k = 0; k < 2 * TILE_COLUMNS; k++)
        sums[k] = v_set(0);
    FOR_EACH_VECTOR(t->width,
                    add_products(sums, t->inputs + i, t->outputs + j, rows, columns, d, count));

    FW_UNROLL
    for (int k = 0; k < rows * TILE_COLUMNS; k += LANES) {
        const int column = k % TILE_COLUMNS;
        if (column >= columns)
            continue;
        v_store(cell_block(t, j) + i * TILE_COLUMNS + k, v_sums(sums + k));
    }
}

FW_INLINE void score_block(const tile *t, int j, const int columns) {
    int i = 0;
    if (2 * columns + 3 <= REGISTERS)
        for (; i + 2 <= t->m; i += 2)
            score_cells(t, i, 2, j, columns);
    for (; i < t->m; i++)
        score_cells(t, i, 1, j, columns);
}

FW_INLINE void score_tile(const tile *t) {
    for (int j = 0; j < t->n; j += TILE_COLUMNS)
        WITH_CONSTANT(columns, FW_MIN(t->n - j, TILE_COLUMNS), TILE_COLUMNS,
                      score_block(t, j, columns));
}

/* A mask of the first n columns starts at FIRST_COLUMNS + TILE_COLUMNS - n. */
static const float FIRST_COLUMNS[TILE_COLUMNS + FW_LINE] = {1, 1, 1, 1, 1, 1, 1, 1};

/* Turns the cells' scores into steps. A pass of its own lets the long chains of latency overlap. */
FW_INLINE void logistic_tile(const tile *t, loss_product *loss) {
    const int stride = FW_MAX((int)LANES, (int)TILE_COLUMNS);
    for (int j = 0; j < t->n; j += TILE_COLUMNS) {
        const float *mask = FIRST_COLUMNS + FW_MAX(0, TILE_COLUMNS - (t->n - j));
        float *block = cell_block(t, j), *end = block + t->m * TILE_COLUMNS;
        FW_UNROLL
        for (int column = 0; column < TILE_COLUMNS; column += LANES) {
            const vec signs = v_load_columns(t->signs + j + column);
            const vec used = v_mul(signs, v_load_columns(mask + column));
            float *cells = block + column;
            for (; cells + LANES <= end; cells += stride)
                logistic_steps(cells, used, t->rate, loss);
            if (stride > TILE_COLUMNS && cells < end)
                logistic_steps(cells, v_mul(signs, v_load(mask)), t->rate, loss);
        }
    }
}

/* The registers hold this many vectors of inputs beside their changes. Few rows in long strips
 * update fastest, because each output's additions form one chain. */
enum { HELD_VECTORS = REGISTERS * 3 / 8, HELD_INPUTS = REGISTERS / 8, LONGEST_STRIP = 8 };

FW_INLINE void add_strip(float *row, const vec *changes, const float *factor, const int vectors,
                         int count) {
    const vec scale = v_set(factor ? *factor : 1);
    FW_UNROLL
    for (int v = 0; v < vectors; v++) {
        vec before = v_get(row + v * LANES, count);
        v_put(row + v * LANES,
              factor ? v_fma(changes[v], scale, before) : v_add(before, changes[v]), count);
    }
}

/* Holds a strip of `rows` inputs from i in registers, and streams the outputs past it. Changes are
 * added to what is in memory, so that a row which stands in the tile twice gets both. */
FW_INLINE void update_strip(const tile *t, int i, const int rows, ptrdiff_t d, const int vectors,
                            int count) {
    vec inputs[HELD_VECTORS], changes[HELD_VECTORS], steps[HELD_INPUTS];
    FW_UNROLL
    for (int k = 0; k < rows * vectors; k++) {
        inputs[k] = v_get(strip_at(t->inputs[i + k / vectors], d) + k % vectors * LANES, count);
        changes[k] = v_set(0);
    }
    for (int j = 0; j < t->n; j++) {
        const float *cells = cell_block(t, j & -TILE_COLUMNS) + (j & (TILE_COLUMNS - 1));
        float *output = strip_at(t->outputs[j], d);
        /* Spread over the step, the prefetches never fill the queue of misses. */
        if (i == 0) {
            const float *coming = strip_at(t->outputs[j + TILE_LOOKAHEAD], d);
            FW_UNROLL
            for (int k = 0; k < vectors * LANES; k += FW_LINE)
                fw_prefetch_far(coming + k);
        }
        FW_UNROLL
        for (int r = 0; r < rows; r++)
            steps[r] = v_set(cells[(i + r) * TILE_COLUMNS]);
        FW_UNROLL
        for (int v = 0; v < vectors; v++) {
            vec before = v_get(output + v * LANES, count);
            V_KEEP(before);
            vec after = before;
            FW_UNROLL
            for (int r = 0; r < rows; r++) {
                changes[r * vectors + v] = v_fma(steps[r], before, changes[r * vectors + v]);
                after = v_fma(steps[r], inputs[r * vectors + v], after);
            }
            v_put(output + v * LANES, after, count);
        }
    }
    const int fan = rows == 1 && t->m == 1 ? t->target_count : 1;
    for (int first = i; first < i + fan; first++) {
        FW_UNROLL
        for (int r = 0; r < rows; r++) {
            float *target = strip_at(t->targets[first + r], d);
            if (t->factors)
                add_strip(target, changes + r * vectors, &t->factors[first + r], vectors, count);
            else
                add_strip(target, changes + r * vectors, NULL, vectors, count);
        }
    }
}

FW_INLINE void update_inputs(const tile *t, int i, const int rows) {
    FOR_EACH_STRIP(t->width, FW_MIN(LONGEST_STRIP, HELD_VECTORS / rows),
                   update_strip(t, i, rows, d, vectors, count));
}

FW_INLINE void update_tile(const tile *t) {
    for (int i = 0, size; i < t->m; i += size) {
        const int left = t->m - i;
        size = left <= HELD_INPUTS ? left : FW_MIN((left + 1) / 2, HELD_INPUTS);
        WITH_CONSTANT(rows, size, HELD_INPUTS, update_inputs(t, i, rows));
    }
}

#endif
