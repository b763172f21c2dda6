#include "integer_table.h"

#include "word_table.h"

enum { AHEAD = 48 };

static inline uint64_t home(const fw_integer_table *table, int64_t value) {
    return fw_scramble((uint64_t)value ^ table->seed) >> 32 & (table->slot_count - 1);
}

int64_t fw_number_integers(fw_integer_table *shared, const int64_t *values, int64_t count,
                           int32_t *indexes) {
    fw_integer_table table = *shared; /* a copy stays in registers */
    uint64_t last = table.slot_count - 1;
    int64_t done = 0;
    for (; done < count; done++) {
        if (done + AHEAD < count) {
            uint64_t coming = home(&table, values[done + AHEAD]);
            fw_prefetch(&table.slots[coming]);
            fw_prefetch(&table.slots[(coming + 1) & last]);
        }
        int64_t value = values[done];
        uint64_t at = home(&table, value);
        while (table.slots[at].number && table.slots[at].value != value)
            at = (at + 1) & last;
        if (!table.slots[at].number) {
            if (table.size == table.room)
                break;
            table.values[table.size++] = value;
            table.slots[at] = (fw_integer_slot){value, table.size};
        }
        indexes[done] = (int32_t)(table.slots[at].number - 1);
    }
    /* In a loop without branches, many of these misses overlap. */
    for (int64_t at = 0; at < done; at++)
        table.counts[indexes[at]]++;
    shared->size = table.size;
    return done;
}
