# What every trainer's binding shares: the kernels and the queue of chunks.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

cdef extern from "dispatch.h" nogil:
    ctypedef struct fw_queue:
        const int64_t *order
        int64_t length
        int stopped
        int64_t next

    ctypedef struct fw_kernel:
        const char *name

    enum: FW_MOST_KERNELS
    int fw_supported_kernels(const fw_kernel **kernels)


# Asked once: in a virtual machine, each question to the CPU traps to the host.
cdef const fw_kernel *supported[FW_MOST_KERNELS]
cdef int supported_count = fw_supported_kernels(supported)


def kernel_names():
    return [supported[i].name.decode() for i in range(supported_count)]


cdef const fw_kernel *find_kernel(str name) except NULL:
    return supported[<int>kernel_names().index(name)]


cdef int insist(bint holds, str claim) except -1:
    if not holds:
        raise ValueError(f"The trainer was given inconsistent data: {claim}.")
    return 0


cdef class ChunkQueue:
    """Hands out the chunk numbers in `order`, each once, to any number of threads."""

    cdef fw_queue queue
    cdef const int64_t[::1] order

    def __cinit__(self, const int64_t[::1] order not None):
        self.order = order
        self.queue.length = order.shape[0]
        self.queue.order = &order[0]

    cdef int check(self, int64_t chunks) except -1:
        cdef int64_t i
        for i in range(self.queue.length):
            insist(0 <= self.order[i] < chunks, "a chunk lies outside the data")
        return 0

    def stop(self):
        self.queue.stopped = 1

    def resume(self):
        self.queue.stopped = 0

    @property
    def share_drawn(self):
        return min(1.0, self.queue.next / <double>max(1, self.queue.length))
