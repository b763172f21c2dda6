# Similarity queries.

cdef extern from "dispatch.h" nogil:
    ctypedef struct fw_search_kernel "fw_kernel":
        void (*find_cosines)(const float *, int64_t, int64_t, const float *, float *) noexcept nogil


def find_cosines(
    str kernel,
    const float[:, ::1] matrix not None,
    const float[::1] query not None,
    float[::1] cosines not None,
):
    """Fill `cosines` with each row's cosine with `query`, which has length 1."""
    cdef const fw_search_kernel *chosen = <const fw_search_kernel *>find_kernel(kernel)
    if matrix.shape[0] != cosines.shape[0] or matrix.shape[1] != query.shape[0]:
        raise ValueError("The query or its scores do not fit the matrix.")
    with nogil:
        chosen.find_cosines(&matrix[0, 0], matrix.shape[0], matrix.shape[1], &query[0], &cosines[0])
