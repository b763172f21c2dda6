cimport cython
from cpython.bytes cimport PyBytes_AsString, PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_GetItem
from cpython.number cimport PyNumber_Index
from cpython.object cimport PyObject
from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy


cdef extern from "tokens.h" nogil:
    enum:
        FW_SHARD_BITS
        FW_SHARDS
        FW_LONGEST_WORD
        FW_MARK_TOKEN
        FW_MARK_END

    ctypedef enum fw_text_status:
        FW_TEXT_OK
        FW_TEXT_NO_MEMORY
        FW_TEXT_LONG_WORD
        FW_TEXT_NOT_UTF8
        FW_TEXT_NUL

    ctypedef struct fw_word:
        int64_t count
        int64_t first
        size_t start
        uint32_t length

    ctypedef struct fw_word_table:
        fw_word *words
        uint8_t *bytes
        size_t size

    ctypedef struct fw_splitter:
        int32_t *ends
        size_t id_count
        size_t end_count
        size_t line_count
        size_t *shard_starts

    fw_text_status fw_split(fw_splitter *, const uint8_t *, size_t, int, uint64_t)
    fw_text_status fw_merge_shard(fw_splitter *, fw_word_table *, int, int64_t)
    void fw_write_shared_ids(const fw_splitter *, int32_t *)
    void fw_free_splitter(fw_splitter *)
    void fw_free_words(fw_word_table *)
    void fw_prefetch(const void *)


cdef extern from "pages.h" nogil:
    void fw_return_freed_memory()


cdef extern from "Python.h":
    bint PyLong_CheckExact(PyObject *)
    long long PyLong_AsLongLongAndOverflow(PyObject *, int *) except? -1


def return_freed_memory():
    fw_return_freed_memory()


@cython.final
cdef class WordCounter:
    """The words that any number of `Splitter`s have met, under provisional ids."""

    cdef fw_word_table shards[FW_SHARDS]
    cdef PyThread_type_lock locks[FW_SHARDS]
    cdef uint64_t seed
    cdef readonly int64_t size

    def __cinit__(self, uint64_t seed):
        self.seed = seed | 1
        for shard in range(<int>FW_SHARDS):
            self.locks[shard] = PyThread_allocate_lock()
            if not self.locks[shard]:
                raise MemoryError()

    def __dealloc__(self):
        for shard in range(<int>FW_SHARDS):
            fw_free_words(&self.shards[shard])
            if self.locks[shard]:
                PyThread_free_lock(self.locks[shard])

    cdef fw_text_status merge(
        self, fw_splitter *splitter, int64_t block_number, int64_t *added
    ) noexcept nogil:
        cdef fw_text_status status = FW_TEXT_OK
        cdef int step, shard
        for step in range(<int>FW_SHARDS):
            # Neighbouring blocks start far apart, so that threads do not queue for one lock.
            shard = (block_number * 97 + step) % <int>FW_SHARDS
            if splitter.shard_starts[shard] == splitter.shard_starts[shard + 1]:
                continue
            PyThread_acquire_lock(self.locks[shard], WAIT_LOCK)
            added[0] -= self.shards[shard].size
            status = fw_merge_shard(splitter, &self.shards[shard], shard, block_number)
            added[0] += self.shards[shard].size
            PyThread_release_lock(self.locks[shard])
            if status != FW_TEXT_OK:
                break
        return status

    def describe(self, int32_t[::1] ids, int64_t[::1] counts, int64_t[::1] firsts):
        """Fill in each word's provisional id, count and order key. No splitter may be running."""
        cdef size_t index
        cdef Py_ssize_t at = 0
        cdef int shard
        if not ids.shape[0] == counts.shape[0] == firsts.shape[0] == self.size:
            raise ValueError("The arrays must have one place for each word.")
        with nogil:
            for shard in range(<int>FW_SHARDS):
                for index in range(self.shards[shard].size):
                    ids[at] = <int32_t>(index << <int>FW_SHARD_BITS | shard)
                    counts[at] = self.shards[shard].words[index].count
                    firsts[at] = self.shards[shard].words[index].first
                    at += 1

    cdef inline const fw_word *word_of(self, int32_t id) noexcept:
        return &self.shards[id % <int>FW_SHARDS].words[id >> <int>FW_SHARD_BITS]

    cdef inline const char *bytes_of(self, int32_t id) noexcept:
        return <const char *>self.shards[id % <int>FW_SHARDS].bytes + self.word_of(id).start

    def words(self, const int32_t[::1] ids):
        """The words of these provisional ids.

        Made in this order, they lie so in memory, and no later walk through them misses the cache.
        """
        cdef Py_ssize_t at, count = ids.shape[0]
        cdef int32_t id
        cdef list words = []
        for at in range(count):
            id = ids[at]
            if id < 0 or <size_t>id >> <int>FW_SHARD_BITS >= self.shards[id % <int>FW_SHARDS].size:
                raise ValueError("An id lies outside the vocabulary.")
        for at in range(count):
            fw_prefetch(self.word_of(ids[min(at + 32, count - 1)]))
            fw_prefetch(self.bytes_of(ids[min(at + 16, count - 1)]))
            id = ids[at]
            words.append(PyUnicode_DecodeUTF8(self.bytes_of(id), self.word_of(id).length, NULL))
            if not at & 0xFFFF:
                PyErr_CheckSignals()
        return words


@cython.final
cdef class Splitter:
    """One thread's scratch space for turning blocks of UTF-8 into ids."""

    cdef fw_splitter state

    def __dealloc__(self):
        fw_free_splitter(&self.state)

    def split(self, const uint8_t[::1] text, bint items, WordCounter counter not None,
              int64_t block_number):
        """Return the fault (or None), the lines before it, and int32 ids and sentence ends."""
        cdef fw_text_status status
        cdef int64_t added = 0
        cdef const uint8_t *start = &text[0] if text.shape[0] else <const uint8_t *>b""
        if text.shape[0] >= 1 << 30 or not 0 <= block_number < 1LL << 32:
            raise ValueError("The block's size or number is out of range.")
        with nogil:
            status = fw_split(&self.state, start, text.shape[0], items, counter.seed)
            if status == FW_TEXT_OK:
                status = counter.merge(&self.state, block_number, &added)
        counter.size += added
        if status == FW_TEXT_NO_MEMORY:
            raise MemoryError("The text's vocabulary does not fit in memory. Read less text.")
        if status != FW_TEXT_OK:
            fault = {FW_TEXT_LONG_WORD: "long", FW_TEXT_NOT_UTF8: "bytes", FW_TEXT_NUL: "nul"}
            return fault[status], self.state.line_count, b"", b""
        ids = PyBytes_FromStringAndSize(NULL, 4 * self.state.id_count)
        cdef int32_t *out = <int32_t *>PyBytes_AsString(ids)
        with nogil:
            fw_write_shared_ids(&self.state, out)
        ends = PyBytes_FromStringAndSize(<char *>self.state.ends, 4 * self.state.end_count)
        return None, self.state.line_count, ids, ends


cdef object plain_integer(token):
    """The int that one of NumPy's or an enum stands for, or None."""
    try:
        return None if isinstance(token, bool) else PyNumber_Index(token)
    except TypeError:
        return None


@cython.final
cdef class ItemPacker:
    """Copies strings and token lists into blocks for `Splitter`, each as soon as it is yielded.

    `as_item(item, position)` makes a string or a list of any other item. `convert(item, position)`
    is asked about one that still cannot be packed, and returns one that can, or raises.
    """

    cdef object items, as_item, convert
    cdef uint8_t *block
    cdef Py_ssize_t used, room
    cdef readonly int64_t position

    def __cinit__(self, items, as_item, convert):
        self.items = iter(items)
        self.as_item, self.convert = as_item, convert

    def __dealloc__(self):
        free(self.block)

    cdef inline int reserve(self, Py_ssize_t size) except -1:
        cdef void *larger
        if self.used + size > self.room:
            larger = realloc(self.block, 2 * (self.used + size))
            if not larger:
                raise MemoryError()
            self.block = <uint8_t *>larger
            self.room = 2 * (self.used + size)
        return 0

    cdef bint add(self, item) except -1:
        cdef Py_ssize_t size
        cdef const char *text
        if isinstance(item, str):
            text = PyUnicode_AsUTF8AndSize(item, &size)
            self.reserve(size)
            if size:
                memcpy(self.block + self.used, text, size)
            self.used += size
            return True
        for token in <list?>item:
            text = PyUnicode_AsUTF8AndSize(token, &size)
            if size > FW_LONGEST_WORD:
                return False
            self.reserve(size + 3)
            self.block[self.used] = FW_MARK_TOKEN
            self.block[self.used + 1] = size & 0xFF
            self.block[self.used + 2] = size >> 8
            memcpy(self.block + self.used + 3, text, size)
            self.used += size + 3
        return True

    def pack(self, Py_ssize_t size, Py_ssize_t longest):
        """Return a block of about `size` bytes, and the item longer than `longest` that ended it.

        That item, if there is one, is left to the caller. Both are empty once the items run out.
        """
        cdef Py_ssize_t start
        cdef bint packed
        too_long = None
        self.used = 0
        for item in self.items:
            if type(item) is not list and type(item) is not str:
                item = self.as_item(item, self.position)
            self.position += 1
            if isinstance(item, (list, str)) and len(item) > longest:
                too_long = item
                break
            start = self.used
            try:
                packed = self.add(item)
            except (TypeError, UnicodeError):
                packed = False
            if not packed:
                self.used = start
                if not self.add(self.convert(item, self.position - 1)):
                    raise ValueError("A token is too long.")
            self.reserve(1)
            self.block[self.used] = FW_MARK_END
            self.used += 1
            if self.used >= size:
                break
        return PyBytes_FromStringAndSize(<char *>self.block, self.used), too_long

    cdef bint add_integers(self, list tokens) except -1:
        cdef Py_ssize_t at, size = len(tokens)
        cdef int is_too_large = 0
        cdef PyObject *token
        self.reserve(8 * size)
        cdef int64_t *values = <int64_t *>(self.block + self.used)
        for at in range(size):  # Integers that many lists share lie all over the memory.
            fw_prefetch(PyList_GetItem(tokens, at))
        for at in range(size):
            token = PyList_GetItem(tokens, at)
            if not PyLong_CheckExact(token):
                if (number := plain_integer(<object>token)) is None:
                    return False
                token = <PyObject *>number
            values[at] = PyLong_AsLongLongAndOverflow(token, &is_too_large)
            if is_too_large:
                return False
        self.used += 8 * size
        return True

    def pack_integers(self, int64_t[::1] ends):
        """Return int64 tokens, about as many as `ends` has room for, and the lists' number.

        Also returns the item that ended them, if `convert` made no list of one.
        """
        cdef Py_ssize_t lists = 0
        other = None
        self.used = 0
        if not ends.shape[0]:
            raise ValueError("There is no room for the ends.")
        for item in self.items:
            if type(item) is not list:
                item = self.as_item(item, self.position)
            if type(item) is not list or not self.add_integers(item):
                item = self.convert(item, self.position)
                if type(item) is not list:
                    other = item
                    break
                if not self.add_integers(item):
                    raise ValueError("A token is no integer.")
            self.position += 1
            ends[lists] = self.used // 8
            lists += 1
            if self.used // 8 + lists >= ends.shape[0]:
                break
        return PyBytes_FromStringAndSize(<char *>self.block, self.used), lists, other


cdef extern from "integer_table.h" nogil:
    ctypedef struct fw_integer_slot:
        pass

    ctypedef struct fw_integer_table:
        fw_integer_slot *slots
        uint64_t slot_count
        int64_t *values
        int64_t *counts
        int64_t size
        int64_t room
        uint64_t seed

    int64_t fw_number_integers(fw_integer_table *, const int64_t *, int64_t, int32_t *)


@cython.final
cdef class IntegerTable:
    """Writes each new integer to `values`, and counts it. `slots` and `counts` start as zeros."""

    cdef fw_integer_table table
    cdef object arrays

    def __cinit__(
        self, int64_t[:, ::1] slots, int64_t[::1] values, int64_t[::1] counts, uint64_t seed
    ):
        cdef int64_t count = slots.shape[0], room = values.shape[0]
        is_sound = 0 < room < min(count, 1LL << 31) and not count & (count - 1)
        if not is_sound or slots.shape[1] != 2 or counts.shape[0] != room:
            raise ValueError("The slots, values and counts do not fit together.")
        self.arrays = slots, values, counts
        self.table = fw_integer_table(
            <fw_integer_slot *>&slots[0, 0], count, &values[0], &counts[0], 0, room, seed
        )

    @property
    def size(self):
        return self.table.size

    def number(self, const int64_t[::1] values, int32_t[::1] numbers):
        """Fill in each value's index until the room runs out. Return how many are filled in."""
        cdef int64_t done
        if numbers.shape[0] != values.shape[0]:
            raise ValueError("There must be one number for each value.")
        with nogil:
            done = fw_number_integers(&self.table, &values[0], values.shape[0], &numbers[0])
        return done


cdef extern from "rewrite.h" nogil:
    ctypedef struct fw_rules:
        int64_t word_count
        const int64_t *edge_starts
        const int32_t *edge_words
        const int64_t *output_starts
        const int32_t *outputs

    ctypedef struct fw_rewriting:
        const int32_t *ids
        const int64_t *offsets
        int64_t id_count
        int64_t sentence_count
        int64_t sentence
        int64_t *counts
        int64_t *firsts

    int fw_rewrite(const fw_rules *, fw_rewriting *, int32_t *, int64_t *, int64_t *, int64_t *)


cdef int64_t longest_rule_span(
    const int64_t[::1] starts, Py_ssize_t nodes, Py_ssize_t total
) except -1:
    cdef int64_t longest = 0
    cdef Py_ssize_t node
    if starts.shape[0] != nodes + 1 or starts[0] != 0 or starts[nodes] != total:
        raise ValueError("The rules' arrays do not match.")
    for node in range(nodes):
        if starts[node + 1] < starts[node]:
            raise ValueError("The rules' starts must not fall.")
        longest = max(longest, starts[node + 1] - starts[node])
    return longest


@cython.final
cdef class Rewriter:
    """Applies the rules of rewrite.h to a text, a step at a time."""

    cdef fw_rules rules
    cdef fw_rewriting text
    cdef int64_t longest_output
    cdef object arrays

    def __cinit__(
        self,
        const int32_t[::1] ids,
        const int64_t[::1] offsets,
        Py_ssize_t word_count,
        const int64_t[::1] edge_starts,
        const int32_t[::1] edge_words,
        const int64_t[::1] output_starts,
        const int32_t[::1] outputs,
        int64_t[::1] counts,
        int64_t[::1] firsts,
    ):
        cdef Py_ssize_t at, nodes = word_count + edge_words.shape[0]
        if word_count < 0 or not offsets.shape[0] or counts.shape[0] != firsts.shape[0]:
            raise ValueError("The text's arrays do not match.")
        longest_rule_span(edge_starts, nodes, edge_words.shape[0])
        self.longest_output = longest_rule_span(output_starts, nodes, outputs.shape[0])
        for at in range(outputs.shape[0]):
            if not 0 <= outputs[at] < counts.shape[0]:
                raise ValueError("A rule's output lies outside the vocabulary.")
        self.arrays = ids, offsets, edge_starts, edge_words, output_starts, outputs, counts, firsts
        self.rules = fw_rules(
            word_count, &edge_starts[0], &edge_words[0], &output_starts[0], &outputs[0]
        )
        self.text.ids, self.text.id_count = &ids[0], ids.shape[0]
        self.text.offsets, self.text.sentence_count = &offsets[0], offsets.shape[0] - 1
        self.text.counts, self.text.firsts = &counts[0], &firsts[0]

    @property
    def done(self):
        return self.text.sentence == self.text.sentence_count

    def step(self, int32_t[::1] ids, int64_t[::1] ends):
        """Write the next ids and sentence ends, and return how many of each."""
        cdef int64_t id_room = ids.shape[0], end_room = ends.shape[0]
        cdef int valid
        if id_room <= self.longest_output or not end_room:
            raise ValueError("The output arrays are too short.")
        with nogil:
            valid = fw_rewrite(&self.rules, &self.text, &ids[0], &id_room, &ends[0], &end_room)
        if not valid:
            raise ValueError("A word id or sentence offset is out of range.")
        return id_room, end_room
