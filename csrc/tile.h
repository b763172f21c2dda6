/* The SGD step of every mode: some hidden rows against n output rows, as small matrix products.
 * For skip-gram the hidden rows are the inputs, and for CBOW the inputs' one mean.
 *
 * A cell's score is f = x . y. With s = +1 where the output is the right answer, -1 where it is
 * wrong and 0 where it is masked, the loss is log(1 + exp(-s f)) and the step is
 *     g = rate * s * sigmoid(-s f),    x += g y,    y += g x.
 * `score_tile` finds every f, logistic.h or softmax.h every g, and `update_tile` applies them.
 *
 * Hidden rows go in groups of m that fit in the registers, and the loops are compiled for each m.
 * A group's cells lie together: output by output, or with bundles of two outputs side by side. */
#ifndef FW_TILE_H
#define FW_TILE_H

#include "rows.h"

typedef struct {
    char *const *inputs, *const *outputs; /* TILE_LOOKAHEAD more outputs follow, to be prefetched */
    const float *signs;                   /* of each output, or NULL for softmax */
    const float *factors;                 /* NULL, or a factor on each input's change */
    char *mean;
    float *cells; /* of the next group. Each one's sign lies BATCH_CELLS further on */
    int input_count, n, bytes, width;
} tile;

enum {
    GROUP_ROWS = REGISTERS < 32 ? 6 : 8,
    MOST_SUMS = REGISTERS < 32 ? 12 : 16,
    MEAN_COLUMNS = 8,
};

/* The first of the even groups of `left` rows. */
FW_INLINE int group_size(int left) {
    return left <= GROUP_ROWS ? left : left <= 2 * GROUP_ROWS ? (left + 3) / 4 * 2 : GROUP_ROWS;
}

/* Runs the statement for each group of a tile's inputs, moving the tile on. */
#define FOR_EACH_GROUP(t, ...)                                                                     \
    for (int left = (t)->input_count, size; left; left -= size, (t)->inputs += size) {             \
        size = group_size(left);                                                                   \
        WITH_CONSTANT(m, size, GROUP_ROWS, __VA_ARGS__)                                            \
    }

/* The cells that a group has for each output: its rows, in whole bundles. */
FW_INLINE int height_of(const int m, const int pack) { return (m + pack - 1) / pack * pack; }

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

/* Adds up the inputs, each times its weight, or finds their plain mean if there are none. */
FW_INLINE void find_mean(const tile *t, const float *weights) {
    const float scale = 1 / (float)t->input_count;
    FOR_EACH_STRIP(t->bytes, LONGEST_STRIP, mean_strip(t, weights, scale, d, units, last));
}

FW_INLINE void score_unit(unit *sums, char *const *x, const int m, char *const *y,
                          const int columns, const int pack, ptrdiff_t d, int count,
                          const int is_first) {
    /* The shorter side is held, and the other goes by. */
    const int holds_x = m <= columns, held_count = FW_MIN(m, columns);
    unit held[GROUP_ROWS];
    FW_UNROLL
    for (int a = 0; a < held_count; a++)
        held[a] = u_get((holds_x ? x : y)[a] + d, count);
    FW_UNROLL
    for (int b = 0; b < FW_MAX(m, columns); b++) {
        unit passing = u_get((holds_x ? y : x)[b] + d, count);
        if (held_count > 1)
            V_KEEP(passing);
        FW_UNROLL
        for (int a = 0; a < held_count; a++) {
            const int i = holds_x ? a : b, j = holds_x ? b : a;
            unit *sum = &sums[(j - j % pack) * height_of(m, pack) + pack * i + j % pack];
            *sum = is_first ? u_product(held[a], passing) : u_add_product(held[a], passing, *sum);
        }
    }
}

/* Gives the signs of a bundle of outputs to the cells of m rows. */
FW_INLINE void spread_signs(float *cells, const float *signs, const int m) {
#if PACK == 2
    v_store(cells, paired_signs(signs, m));
#else
    FW_UNROLL
    for (int i = 0; i < m; i += LANES)
        v_store(cells + i, v_set(*signs));
#endif
}

/* Stores whole vectors, and so spills over into the cells that follow. */
FW_INLINE void score_block(tile *t, char *const *x, const int m, ptrdiff_t j, const int columns,
                           const int pack) {
    const int tail = tail_of(t->bytes) ? tail_of(t->bytes) : UNIT_BYTES,
              height = height_of(m, pack);
    char *y[MEAN_COLUMNS];
    unit sums[MOST_SUMS + LANES];
    FW_UNROLL
    for (int k = 0; k < columns; k++)
        y[k] = t->outputs[j + k];
    FW_UNROLL
    for (int k = 0; k < (columns * height + LANES - 1) / LANES * LANES; k++)
        sums[k] = u_zero();
    ptrdiff_t d = t->bytes - tail;
    fw_conceal(d);
    score_unit(sums, x, m, y, columns, pack, d, tail, 1);
    while ((d -= UNIT_BYTES) >= 0)
        score_unit(sums, x, m, y, columns, pack, d, UNIT_BYTES, 0);
    FW_UNROLL
    for (int k = 0; k < columns * height; k += LANES)
        v_store(t->cells + k, u_scores(sums + k));

    float *signs = t->cells + BATCH_CELLS;
    if (t->signs && height == 1) {
        FW_UNROLL
        for (int k = 0; k < columns; k += LANES)
            v_store(signs + k, v_load(t->signs + j + k));
    } else if (t->signs) {
        FW_UNROLL
        for (int k = 0; k < columns; k += pack)
            spread_signs(signs + k * height, t->signs + j + k, m);
    }
    t->cells += columns * height;
}

FW_INLINE void score_group(tile *t, char *const *hidden, const int m, const int pack) {
    const int most = m == 1 ? MEAN_COLUMNS : MOST_SUMS / height_of(m, 2) & ~1;
    char *x[GROUP_ROWS];
    FW_UNROLL
    for (int i = 0; i < m; i++)
        x[i] = hidden[i];
    ptrdiff_t j = 0;
    for (; j + most <= t->n; j += most)
        score_block(t, x, m, j, most, pack);
    WITH_CONSTANT(bundles, (t->n - j) / pack, (most - 1) / pack,
                  score_block(t, x, m, j, bundles * pack, pack))
}

FW_INLINE void score_tile(tile *t, const int is_mean) {
    if (is_mean)
        score_group(t, &t->mean, 1, 1);
    else
        FOR_EACH_GROUP(t, score_group(t, t->inputs, m, PACK))
}

/* Adds to what is in memory, so that a row which stands in the tile twice gets both changes. */
FW_INLINE void add_change(char *place, unit change, int count) {
    u_put(place, u_add(u_get(place, count), change), count);
}

/* One unit of a bundle of outputs: changes them, and adds to the hidden rows' changes. */
FW_INLINE void update_outputs(char *const *outputs, ptrdiff_t d, const float *steps, const unit *x,
                              change *x_changes, const int m, const int pack, rounding by,
                              int count) {
    unit y[PACK];
    change y_changes[PACK];
    get_bundle(y, outputs, pack, pack, d, count);
    FW_UNROLL
    for (int r = 0; r < pack; r++)
        y_changes[r] = start_change(by);
    FW_UNROLL
    for (int i = 0; i < m; i++) {
        add_steps(&x_changes[i], step_at(steps + pack * i), y, pack, count);
        FW_UNROLL
        for (int r = 0; r < pack; r++)
            if (i % pack == 0)
                add_steps(&y_changes[r], step_at(steps + pack * i + pack - 1 + 2 * r), x + i, pack,
                          count);
    }
    FW_UNROLL
    for (int r = 0; r < pack; r++)
        add_change(outputs[r] + d, finish_change(y_changes[r], by, pack, count), count);
}

FW_INLINE void change_input(const tile *t, ptrdiff_t i, const unit *changes, ptrdiff_t d,
                            const int units, int last) {
    char *const input = units > 1 ? strip_at(t->inputs[i], d) : t->inputs[i] + d;
    const unit factor = u_weight(HAS_FLOATS && t->factors ? t->factors[i] : 1);
    FOR_STRIP_UNITS(add_change(input + u * UNIT_BYTES,
                               HAS_FLOATS ? u_weigh(changes[u], factor) : changes[u], count))
}

/* Updates a strip of m hidden rows and of all outputs, each side with the other's old values. The
 * mean's strip has several units, and other rows' only one. */
FW_INLINE void update_strip(const tile *t, const int is_mean, const int m, rounding by, ptrdiff_t d,
                            const int units, int last) {
    const int pack = is_mean ? 1 : PACK, held = is_mean ? 0 : m;
    const char *mean = t->mean + d;
    unit x[GROUP_ROWS];
    change changes[LONGEST_STRIP];
    FW_UNROLL
    for (int k = 0; k < m * units; k++)
        changes[k] = start_change(by);
    FW_UNROLL
    for (int i = 0; i < held; i += pack)
        get_bundle(x + i, t->inputs + i, m - i, pack, d, last);

    const float *steps = t->cells;
    char *const *output = t->outputs;
    for (ptrdiff_t j = 0; j < t->n; j += pack, output += pack, steps += pack * height_of(m, pack)) {
        if (is_mean) {
            char *const strip = strip_at(*output, d);
            const float step = *steps;
            FOR_STRIP_UNITS(x[0] = u_get(mean + u * UNIT_BYTES, count); update_outputs(
                                &strip, u * UNIT_BYTES, &step, x, changes + u, 1, 1, by, count))
        } else {
            char *const bundle[] = {output[0], output[pack - 1]};
            update_outputs(bundle, d, steps, x, changes, m, pack, by, last);
        }
        /* Spread over the step, the prefetches never fill the queue of misses. */
        FW_UNROLL
        for (int r = 0; r < pack; r++)
            prefetch_row(output[r + TILE_LOOKAHEAD] + d, units * UNIT_BYTES);
    }

    unit whole[LONGEST_STRIP];
    FW_UNROLL
    for (int k = 0; k < m * units; k++)
        whole[k] = finish_change(changes[k], by, pack, last);
    /* All the inputs of a mean get its change. */
    for (ptrdiff_t i = 0; is_mean && i < t->input_count; i++)
        change_input(t, i, whole, d, units, last);
    FW_UNROLL
    for (int i = 0; i < held; i++)
        change_input(t, i, whole + i, d, units, last);
}

FW_INLINE void update_group(tile *t, const int m, rounding by) {
    const int spared = PACK > 1 && ends_in_half(t->width) ? UNIT_BYTES : 0;
    FOR_EACH_STRIP(t->bytes - spared, 1, update_strip(t, 0, m, by, d, units, last));
    if (spared)
        update_strip(t, 0, m, by, t->bytes - spared, 1, UNIT_BYTES / 2);
    t->cells += t->n * height_of(m, PACK);
    t->factors = HAS_FLOATS && t->factors ? t->factors + m : NULL;
}

FW_INLINE void update_tile(tile *t, const int is_mean, rounding by) {
    if (is_mean) {
        FOR_EACH_STRIP(t->bytes, LONGEST_STRIP, update_strip(t, 1, 1, by, d, units, last));
        t->cells += t->n;
    } else
        FOR_EACH_GROUP(t, update_group(t, m, by))
}

#endif
