/* The operations that the step needs from a row, for rows of floats. short_rows.h has the others.
 *
 * A *unit* is one register's worth of a row, of which `count` bytes exist. A *bundle* is the same
 * unit of `pack` rows, in as many registers, ready to be multiplied by their steps. Skip-gram's
 * pack is PACK, and CBOW's is 1. A *change* is the sum of such products. */
#ifndef FW_FLOAT_ROWS_H
#define FW_FLOAT_ROWS_H

#include "simd.h"
#include "worker.h"

typedef vec unit, change;
#define PACK 1
enum { UNIT_BYTES = sizeof(unit), HAS_FLOATS = 1 };

/* The bytes of a row that are trained: the padding too, where that saves a masked tail. */
FW_INLINE int trained_bytes(const fw_job *job) {
    return FW_MIN(job->stride, (job->width + LANES - 1) / LANES * UNIT_BYTES);
}

FW_INLINE int tail_of(int bytes) { return bytes & (UNIT_BYTES - 1); }
FW_INLINE int ends_in_half(int width) { return (void)width, 0; }

FW_INLINE unit u_get(const char *p, int count) { return v_get((const float *)p, count / 4); }
FW_INLINE void u_put(char *p, unit a, int count) { v_put((float *)p, a, count / 4); }

#define u_zero() v_set(0)
#define u_add v_add
#define u_sub v_sub
#define u_weight v_set /* from 0 to 1 */
#define u_weigh v_mul
#define u_add_share(mean, a, weight) v_fma(a, weight, mean)

/* Scores: products that are summed lane by lane, and then across the lanes of each sum. */
#define u_product v_mul
#define u_add_product v_fma
#define u_scores v_sums

/* Floats need no help with rounding, and have room for any number. */
typedef int rounding;
FW_INLINE rounding next_rounding(fw_worker *worker, const int pack) {
    return (void)worker, (void)pack, 0;
}
FW_INLINE float step_scale(const fw_worker *worker, const int pack) {
    return (void)worker, (void)pack, 1;
}
FW_INLINE int is_crowded(const fw_worker *worker, const char *row) {
    return (void)worker, (void)row, 0;
}

FW_INLINE vec as_steps(vec steps, fw_worker *worker, const int pack) {
    return (void)worker, (void)pack, steps;
}
FW_INLINE unit step_at(const float *cell) { return v_set(*cell); }

/* Of `left` rows. Zeros stand in for any that the bundle lacks. */
FW_INLINE void get_bundle(unit *bundle, char *const *rows, int left, const int pack, ptrdiff_t d,
                          int count) {
    (void)left, (void)pack, bundle[0] = u_get(rows[0] + d, count);
}

FW_INLINE change start_change(rounding by) { return (void)by, v_set(0); }

FW_INLINE void add_steps(change *sum, unit steps, const unit *bundle, const int pack, int count) {
    (void)pack, (void)count, *sum = v_fma(steps, bundle[0], *sum);
}

FW_INLINE unit finish_change(change sum, rounding by, const int pack, int count) {
    return (void)by, (void)pack, (void)count, sum;
}

#endif
