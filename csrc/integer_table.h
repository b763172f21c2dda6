/* A hash table that counts integers, and numbers them in the order in which they first come. */
#ifndef FW_INTEGER_TABLE_H
#define FW_INTEGER_TABLE_H

#include <stdint.h>

typedef struct {
    int64_t value, count;
} fw_integer;

typedef struct {
    uint32_t *slots;     /* an entry's index plus one; 0 marks a free slot */
    uint64_t slot_count; /* a power of two */
    fw_integer *entries;
    int64_t size;
    uint64_t seed;
} fw_integer_table;

/* Writes each value's index. The table has room for all of them to be new, and a slot to spare. */
void fw_number_integers(fw_integer_table *table, const int64_t *values, int64_t count,
                        int32_t *indexes);

#endif
