# Word2vec: its tables, the job that the threads share, and one thread's worker.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int16_t
from libc.stdlib cimport calloc, free

import numpy

cdef extern from "sampling.h" nogil:
    ctypedef struct fw_alias:
        pass
    ctypedef struct fw_noise:
        const fw_alias *table
        const uint32_t *run_starts
        uint32_t runs
    void fw_draw(fw_noise noise, uint64_t seed, uint64_t first, int count, uint32_t *rows)
    uint64_t fw_random(uint64_t seed, uint64_t counter)
    void fw_build_alias(const double *weights, uint32_t size, fw_alias *table)

cdef extern from "huffman.h" nogil:
    void fw_build_tree(const int64_t *counts, const int64_t *by_count, int32_t words,
                       int32_t *step_into, int64_t *node_counts, int64_t *path_starts)
    void fw_write_paths(const int32_t *step_into, const int64_t *path_starts, int32_t words,
                        int32_t *steps)

cdef extern from "dispatch.h" nogil:
    ctypedef struct fw_matrix:
        char *rows
        int32_t hot_first, hot_count
        const float *heat

    ctypedef struct fw_word_use:
        pass

    ctypedef struct fw_part:
        pass

    enum: FW_INPUTS, FW_OUTPUTS, FW_NODES, FW_MATRICES, FW_LINE_BYTES

    ctypedef struct fw_job:
        const int32_t *ids
        const int64_t *offsets
        int64_t sentences
        const fw_word_use *words
        fw_matrix matrices[3]
        int32_t vocabulary, width, stride, crowded_at
        float scale
        const float *locks
        int32_t skip_gram, cbow_mean, shrink_windows, softmax, reach, negative
        uint32_t window
        fw_noise noise
        float top_noise_share
        const int64_t *path_starts
        const int32_t *path_steps
        const int64_t *ngram_starts
        const fw_part *parts
        const float *word_sizes
        int32_t longest_path, chunk_tokens, merge_positions
        uint64_t seed
        double first_rate, last_rate
        fw_queue *queue
        int64_t *merges
        int *crowded

    ctypedef struct fw_totals:
        int64_t tokens, positions, predictions, cells
        double loss

    ctypedef struct fw_worker:
        fw_totals totals

    ctypedef struct fw_packing:
        float *floats
        int16_t *shorts
        int64_t rows, float_stride, short_stride
        int32_t width
        float scale

    ctypedef struct fw_short_kernel:
        int (*train_word2vec)(fw_worker *worker, int64_t most_chunks) noexcept nogil
        void (*pack)(const fw_packing *job) noexcept nogil
        void (*unpack)(const fw_packing *job, int only_changes) noexcept nogil

    ctypedef struct word2vec_kernel "fw_kernel":
        const fw_short_kernel *short_rows
        int (*train_word2vec)(fw_worker *worker, int64_t most_chunks) noexcept nogil
        void (*fill_uniform)(float *numbers, int64_t count, uint64_t seed,
                             float bound) noexcept nogil

    size_t fw_worker_size(const fw_job *job)
    fw_worker *fw_worker_init(void *memory, const fw_job *job, uint64_t number)

# Twice a node's number must fit in a planned output's code.
cdef int64_t MOST_ROWS = 1 << 29


cdef class NoiseTable:
    """Draws words in proportion to their weights."""

    cdef fw_noise noise
    cdef uint32_t[:, ::1] table
    cdef uint32_t[::1] starts
    cdef int64_t words
    cdef double top_share

    def __cinit__(self, const double[::1] weights not None):
        values = numpy.asarray(weights)
        self.words = len(values)
        insist(0 < self.words < MOST_ROWS and values.min() >= 0 and 0 < values.sum() < numpy.inf,
               "the weights of the negative samples must be finite, and not all zero")
        self.top_share = values.max() / values.sum()
        starts = numpy.flatnonzero(numpy.r_[True, values[1:] != values[:self.words - 1], True])
        cdef double[::1] run_weights = values[starts[:len(starts) - 1]] * numpy.diff(starts)
        self.starts = starts.astype(numpy.uint32)
        self.table = numpy.empty((run_weights.shape[0], 2), numpy.uint32)
        self.noise.table, self.noise.run_starts = <fw_alias *>&self.table[0, 0], &self.starts[0]
        self.noise.runs = <uint32_t>run_weights.shape[0]
        fw_build_alias(&run_weights[0], self.noise.runs, <fw_alias *>&self.table[0, 0])

    def draw(self, int count, uint64_t seed):
        cdef uint32_t[::1] words = numpy.empty(count, numpy.uint32)
        fw_draw(self.noise, seed, 0, count, &words[0])
        return numpy.asarray(words)


def permutation(Py_ssize_t count, uint64_t seed):
    cdef int64_t[::1] order = numpy.arange(count, dtype=numpy.int64)
    cdef Py_ssize_t i, other
    with nogil:
        for i in range(1, count):
            other = fw_random(seed, i) % <uint64_t>(i + 1)
            order[i], order[other] = order[other], order[i]
    return numpy.asarray(order)


def huffman_paths(const int64_t[::1] counts not None):
    """Where each word's path starts, and the steps (2 * node + bit) of all paths."""
    values = numpy.asarray(counts)
    insist(0 < counts.shape[0] < MOST_ROWS and values.min() >= 0
           and values.sum(dtype=float) < 2.0**62, "counts must be between 0 and 2**62 in all")
    cdef int32_t words = <int32_t>counts.shape[0]
    cdef const int64_t[::1] by_count = words - 1 - numpy.argsort(values[::-1], kind="stable")
    cdef int32_t[::1] step_into = numpy.empty(2 * words - 1, numpy.int32)
    cdef int64_t[::1] node_counts = numpy.empty(words, numpy.int64)
    cdef int64_t[::1] starts = numpy.empty(words + 1, numpy.int64)
    with nogil:
        fw_build_tree(&counts[0], &by_count[0], words, &step_into[0], &node_counts[0], &starts[0])
    cdef int32_t[::1] steps = numpy.empty(starts[words], numpy.int32)
    with nogil:
        fw_write_paths(&step_into[0], &starts[0], words, &steps[0])
    return numpy.asarray(starts), numpy.asarray(steps)


cdef int check_range(values, int64_t low, int64_t end, str claim) except -1:
    # In blocks, so that Ctrl-C is heard while a mapped array of billions is read.
    values = numpy.asarray(values)
    for start in range(0, len(values), 1 << 20):
        block = values[start:start + (1 << 20)]
        insist(low <= block.min() and block.max() < end, claim)
        PyErr_CheckSignals()
    return 0


cdef int64_t longest_span(const int64_t[::1] starts, int64_t total, str claim) except -1:
    """Checks that `starts` rises from 0 to `total`."""
    cdef int64_t i, longest = 0, spans = starts.shape[0] - 1
    cdef bint rises = spans >= 0 and starts[0] == 0 and starts[spans] == total
    with nogil:
        for i in range(spans):
            rises = rises and starts[i] <= starts[i + 1] <= total
            if rises:
                longest = max(longest, starts[i + 1] - starts[i])
    insist(rises, claim)
    return longest


cdef int64_t check_lists(const int64_t[::1] starts, const int32_t[::1] items, int64_t lists,
                         int64_t end, str claim) except -1:
    """Checks so many lists of numbers below `end`, and gives the length of the longest."""
    insist(starts is not None and items is not None and starts.shape[0] == lists + 1, claim)
    check_range(items, 0, end, claim)
    return longest_span(starts, items.shape[0], claim)


def has_short_rows(str kernel):
    return (<const word2vec_kernel *>find_kernel(kernel)).short_rows != NULL


def fill_uniform(str kernel, float[::1] numbers not None, uint64_t seed, float bound):
    cdef const word2vec_kernel *found = <const word2vec_kernel *>find_kernel(kernel)
    with nogil:
        found.fill_uniform(&numbers[0], numbers.shape[0], seed, bound)


cdef class Packing:
    """The same rows as floats and as 16-bit numbers, of which 1 is `scale`."""

    cdef fw_packing job
    cdef const fw_short_kernel *kernel
    cdef tuple arrays

    def __cinit__(self, str kernel, float[:, ::1] floats not None, int16_t[:, ::1] shorts not None,
                  int32_t width, float scale):
        self.kernel = (<const word2vec_kernel *>find_kernel(kernel)).short_rows
        insist(self.kernel != NULL and floats.shape[0] == shorts.shape[0]
               and 0 < width <= min(floats.shape[1], shorts.shape[1])
               and (<size_t>&shorts[0, 0] | 2 * shorts.shape[1]) % FW_LINE_BYTES == 0,
               "16-bit rows must match the floats, in whole cache lines")
        self.arrays = floats, shorts
        self.job = fw_packing(&floats[0, 0], &shorts[0, 0], floats.shape[0], floats.shape[1],
                              shorts.shape[1], width, scale)

    def pack(self):
        with nogil:
            self.kernel.pack(&self.job)

    def unpack(self, bint only_changes):
        with nogil:
            self.kernel.unpack(&self.job, only_changes)


cdef class Word2VecJob:
    """A corpus and the settings, checked once for all epochs."""

    cdef fw_job job
    cdef const word2vec_kernel *kernel
    cdef list arrays
    cdef dict hot, lengths
    cdef readonly int64_t chunks

    def __cinit__(self, *, str kernel, const int32_t[::1] ids not None,
                  const int64_t[::1] offsets not None, const int32_t[:, ::1] words not None,
                  int32_t vocabulary, int32_t width, const float[::1] locks, NoiseTable noise, tree,
                  ngrams, dict hot not None, bint skip_gram, bint cbow_mean, int64_t window,
                  bint shrink_windows, bint softmax, int32_t negative, int32_t chunk_tokens,
                  int32_t merge_positions):
        cdef fw_job *job = &self.job
        self.kernel = <const word2vec_kernel *>find_kernel(kernel)
        self.arrays, self.hot, self.lengths = [ids, offsets, words, locks, noise], hot, {}
        insist(0 < window and 0 <= negative < 1 << 14 and 0 < chunk_tokens < 1 << 24
               and 0 < vocabulary < MOST_ROWS and 0 < width < 1 << 24, "a size is out of range")
        insist(not softmax or (vocabulary < 1 << 24 and not negative and tree is None),
               "softmax must be the only objective")
        job.vocabulary, job.width, job.negative = vocabulary, width, negative
        job.skip_gram, job.cbow_mean, job.softmax = skip_gram, cbow_mean, softmax
        job.window, job.shrink_windows = min(window, (1 << 31) - 1), shrink_windows
        job.chunk_tokens, job.merge_positions = chunk_tokens, merge_positions

        cdef int64_t longest = longest_span(offsets, ids.shape[0],
                                            "sentence offsets must rise from 0 to the last token")
        insist(min(window, longest) < 1 << 29, "a size is out of range")
        job.reach = <int32_t>max(1, min(window, longest))
        check_range(ids, 0, words.shape[0], "a token's id is not a word's")
        insist(words.shape[1] == 2, "each word needs a row and a chance to be kept")
        check_range(words[:, 0], -1, vocabulary, "a word's row lies outside the matrix")
        job.ids, job.offsets, job.sentences = &ids[0], &offsets[0], offsets.shape[0] - 1
        job.words = <const fw_word_use *>&words[0, 0]
        self.chunks = (ids.shape[0] + chunk_tokens - 1) // chunk_tokens

        self.lengths["inputs"] = vocabulary
        if negative or softmax:
            self.lengths["outputs"] = vocabulary
        if negative:
            insist(noise is not None and noise.words == vocabulary,
                   "each word needs a share of the negative samples")
            job.noise, job.top_noise_share = noise.noise, noise.top_share
        if tree is not None:
            self.bind_tree(tree[0], tree[1])
        if ngrams is not None:
            self.bind_ngrams(ngrams[0], ngrams[1], ngrams[2])
        if locks is not None:
            insist(locks.shape[0] == vocabulary, "each word needs one lock factor")
            job.locks = &locks[0]

    cdef int bind_tree(self, const int64_t[::1] starts, const int32_t[::1] steps) except -1:
        claim = "each word needs a path through the tree's nodes"
        cdef int64_t words = self.job.vocabulary
        cdef int64_t longest = check_lists(starts, steps, words, 2 * words, claim)
        insist(longest < min(words, 1 << 14), claim)
        self.arrays += [starts, steps]
        self.lengths["nodes"] = words
        self.job.path_starts, self.job.path_steps = &starts[0], &steps[0]
        self.job.longest_path = <int32_t>longest
        return 0

    cdef int bind_ngrams(self, const int64_t[::1] starts, const int32_t[:, ::1] parts,
                         const float[::1] sizes) except -1:
        claim = "each word needs a list of parts, and a size"
        insist(starts is not None and parts is not None and sizes is not None, claim)
        insist(parts.shape[1] == 3
               and starts.shape[0] - 1 == sizes.shape[0] == self.job.vocabulary, claim)
        longest_span(starts, parts.shape[0], claim)
        check_range(parts[:, 0], 0, 1 << 31, claim)
        self.arrays += [starts, parts, sizes]
        self.lengths["inputs"] = int(numpy.max(parts[:, 0], initial=0)) + 1
        self.job.ngram_starts, self.job.word_sizes = &starts[0], &sizes[0]
        self.job.parts = <const fw_part *>&parts[0, 0]
        return 0


cdef dict MATRIX_NUMBERS = {"inputs": FW_INPUTS, "outputs": FW_OUTPUTS, "nodes": FW_NODES}


cdef class Word2VecPass:
    """A job on some matrices, over the chunks of a queue.

    For 16-bit rows, `scale` has what 1 is stored as, and the number at which workers return early.
    """

    cdef fw_job job
    cdef int (*train)(fw_worker *worker, int64_t most_chunks) noexcept nogil
    cdef list owners
    cdef int64_t merges
    cdef int crowded

    def __cinit__(self, Word2VecJob job not None, matrices, scale, ChunkQueue queue not None,
                  uint64_t seed, double first_rate, double last_rate):
        queue.check(job.chunks)
        self.job, self.owners = job.job, [job, queue]
        self.job.queue, self.job.seed = &queue.queue, seed
        self.job.first_rate, self.job.last_rate = first_rate, last_rate
        self.job.merges, self.job.crowded = &self.merges, &self.crowded
        if scale is None:
            self.train, self.job.scale = job.kernel.train_word2vec, 1
        else:
            insist(job.kernel.short_rows != NULL and not self.job.softmax and not self.job.locks
                   and (self.job.skip_gram or self.job.cbow_mean)
                   and max(first_rate, last_rate) < 0.49, "this job needs rows of floats")
            self.train = job.kernel.short_rows.train_word2vec
            self.job.scale, self.job.crowded_at = scale
        self.job.stride = matrices["inputs"].itemsize * matrices["inputs"].shape[1]
        for name, length in job.lengths.items():
            rows = matrices.get(name)
            insist(rows is not None and rows.dtype == (numpy.float32 if scale is None else "int16")
                   and rows.shape[1] == matrices["inputs"].shape[1] >= self.job.width
                   and len(rows) >= length, "every matrix needs rows of one length, for each word")
            self.bind(MATRIX_NUMBERS[name], rows.view(numpy.uint8), job.hot.get(name),
                      1 if scale is None else FW_LINE_BYTES)

    cdef int bind(self, int which, unsigned char[:, ::1] rows, hot, size_t boundary) except -1:
        cdef fw_matrix *matrix = &self.job.matrices[which]
        cdef const float[::1] heat
        insist((<size_t>&rows[0, 0] | self.job.stride) % boundary == 0 or not rows.shape[0],
               "16-bit rows must be whole cache lines")
        self.owners.append(rows)
        matrix.rows = <char *>&rows[0, 0]
        if hot is not None:
            heat = hot[1]
            insist(heat is not None and 0 <= hot[0] <= rows.shape[0] - heat.shape[0],
                   "the hot rows lie outside the matrix")
            self.owners.append(heat)
            matrix.hot_first, matrix.hot_count = hot[0], <int32_t>heat.shape[0]
            matrix.heat = &heat[0]
        return 0

    @property
    def worker_bytes(self):
        return fw_worker_size(&self.job)


cdef class Word2VecWorker:
    """One thread's part in one pass."""

    cdef Word2VecPass work
    cdef void *memory
    cdef fw_worker *worker

    def __cinit__(self, Word2VecPass work not None, uint64_t number):
        self.work = work
        with nogil:
            self.memory = calloc(fw_worker_size(&work.job), 1)
            if self.memory != NULL:
                self.worker = fw_worker_init(self.memory, &work.job, number)
        if self.memory == NULL:
            raise MemoryError("There is no memory for another training thread. Lower threads.")

    def __dealloc__(self):
        free(self.memory)

    def run(self, int64_t most_chunks=1 << 62):
        cdef bint more
        with nogil:
            more = self.work.train(self.worker, most_chunks)
        return more

    @property
    def totals(self):
        return self.worker.totals
