#include "sampling.h"

static uint32_t next_slot(const double *weights, uint32_t size, uint32_t from, double mean,
                          int heavy) {
    while (from < size && (weights[from] > mean) != heavy)
        from++;
    return from;
}

static fw_alias shared_slot(double share, uint32_t other) {
    return (fw_alias){(uint32_t)(FW_MAX(share, 0.0) * 4294967295.0), other};
}

/* One sweep: the current heavy item fills light slots until it is light itself, and then the next
 * heavy item fills its slot. Slots that rounding leaves over keep their own item. */
void fw_build_alias(const double *weights, uint32_t size, fw_alias *table) {
    double mean = 0;
    for (uint32_t i = 0; i < size; i++) {
        mean += weights[i] / size;
        table[i] = (fw_alias){UINT32_MAX, i};
    }
    uint32_t light = next_slot(weights, size, 0, mean, 0);
    uint32_t heavy = next_slot(weights, size, 0, mean, 1);
    double left = heavy < size ? weights[heavy] / mean : 0;
    while (heavy < size) {
        if (left >= 1) {
            if (light == size)
                break;
            table[light] = shared_slot(weights[light] / mean, heavy);
            left -= 1 - weights[light] / mean;
            light = next_slot(weights, size, light + 1, mean, 0);
        } else {
            uint32_t next = next_slot(weights, size, heavy + 1, mean, 1);
            if (next == size)
                break;
            table[heavy] = shared_slot(left, next);
            left += weights[next] / mean - 1;
            heavy = next;
        }
    }
}
