/* The one source from which every trainer's threads draw their chunks. */
#ifndef FW_QUEUE_H
#define FW_QUEUE_H

#include "compiler.h"

typedef struct {
    const int64_t *order;  /* chunk numbers, in the order in which they are handed out */
    int64_t length;        /* of `order` */
    volatile int stopped;  /* set from outside to end all workers soon */
    char own_line[64];     /* keeps the counter's traffic away from the fields above */
    volatile int64_t next; /* how many turns have been drawn */
    char own_line_end[64];
} fw_queue;

/* The next place in `order`, or -1 when there is no more to do. */
FW_INLINE int64_t fw_next_turn(fw_queue *queue) {
    int64_t turn = queue->stopped ? queue->length : fw_fetch_add(&queue->next, 1);
    return turn < queue->length ? turn : -1;
}

#endif
