#include "dispatch.h"

#ifdef FW_X86
#include <immintrin.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma,prfchw"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx2,fma,prfchw")
#endif

#define FW_AVX2
#define FW_KERNEL fw_kernel_avx2
#define FW_KERNEL_NAME "avx2"
#define FW_SHORT_KERNEL fw_short_kernel_avx2
#include "kernel.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
