/* Giving memory back to the system. glibc keeps what is freed for later small requests, which
 * training never makes. */
#ifndef FW_PAGES_H
#define FW_PAGES_H

/* As `free`, for a block that a reading thread may have allocated. */
void fw_free_pages(void *block);

void fw_return_freed_memory(void);

#endif
