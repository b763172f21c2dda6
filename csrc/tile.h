/* The SGD step of every mode: m hidden rows against n output rows, as small matrix products.
 *
 * A cell's score is f = x . y. With s = +1 where the output is the right answer, -1 where it is
 * wrong and 0 where it is masked, the loss is log(1 + exp(-s f)) and the step is
 *     g = rate * s * sigmoid(-s f),    x += g y,    y += g x.
 * `score_tile` finds every f, logistic.h or softmax.h every g, and `update_tile` applies them.
 * Their loops are compiled once for each shape, so that all sums stay in registers. */
#ifndef FW_TILE_H
#define FW_TILE_H

#include "rows.h"

/* Hidden rows go in groups of `depth`: for skip-gram they are the inputs, in pairs, and for CBOW
 * the inputs' one mean. Row i meets output j at cell first_cell + i / depth * pitch + j * depth +
 * i % depth. A pair may be filled up with the next row of its list, whose steps are then zero. */
typedef struct {
    char *const *inputs, *const *outputs; /* TILE_LOOKAHEAD more outputs follow, to be prefetched */
    const float *factors;                 /* NULL, or a factor on each input's change */
    char *mean;
    float *cells;
    ptrdiff_t first_cell;
    int input_count, n, bytes;
} tile;

/* Scores are stored in whole vectors, so a group's cells have one to spare. */
FW_INLINE ptrdiff_t pitch_of(int n, const int depth) {
    return LANES + (PACK > 1 ? 2 * TILE_OUTPUTS : (n * depth + LANES - 1) & -LANES);
}

FW_INLINE void mean_strip(const tile *t, const float *weights, float scale, ptrdiff_t d,
                          const int units, int last) {
    unit sums[LONGEST_STRIP], weight = u_weight(scale);
    FOR_STRIP_UNITS(sums[u] = u_zero(), (void)count)
    for (ptrdiff_t k = 0; k < t->input_count; k++) {
        const char *input = strip_at(t->inputs[k], d);
        if (weights)
            weight = u_weight(weights[k]);
        FOR_STRIP_UNITS(sums[u] =
                            u_add(sums[u], u_weigh(u_get(input + u * UNIT_BYTES, count), weight)))
    }
    char *mean = strip_at(t->mean, d);
    FOR_STRIP_UNITS(u_put(mean + u * UNIT_BYTES, sums[u], count))
}

/* Adds up the inputs, each times its weight, or times `scale` if there are none. */
FW_INLINE void find_mean(const tile *t, const float *weights, float scale) {
    const int bytes = t->bytes;
    FOR_EACH_STRIP(bytes, LONGEST_STRIP, mean_strip(t, weights, scale, d, units, last));
}

/* Outputs that are scored together: as many as the registers hold sums for. */
enum { MOST_SUMS = 16, PAIR_COLUMNS = REGISTERS < 32 ? 6 : 8, MEAN_COLUMNS = 8 };

FW_INLINE void score_unit(unit *sums, char *const *x, const int depth, char *const *y,
                          const int columns, ptrdiff_t d, int count, const int is_first) {
    const unit hidden[] = {u_get(x[0] + d, count), u_get(x[depth - 1] + d, count)};
    FW_UNROLL
    for (int j = 0; j < columns; j++) {
        unit output = u_get(y[j] + d, count);
        if (depth == 2)
            V_KEEP(output);
        FW_UNROLL
        for (int r = 0; r < depth; r++) {
            unit *sum = &sums[j * depth + r];
            *sum = is_first ? u_product(hidden[r], output) : u_add_product(hidden[r], output, *sum);
        }
    }
}

FW_INLINE void score_block(const tile *t, int j, const int columns, const int depth) {
    const ptrdiff_t pitch = pitch_of(t->n, depth);
    const int tail = ((t->bytes - 1) & (UNIT_BYTES - 1)) + 1, whole = t->bytes - tail;
    float *cells = t->cells + t->first_cell + j * depth;
    char *y[MOST_SUMS];
    FW_UNROLL
    for (int k = 0; k < columns; k++)
        y[k] = t->outputs[j + k];
    char *const *group = depth == 1 ? &t->mean : t->inputs;
    char *const *end = group + (depth == 1 ? 1 : t->input_count);
    do {
        char *const x[] = {group[0], group[depth - 1]};
        unit sums[MOST_SUMS];
        FW_UNROLL
        for (int k = 0; k < MOST_SUMS; k++)
            sums[k] = u_zero();
        ptrdiff_t d = whole;
        fw_conceal(d);
        score_unit(sums, x, depth, y, columns, d, tail, 1);
        while ((d -= UNIT_BYTES) >= 0)
            score_unit(sums, x, depth, y, columns, d, UNIT_BYTES, 0);
        FW_UNROLL
        for (int k = 0; k < columns * depth; k += LANES)
            v_store(cells + k, u_scores(sums + k));
        cells += pitch;
    } while ((group += depth) < end);
}

FW_INLINE void score_tile(const tile *t, const int depth) {
    const int most = depth == 1 ? MEAN_COLUMNS : PAIR_COLUMNS;
    for (int j = 0, size; j < t->n; j += size) {
        size = FW_MIN(t->n - j, most);
        WITH_CONSTANT(columns, size, most, score_block(t, j, columns, depth));
    }
}

/* The rows that are updated together: a unit of each is in the registers. */
enum {
    HELD_INPUTS = PACK == 1 ? 4
    : REGISTERS < 32        ? 6
                            : 12,
    HELD_OUTPUTS = PACK == 1 ? 8 : HELD_INPUTS,
    MEAN_OUTPUTS = 16,
};

/* Adds to what is in memory, so that a row which stands in the tile twice gets both changes. */
FW_INLINE void add_change(char *place, unit change, const float *factor, int count) {
    if (PACK == 1 && factor)
        change = u_weigh(change, u_weight(*factor));
    u_put(place, u_add(u_get(place, count), change), count);
}

/* Updates one unit of m hidden rows and n outputs, each side with the other's old values. */
FW_INLINE void update_unit(const tile *t, const int depth, const int m, const int n, rounding by,
                           ptrdiff_t d, int count) {
    const ptrdiff_t pitch = pitch_of(t->n, depth) * PACK;
    const step *cells = step_address(t->cells, t->first_cell, depth);
    unit x[HELD_INPUTS], y[MEAN_OUTPUTS], change[PACK];
    FW_UNROLL
    for (int i = 0; i < m; i += PACK)
        get_bundle(x + i, depth == 1 ? &t->mean : t->inputs + i, m - i, d, count);
    FW_UNROLL
    for (int i = 0; i < m; i++) {
        start_change(change, by);
        FW_UNROLL
        for (int j = 0; j < n; j += PACK) {
            if (i == 0)
                get_bundle(y + j, t->outputs + j, n - j, d, count);
            const unit steps = step_at(cells + i / depth * pitch, j, i % depth, depth, 1);
            add_steps(change, steps, y + j, count);
        }
        const unit whole = finish_change(change, count);
        /* All the inputs of a mean get its change. */
        ptrdiff_t k = i;
        do
            add_change(t->inputs[k] + d, whole, t->factors ? t->factors + k : NULL, count);
        while (depth == 1 && ++k < t->input_count);
    }
    FW_UNROLL
    for (int j = 0; j < n; j++) {
        start_change(change, by);
        FW_UNROLL
        for (int i = 0; i < m; i += PACK)
            add_steps(change, step_at(cells + i / depth * pitch, j, i % depth, depth, 0), x + i,
                      count);
        add_change(t->outputs[j] + d, finish_change(change, count), NULL, count);
        /* Spread over the step, the prefetches never fill the queue of misses. */
        fw_prefetch_far(t->outputs[j + TILE_LOOKAHEAD] + d);
    }
}

FW_INLINE void update_block(const tile *t, const int depth, const int m, const int n, rounding by) {
    const int tail = t->bytes & (UNIT_BYTES - 1), whole = t->bytes - tail;
    for (ptrdiff_t d = 0; d < whole; d += UNIT_BYTES)
        update_unit(t, depth, m, n, by, d, UNIT_BYTES);
    if (tail)
        update_unit(t, depth, m, n, by, whole, PACK > 1 ? UNIT_BYTES / 2 : tail);
}

/* The first of the even parts of `left` rows that have `most` or fewer, in whole pairs. */
FW_INLINE int first_part(int left, const int most) {
    return left <= most ? left : left <= 2 * most ? (left + 3) / 4 * 2 : most;
}

FW_INLINE void update_tile(const tile *t, const int depth, rounding by) {
    const int rows = depth == 1 ? 1 : t->input_count;
    for (int i = 0, m; i < rows; i += m) {
        m = first_part(rows - i, HELD_INPUTS);
        for (int j = 0, n; j < t->n; j += n) {
            n = first_part(t->n - j, depth == 1 ? MEAN_OUTPUTS : HELD_OUTPUTS);
            tile block = *t;
            block.inputs += i;
            block.outputs += j;
            block.factors = t->factors ? t->factors + i : NULL;
            block.first_cell += i / depth * pitch_of(t->n, depth) + j * depth;
            if (depth == 1)
                WITH_CONSTANT(outputs, n, MEAN_OUTPUTS, update_block(&block, 1, 1, outputs, by))
            else
                WITH_CONSTANT(pairs, (m + 1) / 2, HELD_INPUTS / 2,
                              WITH_CONSTANT(bundles, (n + PACK - 1) / PACK, HELD_OUTPUTS / PACK,
                                            update_block(&block, 2, 2 * pairs, PACK * bundles, by)))
        }
    }
}

#endif
