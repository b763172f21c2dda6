/* Giving memory back to the system. glibc keeps what is freed for later small requests, which
 * training never makes. */
#ifndef FW_PAGES_H
#define FW_PAGES_H

/* As `free`, once reading is over. Memory that will be used again is cheaper to keep. */
void fw_free_pages(void *block);

void fw_return_freed_memory(void);

#endif
