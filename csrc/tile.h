/* The SGD step of every mode: m input rows against n output rows, as a small matrix product.
 *
 * A cell's score is f = x . y. With s = +1 where the output is the right answer, -1 where it is
 * wrong and 0 where it is masked, the loss is log(1 + exp(-s f)) and the step is
 *     g = rate * s * sigmoid(-s f),    x += g y,    y += g x.
 * `score_tile` finds every f, `logistic_tile` every g, and `update_tile` applies them. Their loops
 * are compiled once for each shape, so that their sums stay in registers. */
#ifndef FW_TILE_H
#define FW_TILE_H

#include "rows.h"
#include "worker.h"

/* The inputs go in groups of `depth`: pairs for skip-gram, and CBOW's one mean alone. Input i meets
 * output j at cells[i / depth * pitch + j * depth + i % depth]. */
typedef struct {
    float *const *inputs;  /* m */
    float *const *outputs; /* n; TILE_LOOKAHEAD more follow, to be prefetched */
    float **targets;       /* where the changes go: a row for each input, or all for the mean */
    float *factors;        /* NULL, or a factor on each target's change */
    float *cells;
    int m, n, target_count, width;
} tile;

FW_INLINE ptrdiff_t pitch_of(int n, const int depth) { return (n * depth + LANES - 1) & -LANES; }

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

/* Turns the scores of m inputs into steps. `signs` has s for each cell of a group. A pass of its
 * own lets the long chains of latency overlap. */
FW_INLINE void logistic_tile(float *cells, const float *signs, int m, int n, const int depth,
                             float rate, loss_product *loss) {
    static const float ones[2 * FW_LINE] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    static const float evens[FW_LINE] = {1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0};
    const ptrdiff_t pitch = pitch_of(n, depth);
    for (int k = 0; k < n * depth; k += LANES) {
        const vec inside = v_load(ones + FW_LINE - FW_MIN(n * depth - k, LANES));
        const vec used = v_mul(v_load(signs + k), inside);
        float *group = cells + k;
        for (int left = m; left >= depth; left -= depth, group += pitch)
            logistic_steps(group, used, rate, loss);
        if (m % depth)
            logistic_steps(group, v_mul(used, v_load(evens)), rate, loss);
    }
}

/* Outputs that are scored together: as many as the registers hold sums for. */
enum { MOST_COLUMNS = 8, PAIR_COLUMNS = REGISTERS < 32 ? 6 : MOST_COLUMNS };

/* Fills the cells of one group, of which `rows` inputs exist, for `columns` outputs. */
FW_INLINE void score_cells(float *cells, float *const *x, const int rows, const int depth,
                           float *const *y, const int columns, int width) {
    vec sums[2 * MOST_COLUMNS];
    FW_UNROLL
    for (int k = 0; k < 2 * MOST_COLUMNS; k++)
        sums[k] = v_set(0);
    FOR_EACH_VECTOR(width, {
        const vec inputs[] = {v_get(x[0] + d, count), v_get(x[rows - 1] + d, count)};
        FW_UNROLL
        for (int j = 0; j < columns; j++) {
            vec output = v_get(y[j] + d, count);
            if (rows == 2)
                V_KEEP(output);
            FW_UNROLL
            for (int r = 0; r < rows; r++) {
                vec *sum = &sums[j * depth + r];
                *sum = count == LANES ? v_fma(inputs[r], output, *sum)
                                      : v_mul_part(inputs[r], output, count);
            }
        }
    });
    FW_UNROLL
    for (int k = 0; k < columns * depth; k += LANES)
        v_store(cells + k, v_sums(sums + k));
}

FW_INLINE void score_block(const tile *t, int j, const int columns, const int depth) {
    const int m = depth == 1 ? 1 : t->m, width = t->width;
    const ptrdiff_t pitch = pitch_of(t->n, depth);
    float *const *x = t->inputs, *y[MOST_COLUMNS], *cells = t->cells + j * depth;
    FW_UNROLL
    for (int k = 0; k < columns; k++)
        y[k] = t->outputs[j + k];
    for (int left = m; left >= depth; left -= depth, x += depth, cells += pitch) {
        float *const group[] = {x[0], x[depth - 1]};
        score_cells(cells, group, depth, depth, y, columns, width);
    }
    if (m % depth)
        score_cells(cells, x, 1, depth, y, columns, width);
}

FW_INLINE void score_tile(const tile *t, const int depth) {
    /* Each block but the last fills whole vectors. */
    const int most = depth == 1 ? MOST_COLUMNS : PAIR_COLUMNS, usual = most & ~3;
    for (int j = 0, size; j < t->n; j += size) {
        size = t->n - j <= most ? t->n - j : usual;
        WITH_CONSTANT(columns, size, most, score_block(t, j, columns, depth));
    }
}

/* The registers hold this many vectors of inputs beside their changes. Few rows in long strips
 * update fastest, because each output's additions form one chain. */
enum { HELD_VECTORS = REGISTERS * 3 / 8, HELD_INPUTS = REGISTERS / 8, LONGEST_STRIP = 8 };

FW_INLINE void add_strip(float *row, const vec *changes, const float *factor, const int vectors,
                         int last) {
    const vec scale = v_set(factor ? *factor : 1);
    FOR_STRIP_VECTORS({
        const vec before = v_get(row + v * LANES, count);
        v_put(row + v * LANES,
              factor ? v_fma_part(changes[v], scale, before, count)
                     : v_add_part(before, changes[v], count),
              count);
    })
}

/* Holds a strip of `rows` inputs from i in registers, and streams the outputs past it. Changes are
 * added to what is in memory, so that a row which stands in the tile twice gets both. */
FW_INLINE void update_strip(const tile *t, int i, const int rows, const int depth, ptrdiff_t d,
                            const int vectors, int last) {
    vec inputs[HELD_VECTORS], changes[HELD_VECTORS], steps[HELD_INPUTS];
    FW_UNROLL
    for (int r = 0; r < rows; r++) {
        const float *input = strip_at(t->inputs[i + r], d);
        FOR_STRIP_VECTORS({
            inputs[r * vectors + v] = v_get(input + v * LANES, count);
            changes[r * vectors + v] = v_set(0);
        })
    }
    const ptrdiff_t pitch = pitch_of(t->n, depth);
    const float *cells = t->cells + i / depth * pitch;
    for (float *const *y = t->outputs, *const *end = y + t->n; y < end; y++, cells += depth) {
        float *output = strip_at(*y, d);
        /* Spread over the step, the prefetches never fill the queue of misses. */
        if (i == 0) {
            const float *coming = strip_at(y[TILE_LOOKAHEAD], d);
            FW_UNROLL
            for (int k = 0; k < vectors * LANES; k += FW_LINE)
                fw_prefetch_far(coming + k);
        }
        FW_UNROLL
        for (int r = 0; r < rows; r++)
            steps[r] = v_set(cells[r / depth * pitch + r % depth]);
        FOR_STRIP_VECTORS({
            vec before = v_get(output + v * LANES, count);
            V_KEEP(before);
            vec after = before;
            FW_UNROLL
            for (int r = 0; r < rows; r++) {
                const int k = r * vectors + v;
                changes[k] = v_fma_part(steps[r], before, changes[k], count);
                after = v_fma_part(steps[r], inputs[k], after, count);
            }
            v_put(output + v * LANES, after, count);
        })
    }
    float *const *targets = t->targets;
    const float *factors = t->factors;
    for (int k = i, end = depth == 1 ? t->target_count : i + 1; k < end; k++) {
        FW_UNROLL
        for (int r = 0; r < rows; r++) {
            float *target = strip_at(targets[k + r], d);
            if (factors)
                add_strip(target, changes + r * vectors, &factors[k + r], vectors, last);
            else
                add_strip(target, changes + r * vectors, NULL, vectors, last);
        }
    }
}

FW_INLINE void update_inputs(const tile *t, int i, const int rows, const int depth) {
    const int width = t->width;
    FOR_EACH_STRIP(width, FW_MIN(LONGEST_STRIP, HELD_VECTORS / rows),
                   update_strip(t, i, rows, depth, d, vectors, last));
}

FW_INLINE void update_tile(const tile *t, const int depth) {
    if (depth == 1)
        update_inputs(t, 0, 1, depth);
    else
        for (int i = 0; i < t->m; i += HELD_INPUTS)
            WITH_CONSTANT(rows, FW_MIN(t->m - i, HELD_INPUTS), HELD_INPUTS,
                          update_inputs(t, i, rows, depth));
}

#endif
