/* The operations of float_rows.h, for rows of 16-bit fixed-point numbers on x86.
 *
 * Such rows take half the cache lines and half the instructions. A row's change is summed with
 * some further digits, and then rounded up or down at random, in proportion, so that no change is
 * too small to count. There are two ways to sum it:
 *   pack 1  in 16 bits, with as many further digits as the rate leaves room for
 *   pack 2  exactly, in 32 bits. AVX-512 multiplies and adds two rows' numbers in one instruction
 */
#ifndef FW_SHORT_ROWS_H
#define FW_SHORT_ROWS_H

#include "simd.h"
#include "worker.h"

#ifdef FW_AVX512
typedef __m512i unit;
#define PACK 2
#define X86(name) _mm512_##name
#define X86_WHOLE(name) _mm512_##name##_si512
#define as_floats _mm512_castsi512_ps
#define as_unit _mm512_castps_si512
#define in_each_group _mm512_broadcast_i32x4
#define u_add_product(a, b, sum) _mm512_dpwssd_epi32(sum, a, b)
FW_INLINE int is_zero(unit a) { return !_mm512_test_epi32_mask(a, a); }
#else
typedef __m256i unit;
#define PACK 1
#define X86(name) _mm256_##name
#define X86_WHOLE(name) _mm256_##name##_si256
#define as_floats _mm256_castsi256_ps
#define as_unit _mm256_castps_si256
#define in_each_group _mm256_broadcastsi128_si256
#define u_add_product(a, b, sum) _mm256_add_epi32(sum, _mm256_madd_epi16(a, b))
FW_INLINE int is_zero(unit a) { return _mm256_testz_si256(a, a); }
#endif

enum { UNIT_BYTES = sizeof(unit), HAS_FLOATS = 0 };

FW_INLINE int trained_bytes(const fw_job *job) {
    return (2 * job->width + UNIT_BYTES - 1) & -UNIT_BYTES;
}
FW_INLINE int tail_of(int bytes) { return (void)bytes, 0; }

/* A unit holds two vectors' worth of numbers, interleaved in fours. A row may end with the first.
 */
FW_INLINE int ends_in_half(int width) { return (width - 1) / LANES % 2 == 0; }

FW_INLINE unit u_get(const char *p, int count) { return (void)count, *(const unit *)p; }
FW_INLINE void u_put(char *p, unit a, int count) { (void)count, *(unit *)p = a; }

#define u_zero X86_WHOLE(setzero)
#define u_add X86(adds_epi16)
#define u_sub X86(subs_epi16)
#define u_weigh X86(mulhrs_epi16)

/* Rounded down, so that shares which add up to 1 cannot carry a sum past the limit. */
FW_INLINE unit u_weight(float share) {
    const unit whole = X86(cvttps_epi32)(v_mul(v_set(share), v_set(32767)));
    return X86(packs_epi32)(whole, whole);
}

/* For sums that cannot overflow, such as a mean: saturating would take half as long again. */
FW_INLINE unit u_add_share(unit sum, unit a, unit weight) {
#if defined(__GNUC__) && !defined(__clang__)
    /* GCC would reorder the sums and copy them between registers, at a tenth of the speed. */
    __asm__("vpaddw %1, %0, %0" : "+v"(sum) : "v"(u_weigh(a, weight)));
    return sum;
#else
    return X86(add_epi16)(sum, u_weigh(a, weight));
#endif
}

#define u_product X86(madd_epi16)

FW_INLINE vec fold_integers(vec a, vec b) {
    return as_floats(
        X86(add_epi32)(as_unit(X86(shuffle_ps)(a, b, 0x88)), as_unit(X86(shuffle_ps)(a, b, 0xDD))));
}

/* As v_sums, but the sums become floats only once they are few. */
FW_INLINE vec u_scores(const unit *a) {
    vec quads[LANES / 4];
    FW_UNROLL
    for (int i = 0; i < LANES; i += 4)
        quads[i / 4] = X86(cvtepi32_ps)(
            as_unit(fold_integers(fold_integers(as_floats(a[i]), as_floats(a[i + 1])),
                                  fold_integers(as_floats(a[i + 2]), as_floats(a[i + 3])))));
    return v_gather_quads(quads);
}

/* Whether a number of the row has passed the job's mark. */
FW_INLINE int is_crowded(const fw_worker *worker, const char *row) {
    unit top = u_zero();
    for (int d = 0; d < worker->trained_bytes; d += UNIT_BYTES)
        top = X86(max_epu16)(top, X86(abs_epi16)(u_get(row + d, UNIT_BYTES)));
    return !is_zero(X86(subs_epu16)(top, X86(set1_epi16)((short)worker->job.crowded_at)));
}

/* What a step of 1 is stored as. */
FW_INLINE float step_scale(const fw_worker *worker, const int pack) {
    return pack == 2 ? 0x1p16f : (float)(1 << (15 + worker->further_bits));
}

/* Each cell holds its step twice. In pack 2, the four cells of two inputs and two outputs hold four
 * pairs: an input's two steps, an output's, the other input's and the other output's. Those steps
 * are coarse, so they too are rounded at random, by turns that keep no time with the changes'. */
FW_INLINE vec as_steps(vec steps, fw_worker *worker, const int pack) {
    __m128i order = _mm_setr_epi8(0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13);
    if (pack == 2) {
        unit *turns = (unit *)(worker->dither + FW_LINE);
        *turns = X86(add_epi32)(*turns, X86(set1_epi32)(0x6A09E667));
        steps = v_fma(X86(cvtepi32_ps)(*turns), v_set(0.9999f * 0x1p-32f), steps);
        order = _mm_setr_epi8(0, 1, 4, 5, 0, 1, 8, 9, 8, 9, 12, 13, 4, 5, 12, 13);
    }
    return as_floats(X86(shuffle_epi8)(X86(cvtps_epi32)(steps), in_each_group(order)));
}

FW_INLINE unit step_at(const float *cell) { return as_unit(v_set(*cell)); }

#if PACK == 2
/* Two outputs' signs, for each of m rows. A row that only fills up a bundle gets none. */
FW_INLINE vec paired_signs(const float *signs, const int m) {
    double both;
    memcpy(&both, signs, sizeof both);
    return _mm512_maskz_mov_ps((__mmask16)((1 << 2 * m) - 1),
                               _mm512_castpd_ps(_mm512_set1_pd(both)));
}
#endif

FW_INLINE void get_bundle(unit *bundle, char *const *rows, int left, const int pack, ptrdiff_t d,
                          int count) {
    const unit a = u_get(rows[0] + d, count);
    const unit b = pack == 2 && left > 1 ? u_get(rows[1] + d, count) : u_zero();
    bundle[pack - 1] = X86(unpackhi_epi16)(a, b);
    bundle[0] = pack == 2 ? X86(unpacklo_epi16)(a, b) : a;
}

typedef struct {
    unit dither; /* a random part of the last digit */
    __m128i further_bits;
} rounding;

/* Each lane goes round by the golden share of a turn, and so through all values equally. */
FW_INLINE rounding next_rounding(fw_worker *worker, const int pack) {
    unit *turns = (unit *)worker->dither;
    *turns = X86(add_epi16)(*turns, X86(set1_epi16)((short)0x9E37));
    const unit dither = pack == 2
                            ? X86(srli_epi32)(*turns, 16)
                            : X86(srl_epi16)(*turns, _mm_cvtsi32_si128(16 - worker->further_bits));
    return (rounding){dither, _mm_cvtsi32_si128(worker->further_bits)};
}

typedef struct {
    unit first, second;
} change;

FW_INLINE change start_change(rounding by) { return (change){by.dither, by.dither}; }

FW_INLINE void add_steps(change *sum, unit steps, const unit *bundle, const int pack, int count) {
    if (pack == 1) {
        sum->first = u_add_share(sum->first, bundle[0], steps);
        return;
    }
    sum->first = u_add_product(steps, bundle[0], sum->first);
    if (count == UNIT_BYTES)
        sum->second = u_add_product(steps, bundle[1], sum->second);
}

FW_INLINE unit finish_change(change sum, rounding by, const int pack, int count) {
#if PACK == 2
    if (pack == 2) { /* The high halves, back in the row's order. */
        const unit highs = _mm512_set1_epi64(0x0F0E0B0A07060302);
        const unit first = _mm512_maskz_shuffle_epi8(0x00FF00FF00FF00FF, sum.first, highs);
        return count < UNIT_BYTES
                   ? first
                   : _mm512_mask_shuffle_epi8(first, 0xFF00FF00FF00FF00, sum.second, highs);
    }
#endif
    return (void)pack, (void)count, X86(sra_epi16)(sum.first, by.further_bits);
}

#endif
