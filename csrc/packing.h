/* Between rows of floats and rows of 16-bit numbers. */
#ifndef FW_PACKING_H
#define FW_PACKING_H

#include "short_rows.h"

/* The vector at `d` of a row of `width` floats, with zeros past its end. */
FW_INLINE vec get_floats(const float *row, int d, int width) {
    return width > d ? v_get(row + d, FW_MIN(width - d, LANES)) : v_set(0);
}

FW_INLINE unit rounded(vec floats, float scale) {
    return X86(cvtps_epi32)(v_mul(floats, v_set(scale)));
}

FW_INLINE unit packed(const fw_packing *job, const float *floats, int d) {
    return X86(packs_epi32)(rounded(get_floats(floats, d, job->width), job->scale),
                            rounded(get_floats(floats, d + LANES, job->width), job->scale));
}

static void pack_rows(const fw_packing *shared) {
    const fw_packing job = *shared;
    for (int64_t row = 0; row < job.rows; row++)
        for (int d = 0; d < job.short_stride; d += 2 * LANES)
            *(unit *)(job.shorts + row * job.short_stride + d) =
                packed(&job, job.floats + row * job.float_stride, d);
}

FW_INLINE int has_changed(const fw_packing *job, const float *floats, const unit *units) {
    for (int d = 0; d < job->width; d += 2 * LANES)
        if (!is_zero(X86_WHOLE(xor)(units[d / (2 * LANES)], packed(job, floats, d))))
            return 1;
    return 0;
}

/* With `only_changes`, a row that training did not change keeps its finer digits. */
static void unpack_rows(const fw_packing *shared, int only_changes) {
    const fw_packing job = *shared;
    for (int64_t row = 0; row < job.rows; row++) {
        float *floats = job.floats + row * job.float_stride;
        const unit *units = (const unit *)(job.shorts + row * job.short_stride);
        if (only_changes && !has_changed(&job, floats, units))
            continue;
        for (int d = 0; d < job.width; d += LANES) {
            const unit both = units[d / (2 * LANES)];
            const unit doubled =
                d / LANES % 2 ? X86(unpackhi_epi16)(both, both) : X86(unpacklo_epi16)(both, both);
            const vec numbers = X86(cvtepi32_ps)(X86(srai_epi32)(doubled, 16));
            v_put(floats + d, v_mul(numbers, v_set(1 / job.scale)), FW_MIN(job.width - d, LANES));
        }
    }
}

#endif
