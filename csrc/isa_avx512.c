#include "dispatch.h"

#ifdef FW_X86
#include <immintrin.h>

#if defined(__clang__)
#pragma clang attribute push(                                                                      \
    __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw,avx512vnni,avx2,fma,prfchw"))),      \
    apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx512f,avx512dq,avx512vl,avx512bw,avx512vnni,avx2,fma,prfchw")
#endif

#define FW_AVX512
#define FW_KERNEL fw_kernel_avx512
#define FW_KERNEL_NAME "avx512"
#define FW_SHORT_KERNEL fw_short_kernel_avx512
#include "kernel.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
