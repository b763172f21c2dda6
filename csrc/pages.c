#define _DEFAULT_SOURCE
#include "pages.h"

#include <stdint.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

void fw_free_pages(void *block) {
#ifdef __GLIBC__
    /* malloc_trim does not reach the end of another thread's arena. */
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t first = ((uintptr_t)block + page - 1) & -page;
    const uintptr_t end = ((uintptr_t)block + malloc_usable_size(block)) & -page;
    if (first < end)
        madvise((void *)first, end - first, MADV_DONTNEED);
#endif
    free(block);
}

void fw_return_freed_memory(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
