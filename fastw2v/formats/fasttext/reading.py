"""Reading a fastText model. No size in it is believed beyond what the file can hold."""

import struct
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util.limits import (
    MAX_BUCKETS,
    MAX_DIMENSIONS,
    MAX_NGRAM,
    MAX_VOCABULARY,
    MAX_WORD_BYTES,
    require_memory,
)
from fastw2v._util.options import check_options
from fastw2v.formats.fasttext import layout
from fastw2v.formats.fasttext.layout import HEADER, MAGIC, PRUNED, SHAPE, TAIL, Header
from fastw2v.formats.format import Request
from fastw2v.formats.word2vec.rows import ESCAPED, decode_words
from fastw2v.io.container import damaged
from fastw2v.io.streams import BLOCK_BYTES, Content
from fastw2v.text.pipeline import Pipeline
from fastw2v.vectors.model import Model
from fastw2v.vectors.search import first_nonfinite
from fastw2v.vectors.settings import SETTINGS, check_together, resolve
from fastw2v.vectors.subwords import ComposedRows, Cutting, Floats, Subwords
from fastw2v.vectors.vectors import Vectors

# A compressed file's size is unknown, unless it turns out to be below this.
_PEEKED_BYTES = 4 << 20


def recognises(content: Content) -> bool:
    head = content.peek(HEADER.size)
    if head.startswith(MAGIC) or len(head) < HEADER.size:
        return head.startswith(MAGIC)
    return _is_sound(Header(*HEADER.unpack(head)))  # The oldest files have no signature.


def _is_sound(header: Header) -> bool:
    is_known = header.loss in layout.LOSSES and header.model in layout.MODELS
    adds_up = header.entries == header.words + header.labels
    return is_known and adds_up and header.vector_size > 0 and all(n >= 0 for n in header)


def read(content: Content, request: Request) -> Vectors:
    if request.binary is False:
        raise ValueError(
            f"binary=False was passed, but {content.name} is a fastText model. Leave binary= out."
        )
    file = _File(content, request)
    header = file.header
    kept = min(header.words, request.limit or header.words)
    spellings, counts = file.dictionary(kept)
    is_whole = kept == header.words
    is_trainable = is_whole and header.model != layout.SUPERVISED
    has_ngrams = header.bucket > 0 and header.max_n >= max(1, header.min_n)

    file.begin_matrix(is_input=True)
    if is_whole and has_ngrams:
        own = matrix = file.rows(header.words + header.bucket)
    else:
        own = file.rows(kept, of=header.words)
        matrix = file.rows(header.bucket * has_ngrams, of=header.bucket)
    if is_whole:
        file.begin_matrix(is_input=False)
        outputs = file.rows(header.words * is_trainable, of=file.output_rows)
        file.finish()

    words = list(spellings)
    decode_words(words, content.name, request.encoding, request.warnings.append)
    if has_ngrams:
        subwords = Subwords(Cutting(max(1, header.min_n), header.max_n, header.bucket), matrix)
        if not request.mmap:
            file.require_memory(kept)
        composed = (ComposedRows if request.mmap else Subwords.compose)(subwords, spellings, own)
    try:
        vectors = Vectors(words, composed if has_ngrams else own, counts)
        vectors._check_distinct(by_hashes=request.mmap)
    except ValueError as error:
        raise damaged(content.name, error) from error
    vectors._subwords = subwords if has_ngrams else None
    if is_trainable:
        with suppress(ValueError):  # With settings that cannot be trained, the vectors still serve.
            return _as_model(vectors, header, outputs)
    return vectors


def _as_model(vectors: Vectors, header: Header, outputs: Floats) -> Model:
    same = ("vector_size", "window", "epochs", "min_count", "sample")
    given = {name: getattr(header, name) for name in same} | {
        "sg": header.model == layout.SKIP_GRAM,
        "hs": header.loss == layout.TREE,
        "softmax": header.loss == layout.SOFTMAX,
        "negative": header.negative if header.loss == layout.NEGATIVES else 0,
        "ns_exponent": 0.5,
        "subwords": vectors._subwords is not None,
    }
    chosen = check_options(given, SETTINGS)
    check_together(chosen)
    model = Model.__new__(Model)
    vars(model).update(vars(vectors))
    cutting = vectors._subwords.cutting._asdict() if vectors._subwords else {}
    model.settings, model._chosen = resolve(chosen | cutting, header.tokens), chosen
    model.history, model.pipeline = [], Pipeline(tokenizer="whitespace")
    # fastText's tree calls the other branch 1.
    model._weights = {"nodes": -outputs} if chosen["hs"] else {"outputs": outputs}
    return model


class _File:
    """A fastText file, read from its start."""

    def __init__(self, content: Content, request: Request) -> None:
        self._content, self._name, self._size = content, content.name, content.size
        self._path, self._is_plain, self._mmap = request.path, request.is_plain, request.mmap
        if self._size is None and len(head := content.peek(_PEEKED_BYTES)) < _PEEKED_BYTES:
            self._size = len(head)
        self._place = 0
        self._is_signed = content.peek(len(MAGIC)) == MAGIC
        self.header = header = self._read_header()
        self.output_rows = header.labels if header.model == layout.SUPERVISED else header.words

    def _take(self, size: int) -> bytes:
        if self._is_plain and self._place != self._content.tell():  # A matrix was read directly.
            data = np.fromfile(self._path, np.uint8, size, offset=self._place).tobytes()
        else:
            data = self._content.read(size)
        self._place += len(data)
        if len(data) < size:
            raise damaged(self._name, f"it is cut short at byte {self._place:,}")
        return data

    def _read_header(self) -> Header:
        version = struct.unpack("<4xi", self._take(8))[0] if self._is_signed else 0
        if self._is_signed and version not in (11, layout.VERSION):
            raise ValueError(
                f"{self._name} has version {version} of fastText's format, but only 11 and 12 are "
                "known. Fetch the file again, or load its .vec file."
            )
        header = Header(*HEADER.unpack(self._take(HEADER.size)))
        if not _is_sound(header):
            raise damaged(self._name, "the numbers in its header do not fit together")
        if self._is_signed and PRUNED.unpack(self._take(PRUNED.size))[0] != -1:
            raise self._quantised()
        if header.model == layout.SUPERVISED and version < layout.VERSION:
            header = header._replace(max_n=0)  # Such classifiers had no character n-grams.
        for what, size, most in (
            ("words", header.entries, MAX_VOCABULARY),
            ("dimensions", header.vector_size, MAX_DIMENSIONS),
            ("buckets", header.bucket, MAX_BUCKETS),
            ("characters in an n-gram", header.max_n, MAX_NGRAM),
        ):
            if size > most:
                raise ValueError(
                    f"The header of {self._name} promises {size:,} {what}, but the limit is "
                    f"{most:,}. Fetch the file again, or load its .vec file."
                )
        self._require_bytes(header.entries * (1 + TAIL.itemsize))
        return header

    def _quantised(self) -> ValueError:
        return ValueError(
            f"{self._name} is a quantised fastText classifier (.ftz), which fastw2v does not read. "
            "Load the .bin file that it was made from, or its .vec file."
        )

    def _require_bytes(self, size: int) -> None:
        if self._size is not None and self._place + size > self._size:
            raise damaged(
                self._name,
                f"it is cut short at byte {self._size:,}, while its header promises at least "
                f"{self._place + size:,}",
            )

    def require_memory(self, rows: int) -> None:
        remedy = "Pass mmap=True for a plain file, or load fewer words with limit=."
        require_memory(4 * rows * self.header.vector_size, f"Loading {self._name}", remedy)

    def dictionary(self, kept: int) -> tuple[list[str], NDArray[np.int64]]:
        """The first words, with any bytes that are not UTF-8 escaped, and their counts."""
        words: list[str] = []
        counts, done = [np.empty(0, np.int64)], 0
        while left := self.header.entries - done:
            ends = _core.entry_ends(self._content.peek(BLOCK_BYTES), left, TAIL.itemsize)
            longest = np.diff(ends, prepend=0).max(initial=0) - 1 - TAIL.itemsize
            if not 0 <= longest <= MAX_WORD_BYTES:
                raise damaged(
                    self._name, f"it is cut short, or has a word of over {MAX_WORD_BYTES:,} bytes"
                )
            data = np.frombuffer(self._take(int(ends[-1])), np.uint8)
            places = (ends[:, None] + np.arange(-TAIL.itemsize, 0)).ravel()
            tails = data[places].view(TAIL)
            are_labels = np.arange(done, done + len(ends)) >= self.header.words
            if (tails["is_label"] != are_labels).any():
                raise damaged(self._name, "its dictionary does not match its header")
            if done < kept:
                text = np.delete(data, places).tobytes().decode("utf-8", ESCAPED)
                words += text.split("\0")[: min(len(ends), kept - done)]
                counts.append(tails["count"][: kept - done])
            done += len(ends)
        return words, np.concatenate(counts)

    def begin_matrix(self, *, is_input: bool) -> None:
        rows = self.header.words + self.header.bucket if is_input else self.output_rows
        # The output's flag counts only if the input's is set.
        if self._is_signed and self._take(1) != b"\0" and is_input:
            raise self._quantised()
        shape, promised = SHAPE.unpack(self._take(SHAPE.size)), (rows, self.header.vector_size)
        if shape != promised:
            raise damaged(self._name, f"a matrix has the shape {shape} instead of {promised}")
        self._require_bytes(4 * (rows + is_input * self.output_rows) * shape[1])

    def rows(self, count: int, of: int | None = None) -> Floats:
        """The first `count` of the next rows. The others are passed over."""
        width = self.header.vector_size
        start, skipped = self._place, 4 * width * (0 if of is None else of - count)
        if self._mmap and count:
            self._place += 4 * count * width + skipped
            return np.memmap(self._path, "<f4", "r", start, (count, width))
        self.require_memory(count)
        if self._is_plain:
            self._place += 4 * count * width + skipped
            values = np.fromfile(self._path, "<f4", count * width, offset=start)
        else:
            values = np.empty(count * width, "<f4")
            for at in range(0, len(values), BLOCK_BYTES // 4):
                block = values[at : at + BLOCK_BYTES // 4]
                block[:] = np.frombuffer(self._take(block.nbytes), "<f4")
            for at in range(0, skipped, BLOCK_BYTES):
                self._take(min(BLOCK_BYTES, skipped - at))
        matrix = values.reshape(count, width)
        if (row := first_nonfinite(matrix)) is not None:
            place = start + 4 * width * row
            raise damaged(self._name, f"the row at byte {place:,} holds NaN or infinity")
        return matrix

    def finish(self) -> None:
        if self._place != self._size if self._is_plain else self._content.peek(1):
            raise damaged(self._name, f"it goes on after its end, at byte {self._place:,}")
