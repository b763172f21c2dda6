/* The operations that the step needs from a row, for rows of floats. short_rows.h has the others.
 *
 * A *unit* is one register's worth of a row, of which `count` bytes exist. A *bundle* is the same
 * unit of PACK rows, in PACK registers, ready to be multiplied by their steps. */
#ifndef FW_FLOAT_ROWS_H
#define FW_FLOAT_ROWS_H

#include "simd.h"
#include "worker.h"

typedef vec unit;
typedef float step;
enum { PACK = 1, UNIT_BYTES = sizeof(unit) };

/* The bytes of a row that are trained: the padding too, where that saves a masked tail. */
FW_INLINE int trained_bytes(const fw_job *job) {
    return FW_MIN(job->stride, (job->width + LANES - 1) / LANES * UNIT_BYTES);
}

FW_INLINE unit u_get(const char *p, int count) { return v_get((const float *)p, count / 4); }
FW_INLINE void u_put(char *p, unit a, int count) { v_put((float *)p, a, count / 4); }

#define u_zero() v_set(0)
#define u_add v_add
#define u_sub v_sub
#define u_weight v_set /* from 0 to 1 */
#define u_weigh v_mul

/* Scores: products that are summed lane by lane, and then across the lanes of each sum. */
#define u_product v_mul
#define u_add_product v_fma
#define u_scores v_sums

/* Floats need no help with rounding, and have room for any number. */
typedef int rounding;
FW_INLINE rounding next_rounding(fw_worker *worker) { return (void)worker, 0; }
FW_INLINE int is_crowded(const char *row, int bytes) { return (void)row, (void)bytes, 0; }

/* Stores the steps of the cells from `first` on, where step_at finds them. */
FW_INLINE void put_steps(float *cells, ptrdiff_t first, vec steps, const int depth, rounding by) {
    (void)depth, (void)by;
    v_store(cells + first, steps);
}

FW_INLINE const step *step_address(const float *cells, ptrdiff_t first, const int depth) {
    return (void)depth, cells + first;
}

/* The step between output j and hidden row r of a group. Of a bundle, either names its first row.
 */
FW_INLINE unit step_at(const step *steps, int j, int r, const int depth, const int to_inputs) {
    return (void)to_inputs, v_set(steps[j * depth + r]);
}

/* Of `left` rows. Zeros stand in for any that the bundle lacks. */
FW_INLINE void get_bundle(unit *bundle, char *const *rows, int left, ptrdiff_t d, int count) {
    (void)left, bundle[0] = u_get(rows[0] + d, count);
}

FW_INLINE void start_change(unit *change, rounding by) { (void)by, change[0] = v_set(0); }

FW_INLINE void add_steps(unit *change, unit steps, const unit *bundle, int count) {
    (void)count;
    change[0] = v_fma(steps, bundle[0], change[0]);
}

FW_INLINE unit finish_change(const unit *change, int count) { return (void)count, change[0]; }

#endif
