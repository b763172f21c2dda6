# The count-based methods: counting pairs, GloVe's tiles and steps, and LSA's sparse product.

cdef extern from "dispatch.h" nogil:
    ctypedef struct fw_pair_job:
        const int32_t *ids
        const int64_t *offsets
        int64_t sentences
        const int32_t *rows
        int32_t vocabulary, window, symmetric
        const double *weights

    ctypedef struct fw_stretch:
        int32_t *text
        int32_t *starts
        int32_t *places

    ctypedef struct fw_band:
        int64_t rows
        int64_t *starts
        int32_t *columns
        double *values

    ctypedef struct fw_tally:
        double *sums
        uint64_t *bits
        int32_t *touched

    ctypedef struct fw_cell:
        pass

    ctypedef struct fw_bias:
        pass

    ctypedef struct fw_tiling:
        int32_t words, groups, group_rows
        double x_max, x_exponent
        uint64_t seed

    ctypedef struct fw_glove_job:
        const fw_cell *cells
        const int64_t *tile_starts
        float *rows
        fw_bias *biases
        int32_t width, padded_width
        float rate

    ctypedef struct fw_product_job:
        int64_t rows
        const int64_t *starts
        const int32_t *columns
        const float *values
        const float *dense
        float *product
        int64_t width

    ctypedef struct counts_kernel "fw_kernel":
        double (*train_glove)(const fw_glove_job *job, fw_queue *queue) noexcept nogil
        void (*multiply_sparse)(const fw_product_job *job) noexcept nogil

    enum: FW_PLACES_AHEAD, FW_LINE
    int64_t fw_next_turn(fw_queue *queue)
    void fw_index_stretch(const fw_pair_job *job, int64_t begin, int64_t end, int64_t sentence,
                          const fw_stretch *stretch)
    int64_t fw_count_band(const fw_pair_job *job, const fw_stretch *stretches, int64_t count,
                          int32_t first, const fw_band *earlier, const fw_band *sum, int64_t room,
                          const fw_tally *tally, const fw_queue *queue)
    void fw_fill_tiles(const fw_tiling *tiling, const fw_band *bands, int32_t group,
                       fw_cell *cells, int64_t *ends)


def next_chunk(ChunkQueue queue not None):
    """The next chunk's number, or None when the queue is empty or stopped."""
    cdef int64_t turn = fw_next_turn(&queue.queue)
    return None if turn < 0 else queue.order[turn]


cdef int check_sparse(starts, columns, values, int64_t width) except -1:
    claim = "a sparse matrix's rows or columns lie outside it"
    insist(len(columns) == len(values), claim)
    longest_span(starts, len(columns), claim)
    return check_range(columns, 0, width, claim)


cdef fw_band as_band(int64_t[::1] starts, int32_t[::1] columns, double[::1] values) except *:
    return fw_band(starts.shape[0] - 1, &starts[0], &columns[0], &values[0])


cdef class PairJob:
    """A corpus, a vocabulary and a window, checked once."""

    cdef fw_pair_job job
    cdef object offsets, arrays

    def __cinit__(self, const int32_t[::1] ids not None, const int64_t[::1] offsets not None,
                  const int32_t[::1] rows not None, int32_t vocabulary,
                  const double[::1] weights not None, bint symmetric):
        insist(0 < vocabulary < MOST_ROWS and 0 < weights.shape[0] < 1 << 29
               and numpy.min(weights) > 0, "a size or a weight is out of range")
        longest_span(offsets, ids.shape[0], "sentence offsets must rise from 0 to the last token")
        check_range(ids, 0, rows.shape[0], "a token's id is not a word's")
        check_range(rows, -1, vocabulary, "a word's row lies outside the matrix")
        self.offsets, self.arrays = numpy.asarray(offsets), (ids, rows, weights)
        self.job = fw_pair_job(&ids[0], &offsets[0], offsets.shape[0] - 1, &rows[0], vocabulary,
                               <int32_t>weights.shape[0], symmetric, &weights[0])


cdef class Stretch:
    """The tokens from `begin` to just before `end`, indexed by word."""

    cdef fw_stretch stretch
    cdef PairJob job
    cdef int32_t[::1] text, starts, places

    def __cinit__(self, PairJob job not None, int64_t begin, int64_t end):
        insist(0 <= begin < end <= job.job.offsets[job.job.sentences] and end - begin < 1 << 29,
               "a stretch lies outside the text")
        cdef int64_t sentence = job.offsets.searchsorted(begin, "right") - 1
        self.job = job
        self.text = numpy.empty(2 * (end - begin + job.job.window + 1), numpy.int32)
        self.starts = numpy.zeros(job.job.vocabulary + 2, numpy.int32)
        self.places = numpy.zeros(end - begin + FW_PLACES_AHEAD, numpy.int32)
        self.stretch = fw_stretch(&self.text[0], &self.starts[0], &self.places[0])
        with nogil:
            fw_index_stretch(&job.job, begin, end, sentence, &self.stretch)


cdef class BandCounter:
    """One thread's means to add the pairs of some stretches to bands of at most `room` cells."""

    cdef PairJob job
    cdef tuple owners
    cdef fw_stretch *stretches
    cdef double[::1] sums, values
    cdef uint64_t[::1] bits
    cdef int32_t[::1] touched, columns

    def __cinit__(self, PairJob job not None, stretches, int64_t room):
        cdef Stretch stretch
        self.job, self.owners = job, tuple(stretches)
        self.stretches = <fw_stretch *>calloc(len(self.owners) + 1, sizeof(fw_stretch))
        if self.stretches == NULL:
            raise MemoryError("There is no memory for another counting thread. Lower threads.")
        for i, stretch in enumerate(self.owners):
            insist(stretch is not None and stretch.job is job, "a stretch is of another text")
            self.stretches[i] = stretch.stretch
        self.sums = numpy.zeros(job.job.vocabulary)
        self.bits = numpy.zeros(job.job.vocabulary // 64 + 1, numpy.uint64)
        self.touched = numpy.empty(job.job.vocabulary + 1, numpy.int32)
        self.columns, self.values = numpy.empty(room, numpy.int32), numpy.empty(room)

    def __dealloc__(self):
        free(self.stretches)

    def add(self, int32_t first, starts, columns, values, ChunkQueue queue not None):
        """The band's new starts, columns and values; None if the queue was stopped."""
        check_sparse(starts, columns, values, self.job.job.vocabulary)
        insist(0 <= first <= self.job.job.vocabulary + 1 - len(starts)
               and values.min(initial=1) > 0, "a band's rows or counts are out of range")
        new_starts = numpy.empty(len(starts), numpy.int64)
        cdef fw_band earlier = as_band(starts, columns, values)
        cdef fw_band total = as_band(new_starts, self.columns, self.values)
        cdef fw_tally tally = fw_tally(&self.sums[0], &self.bits[0], &self.touched[0])
        cdef int64_t cells, count = len(self.owners)
        with nogil:
            cells = fw_count_band(&self.job.job, self.stretches, count, first, &earlier, &total,
                                  self.columns.shape[0], &tally, &queue.queue)
        if queue.queue.stopped:
            return None
        insist(cells >= 0, "the words' counts are too low for the text")
        return new_starts, numpy.array(self.columns[:cells]), numpy.array(self.values[:cells])


cdef class GloveTiles:
    """A square matrix's cells in `groups` x `groups` shuffled tiles, once each group is filled."""

    cdef fw_tiling tiling
    cdef fw_band *bands
    cdef list arrays
    cdef set unfilled
    cdef int64_t[::1] group_starts
    cdef readonly object cells, starts

    def __cinit__(self, bands, int32_t groups, double x_max, double x_exponent, uint64_t seed):
        self.arrays = [band[1:] for band in bands]
        sizes = numpy.concatenate([numpy.diff(band[0]) for band in self.arrays])
        cdef int32_t words = len(sizes)
        insist(0 < groups <= words < MOST_ROWS // 2, "a size is out of range")
        self.bands = <fw_band *>calloc(len(self.arrays), sizeof(fw_band))
        if self.bands == NULL:
            raise MemoryError("There is no memory for GloVe's cells. Raise min_count.")
        for i, (starts, columns, values) in enumerate(self.arrays):
            check_sparse(starts, columns, values, words)
            self.bands[i] = as_band(starts, columns, values)
        self.tiling = fw_tiling(words, groups, (words - 1) // groups + 1, x_max, x_exponent, seed)
        self.group_starts = numpy.cumsum([0] + [sizes[g::groups].sum() for g in range(groups)])
        fields = [("word", "i4"), ("context", "i4"), ("log_count", "f4"), ("weight", "f4")]
        self.cells = numpy.empty(sizes.sum(), fields)
        self.starts = numpy.zeros(<int64_t>groups * groups + 1, numpy.int64)
        self.unfilled = set(range(groups))

    def __dealloc__(self):
        free(self.bands)

    def fill(self, int32_t group):
        """Fill one group's tiles. Threads may fill different groups at once."""
        insist(group in self.unfilled, "a group is unknown or already filled")
        cdef int64_t first = self.group_starts[group], groups = self.tiling.groups
        cdef unsigned char[::1] cells = self.cells[first:].view(numpy.uint8)
        ends = numpy.zeros(groups, numpy.int64)
        cdef int64_t[::1] view = ends
        with nogil:
            fw_fill_tiles(&self.tiling, self.bands, group, <fw_cell *>&cells[0], &view[0])
        self.starts[1 + group * groups:1 + (group + 1) * groups] = first + ends
        self.unfilled.remove(group)
        if not self.unfilled:
            self.arrays = None

    def train(self, str kernel, float[:, ::1] rows not None, float[:, ::1] biases not None,
              int32_t width, float rate, ChunkQueue queue not None):
        """Train the tiles that this thread draws from `queue`. Returns their summed loss."""
        cdef const counts_kernel *steps = <const counts_kernel *>find_kernel(kernel)
        insist(not self.unfilled, "some tiles are not filled")
        insist(rows.shape[0] == biases.shape[0] == 2 * self.tiling.groups * self.tiling.group_rows
               and biases.shape[1] == 2 and rows.shape[1] % (2 * FW_LINE) == 0
               and 0 < width <= rows.shape[1] // 2 < 1 << 24,
               "each word and each context needs a padded row and a bias")
        cdef const int64_t[::1] starts = self.starts
        queue.check(starts.shape[0] - 1)
        cdef const unsigned char[::1] cells = self.cells.view(numpy.uint8)
        cdef fw_glove_job job = fw_glove_job(
            <const fw_cell *>&cells[0], &starts[0], &rows[0, 0], <fw_bias *>&biases[0, 0], width,
            <int32_t>(rows.shape[1] // 2), rate)
        cdef double loss
        with nogil:
            loss = steps.train_glove(&job, &queue.queue)
        return loss


def multiply_sparse(str kernel, const int64_t[::1] starts not None,
                    const int32_t[::1] columns not None, const float[::1] values not None,
                    const float[:, ::1] dense not None, float[:, ::1] product not None):
    """Write the product of the sparse rows and `dense` to `product`."""
    cdef const counts_kernel *steps = <const counts_kernel *>find_kernel(kernel)
    check_sparse(starts, columns, values, dense.shape[0])
    insist(product.shape[0] == starts.shape[0] - 1 and product.shape[1] == dense.shape[1]
           and dense.shape[1] % FW_LINE == 0, "the matrices' shapes do not match")
    cdef fw_product_job job = fw_product_job(product.shape[0], &starts[0], &columns[0], &values[0],
                                             &dense[0, 0], &product[0, 0], dense.shape[1])
    with nogil:
        steps.multiply_sparse(&job)
