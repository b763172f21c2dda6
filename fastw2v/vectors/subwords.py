"""Vectors made of character n-grams, as fastText makes them.

A word of the vocabulary is the mean of its own row and its n-grams' rows. Any other word is the
mean of its n-grams' rows.
"""

import mmap
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util.limits import require_memory
from fastw2v._util.options import check_value
from fastw2v._util.parallel import map_all
from fastw2v._util.threads import usable_cores
from fastw2v.vectors.search import row_blocks
from fastw2v.vectors.settings import SETTINGS

Floats = NDArray[np.float32]
Numbers = NDArray[np.int32]

_BLOCK_WORDS = 2048


class Cutting(NamedTuple):
    """Which n-grams a word has, and how many buckets they are hashed into."""

    min_n: int
    max_n: int
    bucket: int

    def cut(self, words: Sequence[str]) -> tuple[NDArray[np.int64], Numbers]:
        """Where each word's n-grams start, and the buckets of all of them."""
        encoded = list(map(_as_bytes, words))
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return _core.ngram_buckets(b"".join(encoded), offsets, *self)


def _as_bytes(word: str) -> bytes:
    try:
        return word.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return word.encode("utf-8", "surrogatepass")


@dataclass(frozen=True, eq=False, repr=False)
class Subwords:
    """The rows that vectors are made of: the words' own, if they were kept, and the buckets'."""

    cutting: Cutting
    matrix: Floats
    table: Numbers | None = None
    """The buckets in use, rising, above their rows. Buckets may share a row, with each other or
    with a word, and those not listed are zero. Without a table, the last rows are all buckets."""

    @property
    def has_own_rows(self) -> bool:
        return self.table is not None or len(self.matrix) > self.cutting.bucket

    def buckets_in_use(self) -> Numbers:
        if self.table is not None:
            return self.table[0]
        return np.flatnonzero(self.matrix[-self.cutting.bucket :].any(axis=1)).astype(np.int32)

    def rows_of(self, buckets: Numbers) -> Numbers:
        """Each bucket's row, or -1."""
        if self.table is None:
            return buckets + np.int32(len(self.matrix) - self.cutting.bucket)
        used, rows = self.table
        if not len(used):
            return np.full_like(buckets, -1)
        places = used[:-1].searchsorted(buckets)
        return np.where(used[places] == buckets, rows[places], np.int32(-1))

    def compose(self, words: Sequence[str], own: Floats | None = None) -> Floats:
        """The vectors of unseen words, or of words that have these `own` rows."""
        vectors = np.zeros((len(words), self.matrix.shape[1]), np.float32)

        def fill(start: int) -> None:
            block = slice(start, start + _BLOCK_WORDS)
            starts, buckets = self.cutting.cut(words[block])
            if own is not None:
                vectors[block] = own[: len(words)][block]
            rows = self.rows_of(buckets)
            _core.average_rows(self.matrix, starts, rows, vectors[block], own is not None)

        is_few = len(words) <= _BLOCK_WORDS
        if isinstance(file := self.matrix.base, mmap.mmap) and sys.platform != "win32":
            # Reading ahead would fetch a hundred times more from the disk than a few words need.
            file.madvise(mmap.MADV_RANDOM if is_few else mmap.MADV_NORMAL)
        map_all(fill, range(0, len(words), _BLOCK_WORDS), 1 if is_few else usable_cores())
        return vectors

    def shortfall(self, words: Sequence[str], own: Floats, vectors: Floats) -> Floats:
        """What the sum of each word's rows lacks for their mean to be its vector."""
        parts = 1 + np.diff(self.cutting.cut(words)[0]).astype(np.float32)
        return (vectors - self.compose(words, own)) * parts[:, None]

    def every_row(self, words: Sequence[str], vectors: Floats) -> Iterator[Floats]:
        """fastText's input matrix, in blocks: own rows that give `vectors`, then every bucket."""
        for block in row_blocks(vectors):
            wanted = vectors[block]
            own = self.matrix[: len(vectors)][block] if self.has_own_rows else 0 * wanted
            yield own + self.shortfall(words[block], own, wanted)
        shape = self.cutting.bucket, vectors.shape[1]
        for block in row_blocks(np.broadcast_to(0, shape)):
            rows = self.rows_of(np.arange(*block.indices(shape[0]), dtype=np.int32))
            values = np.zeros((len(rows), shape[1]), np.float32)
            values[rows >= 0] = self.matrix[rows[rows >= 0]]
            yield values

    def state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Its tensors and JSON data in a native file."""
        table = {} if self.table is None else {"subwords.table": self.table}
        return {"subwords.matrix": self.matrix, **table}, {"subwords": self.cutting._asdict()}

    @classmethod
    def from_state(
        cls, tensors: dict[str, np.ndarray], meta: dict[str, Any], shape: tuple[int, ...]
    ) -> "Subwords":
        """Undo `state`, for vectors of this `shape`."""
        saved = meta["subwords"]
        cutting = Cutting(*(check_value(k, saved[k], SETTINGS[k].values) for k in Cutting._fields))
        matrix, table = tensors["subwords.matrix"], tensors.get("subwords.table")
        if table is None:
            fits = len(matrix) == cutting.bucket or len(matrix) >= cutting.bucket + shape[0]
        else:
            used, rows = table
            fits = table.dtype == np.int32 and table.ndim == 2 and len(matrix) >= shape[0]
            fits &= bool((np.diff(np.r_[-1, used, cutting.bucket]) > 0).all())
            fits &= bool(((rows >= 0) & (rows < len(matrix))).all())
        if not fits or matrix.shape[1:] != shape[1:] or matrix.dtype != np.float32:
            raise ValueError("its n-grams do not match its vectors")
        return cls(cutting, matrix, table)


class ComposedRows:
    """Stands for the vectors of a mapped file, and makes only those that are asked for.

    The first rows are kept once a search has needed them.
    """

    ndim = 2

    def __init__(self, subwords: Subwords, words: Sequence[str], own: Floats) -> None:
        self._subwords, self._words, self._own = subwords, words, own
        self.shape = len(words), own.shape[1]
        self._first = np.empty((0, own.shape[1]), np.float32)

    def __len__(self) -> int:
        return len(self._words)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self[:], dtype) if copy else np.asarray(self[:], dtype)

    def __getitem__(self, rows: Any) -> Floats:
        if isinstance(rows, slice):
            self._keep_first(rows.indices(len(self))[1])
        elif len(self._first) < len(self):
            listed = np.array(rows, np.int64, ndmin=1)
            words = [self._words[row] for row in listed.tolist()]
            vectors = self._subwords.compose(words, self._own[listed])
            return vectors if np.ndim(rows) else vectors[0]
        return self._first[rows]

    def _keep_first(self, count: int) -> None:
        if count > len(self._first):
            remedy = "Use fewer words, with limit= or restrict_vocab=."
            require_memory(4 * count * self.shape[1], f"Composing {count:,} vectors", remedy)
            self._first = self._subwords.compose(self._words[:count], self._own)
            self._first.flags.writeable = False
