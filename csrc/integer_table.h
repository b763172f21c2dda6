/* A hash table that counts integers, and numbers them in the order in which they first come. */
#ifndef FW_INTEGER_TABLE_H
#define FW_INTEGER_TABLE_H

#include <stdint.h>

/* With the value in its slot, finding one misses the cache only once. */
typedef struct {
    int64_t value;
    int64_t number; /* the value's index plus one; 0 marks a free slot */
} fw_integer_slot;

typedef struct {
    fw_integer_slot *slots;
    uint64_t slot_count;      /* a power of two, above `room` */
    int64_t *values, *counts; /* by index; the counts start as zeros */
    int64_t size, room;
    uint64_t seed;
} fw_integer_table;

/* Writes each value's index, until a new one finds no room. Returns how many it wrote. */
int64_t fw_number_integers(fw_integer_table *table, const int64_t *values, int64_t count,
                           int32_t *indexes);

#endif
