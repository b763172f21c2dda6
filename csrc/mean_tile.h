/* CBOW's tile. The mean of its inputs is the one hidden row, so a whole strip of that stays in
 * the registers while the outputs pass. */
#ifndef FW_MEAN_TILE_H
#define FW_MEAN_TILE_H

#include "tile.h"

FW_INLINE void score_mean_strip(const tile *t, const float *weights, char *mean, unit *sums,
                                ptrdiff_t d, const int units, int last) {
    unit x[LONGEST_STRIP], weight = u_weight(1 / (float)t->input_count);
    FOR_STRIP_UNITS(x[u] = u_zero(), (void)count)
    ptrdiff_t k = 0;
    do {
        const char *input = strip_at(t->inputs[k], d);
        if (weights)
            weight = u_weight(weights[k]);
        FOR_STRIP_UNITS(x[u] = u_add_share(x[u], u_get(input + u * UNIT_BYTES, count), weight))
    } while (++k < t->input_count);
    mean = strip_at(mean, d);
    FOR_STRIP_UNITS(u_put(mean + u * UNIT_BYTES, x[u], count))

    ptrdiff_t j = 0;
    do {
        const char *output = strip_at(t->outputs[j], d);
        unit sum = d ? sums[j] : u_zero();
        FOR_STRIP_UNITS(sum = u_add_product(x[u], u_get(output + u * UNIT_BYTES, count), sum))
        sums[j] = sum;
    } while (++j < t->n);
}

/* Adds up the inputs, each times its weight, or finds their plain mean if there are none. Each
 * output's score is left spread over the lanes of its sum. */
FW_INLINE void score_mean(const tile *t, const float *weights, char *mean, unit *sums) {
    FOR_EACH_STRIP(t->bytes, LONGEST_STRIP,
                   score_mean_strip(t, weights, mean, sums, d, units, last));
}

/* Fills the cells of a whole batch of means, so that few lanes are wasted. */
FW_INLINE void add_up_scores(float *cells, const unit *sums, const float *signs, ptrdiff_t count) {
    for (ptrdiff_t k = 0; k < count; k += LANES) {
        v_store(cells + k, u_scores(sums + k));
        if (!HAS_FLOATS || signs)
            v_store(cells + BATCH_CELLS + k, v_load(signs + k));
    }
}

FW_INLINE void update_mean_strip(const tile *t, char *mean, rounding by, ptrdiff_t d,
                                 const int units, int last) {
    change changes[LONGEST_STRIP];
    unit whole[LONGEST_STRIP];
    FOR_STRIP_UNITS(changes[u] = start_change(by), (void)count)
    ptrdiff_t j = 0;
    do {
        char *const output = strip_at(t->outputs[j], d), *const hidden = strip_at(mean, d);
        const float step = t->cells[j];
        FOR_STRIP_UNITS(const unit x = u_get(hidden + u * UNIT_BYTES, count); update_bundle(
                            &output, u * UNIT_BYTES, &step, &x, changes + u, 1, 1, by, count))
        prefetch_row(strip_at(t->outputs[j + TILE_LOOKAHEAD], d), units * UNIT_BYTES);
    } while (++j < t->n);

    FOR_STRIP_UNITS(whole[u] = finish_change(changes[u], by, 1, count))
    ptrdiff_t k = 0;
    do { /* All the inputs get the mean's change. */
        char *const input = strip_at(t->inputs[k], d);
        FOR_STRIP_UNITS(
            add_change(input + u * UNIT_BYTES, with_factor(whole[u], t->factors, k), count))
    } while (++k < t->input_count);
}

FW_INLINE void update_mean(tile *t, char *mean, rounding by) {
    FOR_EACH_STRIP(t->bytes, LONGEST_STRIP, update_mean_strip(t, mean, by, d, units, last));
    t->cells += t->n;
}

#endif
