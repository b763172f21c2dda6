/* The operations of float_rows.h, for rows of 16-bit fixed-point numbers on x86.
 *
 * Such rows take half the cache lines, and one instruction multiplies and adds two numbers a lane.
 * A step is an integer in units of 2^-16, so a row's change is summed exactly in 32 bits, and its
 * high half is added to the row. Both roundings go up or down at random, in proportion, so that no
 * change is too small to count. */
#ifndef FW_SHORT_ROWS_H
#define FW_SHORT_ROWS_H

#include "simd.h"
#include "worker.h"

#ifdef FW_AVX512
typedef __m512i unit;
#define X86(name) _mm512_##name
#define X86_WHOLE(name) _mm512_##name##_si512
#define as_floats _mm512_castsi512_ps
#define as_unit _mm512_castps_si512
#define in_each_group _mm512_broadcast_i32x4
#define u_add_product(a, b, sum) _mm512_dpwssd_epi32(sum, a, b)
FW_INLINE int is_zero(unit a) { return !_mm512_test_epi32_mask(a, a); }
#else
typedef __m256i unit;
#define X86(name) _mm256_##name
#define X86_WHOLE(name) _mm256_##name##_si256
#define as_floats _mm256_castsi256_ps
#define as_unit _mm256_castps_si256
#define in_each_group _mm256_broadcastsi128_si256
#define u_add_product(a, b, sum) _mm256_add_epi32(sum, _mm256_madd_epi16(a, b))
FW_INLINE int is_zero(unit a) { return _mm256_testz_si256(a, a); }
#endif

typedef int16_t step;
enum { PACK = 2, UNIT_BYTES = sizeof(unit) };

/* A unit holds two vectors of floats, interleaved in groups of four. If a row ends with only the
 * first, half a unit is trained; the whole one is still there to be loaded and stored. */
FW_INLINE int trained_bytes(const fw_job *job) {
    return (job->width + LANES - 1) / LANES * (UNIT_BYTES / 2);
}

FW_INLINE unit u_get(const char *p, int count) { return (void)count, *(const unit *)p; }
FW_INLINE void u_put(char *p, unit a, int count) { (void)count, *(unit *)p = a; }

#define u_zero X86_WHOLE(setzero)
#define u_add X86(adds_epi16)
#define u_sub X86(subs_epi16)
#define u_weigh X86(mulhrs_epi16)
FW_INLINE unit u_weight(float share) { return X86(set1_epi16)((short)(share * 32767 + 0.5f)); }

#define u_product X86(madd_epi16)

FW_INLINE unit add_as_integers(vec a, vec b) { return X86(add_epi32)(as_unit(a), as_unit(b)); }

FW_INLINE vec fold_integers(vec a, vec b) {
    return as_floats(add_as_integers(X86(shuffle_ps)(a, b, 0x88), X86(shuffle_ps)(a, b, 0xDD)));
}

/* As v_sums, but the sums become floats only once they are few. */
FW_INLINE vec u_scores(const unit *a) {
    vec q[LANES / 4];
    FW_UNROLL
    for (int i = 0; i < LANES; i += 4)
        q[i / 4] = fold_integers(fold_integers(as_floats(a[i]), as_floats(a[i + 1])),
                                 fold_integers(as_floats(a[i + 2]), as_floats(a[i + 3])));
    FW_UNROLL
    for (int i = 0; i < LANES / 4; i++)
        q[i] = X86(cvtepi32_ps)(as_unit(q[i]));
    return v_gather_quads(q);
}

typedef struct {
    unit of_changes; /* from 0 to 65535 */
    vec of_steps;    /* between -0.5 and 0.5 */
} rounding;

/* Each lane goes round by an irrational share of a turn, and so through all values equally. The
 * two shares differ, or the two roundings would favour each other. */
FW_INLINE rounding next_rounding(fw_worker *worker) {
    unit *first = (unit *)worker->dither, *second = (unit *)(worker->dither + FW_LINE);
    *first = X86(add_epi32)(*first, X86(set1_epi32)((int)0x9E3779B9));
    *second = X86(add_epi32)(*second, X86(set1_epi32)(0x6A09E667));
    return (rounding){X86(srli_epi32)(*first, 16),
                      v_mul(X86(cvtepi32_ps)(*second), v_set(0.9999f * 0x1p-32f))};
}

/* Whether a number of the row has passed FW_CROWDED. */
FW_INLINE int is_crowded(const char *row, int bytes) {
    unit top = u_zero();
    for (int d = 0; d < bytes; d += UNIT_BYTES)
        top = X86(max_epu16)(top, X86(abs_epi16)(u_get(row + d, UNIT_BYTES)));
    return !is_zero(X86(subs_epu16)(top, X86(set1_epi16)(FW_CROWDED)));
}

/* The four cells of two outputs and two inputs become four pairs of steps: in place of an output's
 * first cell its own two, and in place of its second an input's two. With one input, the steps
 * are simply narrowed. */
FW_INLINE void put_steps(float *cells, ptrdiff_t first, vec steps, const int depth, rounding by) {
    const unit whole = X86(cvtps_epi32)(v_fma(steps, v_set(0x1p16f), by.of_steps));
    if (depth == 2) {
        const __m128i pairs = _mm_setr_epi8(0, 1, 4, 5, 0, 1, 8, 9, 8, 9, 12, 13, 4, 5, 12, 13);
        v_store(cells + first, as_floats(X86(shuffle_epi8)(whole, in_each_group(pairs))));
        return;
    }
    void *place = (int16_t *)cells + first;
#ifdef FW_AVX512
    _mm256_storeu_si256(place, _mm512_cvtepi32_epi16(whole));
#else
    _mm_storeu_si128(
        place, _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1)));
#endif
}

FW_INLINE const step *step_address(const float *cells, ptrdiff_t first, const int depth) {
    return (const int16_t *)cells + first * depth;
}

FW_INLINE unit step_at(const step *steps, int j, int r, const int depth, const int to_inputs) {
    int32_t pair;
    memcpy(&pair, steps + (depth == 1 ? j : 4 * (j + r) + 2 * to_inputs), 4);
    return X86(set1_epi32)(pair);
}

FW_INLINE void get_bundle(unit *bundle, char *const *rows, int left, ptrdiff_t d, int count) {
    const unit a = u_get(rows[0] + d, count), b = left > 1 ? u_get(rows[1] + d, count) : u_zero();
    bundle[0] = X86(unpacklo_epi16)(a, b);
    bundle[1] = X86(unpackhi_epi16)(a, b);
}

FW_INLINE void start_change(unit *change, rounding by) { change[0] = change[1] = by.of_changes; }

FW_INLINE void add_steps(unit *change, unit steps, const unit *bundle, int count) {
    change[0] = u_add_product(steps, bundle[0], change[0]);
    if (count == UNIT_BYTES)
        change[1] = u_add_product(steps, bundle[1], change[1]);
}

/* The high halves, back in the row's order. */
FW_INLINE unit finish_change(const unit *change, int count) {
    const unit highs =
        in_each_group(_mm_setr_epi8(2, 3, 6, 7, 10, 11, 14, 15, -1, -1, -1, -1, -1, -1, -1, -1));
    if (count < UNIT_BYTES)
        return X86(shuffle_epi8)(change[0], highs);
#ifdef FW_AVX512
    const unit twice = _mm512_set1_epi64(0x0F0E0B0A07060302);
    return _mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(change[0], twice), 0xFF00FF00FF00FF00,
                                    change[1], twice);
#else
    return _mm256_packs_epi32(_mm256_srai_epi32(change[0], 16), _mm256_srai_epi32(change[1], 16));
#endif
}

#endif
