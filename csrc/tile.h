/* The SGD step of every mode: some hidden rows against some output rows. For skip-gram the hidden
 * rows are the inputs (here), and for CBOW the inputs' one mean (mean_tile.h).
 *
 * A cell's score is f = x . y. With s = +1 where the output is the right answer, -1 where it is
 * wrong and 0 where it is masked, the loss is log(1 + exp(-s f)) and the step is
 *     g = rate * s * sigmoid(-s f),    x += g y,    y += g x.
 * `score_tile` finds every f, logistic.h or softmax.h every g, and `update_tile` applies them.
 *
 * Inputs go in groups of m that stay in the registers while the n outputs pass, and the loops are
 * compiled for each m. A group's cells lie together: output by output, or with bundles of two
 * outputs side by side. Later groups meet the outputs as earlier ones left them, which scores
 * better than one update for all, and keeps each 16-bit sum short. */
#ifndef FW_TILE_H
#define FW_TILE_H

#include "rows.h"

typedef struct {
    char *const *inputs, *const *outputs; /* TILE_LOOKAHEAD more outputs follow, to be prefetched */
    const float *signs;                   /* of each output, or NULL for softmax */
    const float *factors;                 /* NULL, or a factor on each input's change */
    float *cells; /* of the next group. Each one's sign lies BATCH_CELLS further on */
    int input_count, n, bytes, width;
} tile;

enum { GROUP_ROWS = REGISTERS < 32 ? 6 : 8, MOST_SUMS = REGISTERS < 32 ? 12 : 16 };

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

FW_INLINE void copy_addresses(char **to, char *const *from, const int count) {
    FW_UNROLL
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

FW_INLINE void score_unit(unit *sums, char *const *x, const int m, char *const *y,
                          const int columns, ptrdiff_t d, int count, const int is_first) {
    /* The shorter side is loaded first, and the other goes by. */
    const int x_first = m <= columns, first_count = FW_MIN(m, columns);
    unit firsts[GROUP_ROWS];
    FW_UNROLL
    for (int a = 0; a < first_count; a++)
        firsts[a] = u_get((x_first ? x : y)[a] + d, count);
    FW_UNROLL
    for (int b = 0; b < FW_MAX(m, columns); b++) {
        unit other = u_get((x_first ? y : x)[b] + d, count);
        if (first_count > 1)
            V_KEEP(other);
        FW_UNROLL
        for (int a = 0; a < first_count; a++) {
            const int i = x_first ? a : b, j = x_first ? b : a;
            unit *sum = &sums[(j - j % PACK) * height_of(m, PACK) + PACK * i + j % PACK];
            *sum = is_first ? u_product(firsts[a], other) : u_add_product(firsts[a], other, *sum);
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
FW_INLINE void score_block(tile *t, char *const *x, const int m, ptrdiff_t j, const int columns) {
    const int tail = tail_of(t->bytes) ? tail_of(t->bytes) : UNIT_BYTES,
              height = height_of(m, PACK);
    char *y[GROUP_ROWS];
    unit sums[MOST_SUMS + LANES];
    copy_addresses(y, t->outputs + j, columns);
    FW_UNROLL
    for (int k = 0; k < (columns * height + LANES - 1) / LANES * LANES; k++)
        sums[k] = u_zero();
    ptrdiff_t d = t->bytes - tail;
    fw_conceal(d);
    score_unit(sums, x, m, y, columns, d, tail, 1);
    while ((d -= UNIT_BYTES) >= 0)
        score_unit(sums, x, m, y, columns, d, UNIT_BYTES, 0);
    FW_UNROLL
    for (int k = 0; k < columns * height; k += LANES)
        v_store(t->cells + k, u_scores(sums + k));
    FW_UNROLL
    for (int k = 0; k < columns; k += PACK)
        if (!HAS_FLOATS || t->signs)
            spread_signs(t->cells + BATCH_CELLS + k * height, t->signs + j + k, m);
    t->cells += columns * height;
}

FW_INLINE void score_group(tile *t, const int m) {
    const int most = MOST_SUMS / height_of(m, 2) & ~1;
    char *x[GROUP_ROWS];
    copy_addresses(x, t->inputs, m);
    ptrdiff_t j = 0;
    for (; j + most <= t->n; j += most)
        score_block(t, x, m, j, most);
    WITH_CONSTANT(bundles, (t->n - j) / PACK, (most - 1) / PACK,
                  score_block(t, x, m, j, bundles * PACK))
}

FW_INLINE void score_tile(tile *t) { FOR_EACH_GROUP(t, score_group(t, m)); }

/* Adds to what is in memory, so that a row which stands in the tile twice gets both changes. */
FW_INLINE void add_change(char *place, unit change, int count) {
    u_put(place, u_add(u_get(place, count), change), count);
}

FW_INLINE unit with_factor(unit change, const float *factors, ptrdiff_t i) {
    return HAS_FLOATS ? u_weigh(change, u_weight(factors ? factors[i] : 1)) : change;
}

/* The step itself, on one unit of a bundle of outputs: changes them, and adds to the changes
 * of the m hidden rows `x`. */
FW_INLINE void update_bundle(char *const *rows, ptrdiff_t d, const float *steps, const unit *x,
                             change *x_changes, const int m, const int pack, rounding by,
                             int count) {
    unit y[PACK];
    change y_changes[PACK];
    get_bundle(y, rows, pack, pack, d, count);
    FW_UNROLL
    for (int r = 0; r < pack; r++)
        y_changes[r] = start_change(by);
    FW_UNROLL
    for (int i = 0; i < m; i++) {
        FW_UNROLL
        for (int r = 0; r < pack; r++)
            if (i % pack == 0)
                add_steps(&y_changes[r], step_at(steps + pack * i + pack - 1 + 2 * r), x + i, pack,
                          count);
        add_steps(&x_changes[i], step_at(steps + pack * i), y, pack, count);
    }
    FW_UNROLL
    for (int r = 0; r < pack; r++)
        add_change(rows[r] + d, finish_change(y_changes[r], by, pack, count), count);
}

/* Updates one unit of m inputs and of all outputs, each side with the other's old values.
 * A coming output is prefetched for each one written, so the queue of misses never fills. */
FW_INLINE void update_unit(const tile *t, char *const *inputs, const int m, rounding by,
                           ptrdiff_t d, int count) {
    unit x[GROUP_ROWS];
    change changes[GROUP_ROWS];
    fw_conceal(d);
    FW_UNROLL
    for (int i = 0; i < m; i++)
        changes[i] = start_change(by);
    FW_UNROLL
    for (int i = 0; i < m; i += PACK)
        get_bundle(x + i, inputs + i, m - i, PACK, d, count);

    const float *steps = t->cells;
    char *const *const end = t->outputs + t->n;
    ptrdiff_t j = -(ptrdiff_t)t->n;
    do {
        char *const bundle[] = {end[j], end[j + PACK - 1]};
        update_bundle(bundle, d, steps, x, changes, m, PACK, by, count);
        FW_UNROLL
        for (int r = 0; r < PACK; r++)
            fw_prefetch_to_write(end[j + r + TILE_LOOKAHEAD] + d);
        steps += PACK * height_of(m, PACK);
    } while ((j += PACK) < 0);

    fw_conceal(d);
    FW_UNROLL
    for (int i = 0; i < m; i++)
        add_change(inputs[i] + d,
                   with_factor(finish_change(changes[i], by, PACK, count), t->factors, i), count);
}

FW_INLINE void update_group(tile *t, const int m, rounding by) {
    const int spared = PACK > 1 && ends_in_half(t->width) ? UNIT_BYTES : 0;
    char *inputs[GROUP_ROWS];
    copy_addresses(inputs, t->inputs, m);
    FOR_EACH_UNIT(t->bytes - spared, update_unit(t, inputs, m, by, d, count));
    if (spared)
        update_unit(t, inputs, m, by, t->bytes - spared, UNIT_BYTES / 2);
    t->cells += t->n * height_of(m, PACK);
    t->factors = HAS_FLOATS && t->factors ? t->factors + m : NULL;
}

FW_INLINE void update_tile(tile *t, rounding by) { FOR_EACH_GROUP(t, update_group(t, m, by)); }

#endif
