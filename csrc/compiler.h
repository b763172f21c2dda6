/* The few things that C11 leaves to the compiler. */
#ifndef FW_COMPILER_H
#define FW_COMPILER_H

#include <stdint.h>

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define FW_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define FW_ARM 1
#endif

/* fw_prefetch_far fills only the second cache, which can wait for more lines at once.
 * fw_prefetch_to_write takes the line from other cores, which the first write would else wait for.
 * A function that only prefetches must be FW_INLINE, or GCC drops it as having no effect.
 * fw_conceal hides a value, so that GCC does not work out, and spill, all that follows from it. */
#if defined(__GNUC__) || defined(__clang__)
#define FW_INLINE static inline __attribute__((always_inline))
#define FW_NOINLINE static __attribute__((noinline))
#ifdef __clang__
#define FW_UNROLL _Pragma("clang loop unroll(full)")
#else
#define FW_UNROLL _Pragma("GCC unroll 16")
#endif
#define fw_prefetch(address) __builtin_prefetch((address), 0, 3)
#define fw_prefetch_far(address) __builtin_prefetch((address), 0, 2)
#define fw_prefetch_to_write(address) __builtin_prefetch((address), 1, 3)
#define fw_conceal(value) __asm__ volatile("" : "+r"(value))
#define fw_fetch_add(counter, amount) __atomic_fetch_add((counter), (amount), __ATOMIC_RELAXED)
#else
#include <intrin.h>
#define FW_INLINE static __forceinline
#define FW_NOINLINE static __declspec(noinline)
#define FW_UNROLL
#ifdef FW_X86
#define fw_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define fw_prefetch_far(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)
#else
#define fw_prefetch(address) __prefetch(address)
#define fw_prefetch_far fw_prefetch
#endif
#define fw_prefetch_to_write fw_prefetch
#define fw_conceal(value) (void)(value)
#define fw_fetch_add(counter, amount) _InterlockedExchangeAdd64((counter), (amount))
#endif

/* Floats in a cache line. */
#define FW_LINE 16
#define FW_LINE_BYTES 64

#define FW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FW_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
