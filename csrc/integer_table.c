#include "integer_table.h"

#include "word_table.h"

/* A large table misses the cache twice for each value: at its slot, and then at its entry. */
enum { ENTRY_AHEAD = 16, SLOT_AHEAD = 2 * ENTRY_AHEAD };

static inline uint64_t home(const fw_integer_table *table, int64_t value) {
    return fw_scramble((uint64_t)value ^ table->seed) >> 32 & (table->slot_count - 1);
}

void fw_number_integers(fw_integer_table *shared, const int64_t *values, int64_t count,
                        int32_t *indexes) {
    fw_integer_table table = *shared; /* a copy stays in registers */
    for (int64_t at = 0; at < count; at++) {
        if (at + SLOT_AHEAD < count) {
            FW_TEXT_PREFETCH(&table.slots[home(&table, values[at + SLOT_AHEAD])]);
            uint32_t coming = table.slots[home(&table, values[at + ENTRY_AHEAD])];
            FW_TEXT_PREFETCH(&table.entries[coming - (coming > 0)]);
        }
        int64_t value = values[at];
        uint64_t slot = home(&table, value);
        uint32_t number;
        while ((number = table.slots[slot]) && table.entries[number - 1].value != value)
            slot = (slot + 1) & (table.slot_count - 1);
        if (!number) {
            table.entries[table.size] = (fw_integer){value, 0};
            table.slots[slot] = number = (uint32_t)++table.size;
        }
        table.entries[number - 1].count++;
        indexes[at] = (int32_t)number - 1;
    }
    shared->size = table.size;
}
