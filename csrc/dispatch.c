#include "dispatch.h"

extern const fw_kernel fw_kernel_avx512, fw_kernel_avx2, fw_kernel_neon, fw_kernel_portable;

#ifdef FW_X86
#if defined(__GNUC__) || defined(__clang__)
#include <cpuid.h>

static void cpu_id(int leaf, int *registers) {
    __cpuid_count(leaf, 0, registers[0], registers[1], registers[2], registers[3]);
}

static uint64_t saved_registers(void) {
    uint32_t low, high;
    __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#else
static void cpu_id(int leaf, int *registers) { __cpuidex(registers, leaf, 0); }
static uint64_t saved_registers(void) { return _xgetbv(0); }
#endif

static int has_all(uint64_t bits, uint64_t wanted) { return (bits & wanted) == wanted; }

/* The CPU must have the instructions, and the system must save the registers that they use. */
static int add_x86_kernels(const fw_kernel **kernels) {
    const uint32_t fma_osxsave_avx = 1u << 12 | 1u << 27 | 1u << 28, avx2 = 1u << 5;
    const uint32_t avx512_f_dq_bw_vl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31, vnni = 1u << 11;
    const uint64_t ymm_state = 0x06, zmm_state = 0xE6;
    int top[4], basic[4], extended[4], count = 0;
    cpu_id(0, top);
    cpu_id(1, basic);
    if (top[0] < 7 || !has_all((uint32_t)basic[2], fma_osxsave_avx))
        return 0;
    cpu_id(7, extended);
    if (has_all((uint32_t)extended[1], avx2 | avx512_f_dq_bw_vl) &&
        has_all((uint32_t)extended[2], vnni) && has_all(saved_registers(), zmm_state))
        kernels[count++] = &fw_kernel_avx512;
    if (has_all((uint32_t)extended[1], avx2) && has_all(saved_registers(), ymm_state))
        kernels[count++] = &fw_kernel_avx2;
    return count;
}
#endif

int fw_supported_kernels(const fw_kernel **kernels) {
    int count = 0;
#if defined(FW_X86)
    count = add_x86_kernels(kernels);
#elif defined(FW_ARM)
    kernels[count++] = &fw_kernel_neon;
#endif
    kernels[count++] = &fw_kernel_portable;
    return count;
}
