/* The vector operations that the kernels use. An isa_*.c stub picks the instruction set.
 *
 * Each set gives `vec`, LANES, REGISTERS, lane-wise arithmetic, and:
 *   v_load_part, v_store_part  touch only the first `count` floats; the rest load as zero
 *   v_exponent, v_mantissa     e and m, where a positive lane is m * 2^e and 1 <= m < 2
 *   v_fold(a, b)               a0+a1, a2+a3, b0+b1, b2+b3 in each group of four lanes
 *   v_gather_quads(q)          lane 4i + j gets the sum of lane j over the groups of q[i] */
#ifndef FW_SIMD_H
#define FW_SIMD_H

#include "compiler.h"

#if defined(FW_AVX512)

typedef __m512 vec;
enum { LANES = 16, REGISTERS = 32 };
#define v_set _mm512_set1_ps
#define v_load _mm512_loadu_ps
#define v_store _mm512_storeu_ps
#define v_add _mm512_add_ps
#define v_sub _mm512_sub_ps
#define v_mul _mm512_mul_ps
#define v_div _mm512_div_ps
#define v_min _mm512_min_ps
#define v_max _mm512_max_ps
#define v_sqrt _mm512_sqrt_ps
#define v_fma _mm512_fmadd_ps
#define v_exponent _mm512_getexp_ps
FW_INLINE vec v_mantissa(vec a) {
    return _mm512_getmant_ps(a, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_src);
}
FW_INLINE vec v_load_part(const float *p, int count) {
    return _mm512_maskz_loadu_ps((__mmask16)((1u << count) - 1), p);
}
FW_INLINE void v_store_part(float *p, vec a, int count) {
    _mm512_mask_storeu_ps(p, (__mmask16)((1u << count) - 1), a);
}
FW_INLINE vec v_fold(vec a, vec b) {
    return v_add(_mm512_shuffle_ps(a, b, 0x88), _mm512_shuffle_ps(a, b, 0xDD));
}
FW_INLINE vec fold_groups(vec a, vec b) {
    return v_add(_mm512_shuffle_f32x4(a, b, 0x88), _mm512_shuffle_f32x4(a, b, 0xDD));
}
FW_INLINE vec v_gather_quads(const vec *q) {
    return fold_groups(fold_groups(q[0], q[1]), fold_groups(q[2], q[3]));
}

#elif defined(FW_AVX2)

typedef __m256 vec;
enum { LANES = 8, REGISTERS = 16 };
#define v_set _mm256_set1_ps
#define v_load _mm256_loadu_ps
#define v_store _mm256_storeu_ps
#define v_add _mm256_add_ps
#define v_sub _mm256_sub_ps
#define v_mul _mm256_mul_ps
#define v_div _mm256_div_ps
#define v_min _mm256_min_ps
#define v_max _mm256_max_ps
#define v_sqrt _mm256_sqrt_ps
#define v_fma _mm256_fmadd_ps
FW_INLINE vec v_exponent(vec a) {
    return v_sub(_mm256_cvtepi32_ps(_mm256_srli_epi32(_mm256_castps_si256(a), 23)), v_set(127));
}
FW_INLINE vec v_mantissa(vec a) {
    return _mm256_or_ps(_mm256_andnot_ps(v_set(INFINITY), a), v_set(1));
}
FW_INLINE vec v_load_part(const float *p, int count) {
    __m256i lane = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    return _mm256_maskload_ps(p, _mm256_cmpgt_epi32(_mm256_set1_epi32(count), lane));
}
/* In pieces, because the masked store is microcoded on AMD. `count` is below LANES. */
FW_INLINE void v_store_part(float *p, vec a, int count) {
    __m128 rest = _mm256_castps256_ps128(a);
    if (count & 4) {
        _mm_storeu_ps(p, rest);
        rest = _mm256_extractf128_ps(a, 1);
    }
    if (count & 2) {
        _mm_storeu_si64(p + (count & 4), _mm_castps_si128(rest));
        rest = _mm_movehl_ps(rest, rest);
    }
    if (count & 1)
        _mm_store_ss(p + (count & 6), rest);
}
FW_INLINE vec v_fold(vec a, vec b) {
    return v_add(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xDD));
}
FW_INLINE vec v_gather_quads(const vec *q) {
    return v_add(_mm256_blend_ps(q[0], q[1], 0xF0), _mm256_permute2f128_ps(q[0], q[1], 0x21));
}

#else

#if defined(FW_NEON)

typedef float32x4_t vec;
enum { LANES = 4, REGISTERS = 32 };
#define v_set vdupq_n_f32
#define v_load vld1q_f32
#define v_store vst1q_f32
#define v_add vaddq_f32
#define v_sub vsubq_f32
#define v_mul vmulq_f32
#define v_div vdivq_f32
#define v_min vminq_f32
#define v_max vmaxq_f32
#define v_sqrt vsqrtq_f32
#define v_fold vpaddq_f32
FW_INLINE vec v_fma(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
FW_INLINE vec v_exponent(vec a) {
    return v_sub(vcvtq_f32_u32(vshrq_n_u32(vreinterpretq_u32_f32(a), 23)), v_set(127));
}
FW_INLINE vec v_mantissa(vec a) { return vbslq_f32(vdupq_n_u32(0x007FFFFF), a, v_set(1)); }

#else

enum { LANES = 4, REGISTERS = 16 };
typedef struct {
    float lane[LANES];
} vec;
#define RETURN_LANES(expression)                                                                   \
    vec result;                                                                                    \
    for (int i = 0; i < LANES; i++)                                                                \
        result.lane[i] = (expression);                                                             \
    return result
FW_INLINE vec v_set(float value) { RETURN_LANES(value); }
FW_INLINE vec v_load(const float *p) { RETURN_LANES(p[i]); }
FW_INLINE void v_store(float *p, vec a) { memcpy(p, &a, sizeof a); }
FW_INLINE vec v_add(vec a, vec b) { RETURN_LANES(a.lane[i] + b.lane[i]); }
FW_INLINE vec v_sub(vec a, vec b) { RETURN_LANES(a.lane[i] - b.lane[i]); }
FW_INLINE vec v_mul(vec a, vec b) { RETURN_LANES(a.lane[i] * b.lane[i]); }
FW_INLINE vec v_div(vec a, vec b) { RETURN_LANES(a.lane[i] / b.lane[i]); }
FW_INLINE vec v_min(vec a, vec b) { RETURN_LANES(FW_MIN(a.lane[i], b.lane[i])); }
FW_INLINE vec v_max(vec a, vec b) { RETURN_LANES(FW_MAX(a.lane[i], b.lane[i])); }
FW_INLINE vec v_sqrt(vec a) { RETURN_LANES(sqrtf(a.lane[i])); }
FW_INLINE vec v_fma(vec a, vec b, vec c) { return v_add(v_mul(a, b), c); }
typedef union {
    float value;
    uint32_t bits;
} pun;
FW_INLINE vec v_exponent(vec a) { RETURN_LANES((float)((int)((pun){a.lane[i]}.bits >> 23) - 127)); }
FW_INLINE vec v_mantissa(vec a) {
    RETURN_LANES((pun){.bits = ((pun){a.lane[i]}.bits & 0x007FFFFF) | 0x3F800000}.value);
}
FW_INLINE vec v_fold(vec a, vec b) {
    RETURN_LANES(i < 2 ? a.lane[2 * i] + a.lane[2 * i + 1] : b.lane[2 * i - 4] + b.lane[2 * i - 3]);
}

#endif

FW_INLINE vec v_gather_quads(const vec *q) { return q[0]; }
FW_INLINE vec v_load_part(const float *p, int count) {
    float lanes[LANES] = {p[0], count > 1 ? p[1] : 0, count > 2 ? p[2] : 0, count > 3 ? p[3] : 0};
    return v_load(lanes);
}
FW_INLINE void v_store_part(float *p, vec a, int count) {
    float lanes[LANES];
    v_store(lanes, a);
    for (int i = 0; i < count; i++)
        p[i] = lanes[i];
}

#endif

/* Stops GCC from loading a value again for each of its uses, which makes the loads the limit. */
#if (defined(__GNUC__) || defined(__clang__)) && (defined(FW_AVX512) || defined(FW_AVX2))
#define V_KEEP(value) __asm__("" : "+v"(value))
#else
#define V_KEEP(value) (void)(value)
#endif

/* For loop bodies that serve both whole vectors and a tail. */
FW_INLINE vec v_get(const float *p, int count) {
    return count == LANES ? v_load(p) : v_load_part(p, count);
}

FW_INLINE void v_put(float *p, vec a, int count) {
    count == LANES ? v_store(p, a) : v_store_part(p, a, count);
}

/* Lane i gets the sum of the lanes of a[i]. */
FW_INLINE vec v_sums(const vec *a) {
    vec quads[LANES / 4];
    FW_UNROLL
    for (int i = 0; i < LANES; i += 4)
        quads[i / 4] = v_fold(v_fold(a[i], a[i + 1]), v_fold(a[i + 2], a[i + 3]));
    return v_gather_quads(quads);
}

FW_INLINE float v_sum(vec a) {
    vec copies[LANES];
    float lanes[LANES];
    FW_UNROLL
    for (int i = 0; i < LANES; i++)
        copies[i] = a;
    v_store(lanes, v_sums(copies));
    return lanes[0];
}

/* exp(x) for |x| <= 2^squarings: a cubic for exp(x / 2^squarings), squared that many times. */
FW_INLINE vec v_exp(vec x, const int squarings) {
    const float s = 1.0f / (float)(1 << squarings);
    vec power = v_fma(x, v_set(s * s * s / 6), v_set(s * s / 2));
    power = v_fma(x, v_fma(x, power, v_set(s)), v_set(1));
    FW_UNROLL
    for (int i = 0; i < squarings; i++)
        power = v_mul(power, power);
    return power;
}

#endif
