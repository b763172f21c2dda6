# Character n-grams, and the dictionary of a fastText file.

from libc.stdint cimport uint8_t
from libc.string cimport memchr

cdef extern from "ngrams.h" nogil:
    ctypedef struct fw_cutting:
        int32_t min_n, max_n
        uint32_t buckets
    int64_t fw_cut_ngrams(fw_cutting cutting, const uint8_t *word, int64_t length, int32_t *buckets)
    void fw_average_rows(const uint8_t *matrix, int64_t width, const int32_t *rows, int64_t count,
                         int64_t parts, float *sum)


def ngram_buckets(const uint8_t[::1] text not None, const int64_t[::1] offsets not None,
                  int32_t min_n, int32_t max_n, int32_t buckets):
    """For the words between `offsets`: where each one's n-grams start, and all their buckets."""
    longest_span(offsets, text.shape[0], "the words must fill their text")
    insist(buckets > 0, "n-grams need a bucket")
    cdef fw_cutting cutting = fw_cutting(min_n, max_n, buckets)
    cdef int64_t i, words = offsets.shape[0] - 1
    cdef int64_t[::1] starts = numpy.zeros(words + 1, numpy.int64)
    with nogil:
        for i in range(words):
            starts[i + 1] = starts[i] + fw_cut_ngrams(
                cutting, &text[offsets[i]], offsets[i + 1] - offsets[i], NULL)
    cdef int32_t[::1] found = numpy.empty(starts[words], numpy.int32)
    with nogil:
        for i in range(words):
            fw_cut_ngrams(
                cutting, &text[offsets[i]], offsets[i + 1] - offsets[i], &found[starts[i]])
    return numpy.asarray(starts), numpy.asarray(found)


def average_rows(matrix, const int64_t[::1] starts not None, const int32_t[::1] rows not None,
                 float[:, ::1] sums not None, int parts_so_far):
    """Add each list's rows to its sum, and make that a mean. Row -1 counts, and is zero."""
    claim = "each sum needs a list of rows of its own length"
    insist(matrix.dtype == numpy.float32 and matrix.shape[1:] == (sums.shape[1],)
           and starts.shape[0] == sums.shape[0] + 1, claim)
    check_range(rows, -1, len(matrix), claim)
    longest_span(starts, rows.shape[0], claim)
    cdef const uint8_t[:, ::1] data = matrix.view(numpy.uint8)
    cdef int64_t i, count
    with nogil:
        for i in range(sums.shape[0]):
            count = starts[i + 1] - starts[i]
            fw_average_rows(&data[0, 0], sums.shape[1], &rows[starts[i]], count,
                            parts_so_far + count, &sums[i, 0])


def entry_ends(const uint8_t[::1] data not None, int64_t most, uint8_t tail):
    """Where the first whole entries end. Each is some bytes, a NUL, and `tail` more bytes."""
    cdef int64_t count = 0, place = 0, size = data.shape[0]
    cdef int64_t[::1] ends = numpy.empty(min(most, size // (1 + tail)), numpy.int64)
    cdef const uint8_t *nul
    with nogil:
        while count < ends.shape[0] and place < size - tail:
            nul = <const uint8_t *>memchr(&data[place], 0, size - tail - place)
            if nul == NULL:
                break
            place = nul - &data[0] + 1 + tail
            ends[count] = place
            count += 1
    return numpy.asarray(ends)[:count]
