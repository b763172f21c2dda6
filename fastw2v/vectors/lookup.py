"""Words with their rows, and finding the row that a query means."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress, repeat
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastw2v._util.frozen import FrozenDict, FrozenList
from fastw2v._util.limits import MAX_DIMENSIONS
from fastw2v._util.options import is_whole
from fastw2v._util.words import INT64, Token, are_integers, from_digits
from fastw2v.vectors.hashed_index import HashedIndex
from fastw2v.vectors.scope import Floats
from fastw2v.vectors.spelling import WordKeyError, explain_kind, near_spellings
from fastw2v.vectors.subwords import ComposedRows, Subwords
from fastw2v.vectors.terms import Integer, is_one, listed, plain

# Larger vocabularies are indexed, and so checked for repeats, at the first look-up.
_INDEXED_AT_ONCE = 50_000


class Lookup:
    """The data of `Vectors`, which adds the queries and the files."""

    _subwords: Subwords | None = None

    def __init__(
        self, words: Iterable[str | Integer], vectors: ArrayLike, counts: ArrayLike | None = None
    ) -> None:
        self._replace(words, vectors, counts)

    def _replace(self, words: Iterable[Any], vectors: ArrayLike, counts: ArrayLike | None) -> None:
        """Swap the data and drop what was derived from it."""
        self._words, self._matrix, self._counts = _checked(words, vectors, counts)
        if self._subwords and self._subwords.matrix.shape[1] != self.vector_size:
            self._subwords = None
        self._index: FrozenDict | None = None
        if len(self._words) <= _INDEXED_AT_ONCE:
            self._check_distinct()

    @property
    def words(self) -> list[Any]:
        """The words, in row order, as a read-only list. To rename them, assign a new one."""
        return self._words

    @words.setter
    def words(self, words: Iterable[str | Integer]) -> None:
        renamed = Lookup(words, self._matrix)
        self._words, self._index = renamed._words, renamed._check_distinct()

    @property
    def vectors(self) -> Floats:
        """The float32 matrix, one row per word. It may be edited in place or assigned."""
        return np.asanyarray(self._matrix)

    @vectors.setter
    def vectors(self, vectors: ArrayLike) -> None:
        self._replace(self._words, vectors, self._counts)

    @property
    def counts(self) -> NDArray[np.int64] | None:
        """How often each word was seen, if that is known. It is read-only, but may be assigned."""
        return None if self._counts is None else np.broadcast_to(self._counts, len(self))

    @counts.setter
    def counts(self, counts: ArrayLike | None) -> None:
        self._replace(self._words, self._matrix, counts)

    @property
    def vector_size(self) -> int:
        """The number of dimensions."""
        return int(self._matrix.shape[1])

    @property
    def index(self) -> dict[Any, int]:
        """Each word's row, as a read-only dict."""
        return self._check_distinct() if self._index is None else self._index

    def _check_distinct(self, *, by_hashes: bool = False) -> FrozenDict:
        """Index the words, if that is still to do, and refuse repeats."""
        if self._index is None and by_hashes:
            hashed: Any = HashedIndex(self._words)
            self._index = None if hashed.may_repeat() else hashed
        if self._index is None:
            index = FrozenDict(zip(self._words, range(len(self._words)), strict=True))
            if len(index) < len(self._words):
                word, times = Counter(self._words).most_common(1)[0]
                raise ValueError(f"{word!r:.80} is listed {times} times; words must be distinct.")
            self._index = index
        return self._index

    def __len__(self) -> int:
        return len(self._words)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._words)

    def __contains__(self, word: object) -> bool:
        return word in self.index

    def __getitem__(self, words: str | Integer | Iterable[str | Integer]) -> Floats:
        if isinstance(words, str) and self._subwords:
            return self[[words]][0]
        if isinstance(words, str | int) or is_one(words := plain(words)):
            return np.array(self._look_up(words)[0])
        words = listed(words)
        with suppress(KeyError):  # Words of the vocabulary are taken in one step.
            return np.asarray(self._matrix[list(map(self.index.__getitem__, words))])
        if self._subwords is None:
            return np.array([self._look_up(word)[0] for word in words])
        rows = np.array([self.index.get(self.find(word), -1) for word in words])
        vectors = np.empty((len(words), self.vector_size), np.float32)
        vectors[rows >= 0] = self._matrix[rows[rows >= 0]]
        vectors[rows < 0] = self._unseen(compress(words, rows < 0))
        return vectors

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} words, {self.vector_size} dimensions>"

    def _look_up(self, word: Any) -> tuple[Floats, int]:
        """A word's vector and row, or -1 if it is unseen. Every query gets its vectors here."""
        if (found := self.find(word)) is not None:
            row = self.index[found]
            return self._matrix[row], row
        if self._subwords and (vector := self._unseen([word])[0]).any():
            return vector, -1
        raise WordKeyError(word, self.why_missing)

    def _unseen(self, words: Iterable[Any]) -> Floats:
        """Vectors from subwords alone. They are zero for words with no trained n-gram."""
        assert self._subwords is not None
        return self._subwords.compose(list(map(self._as_unseen, words)))

    def _as_unseen(self, word: str) -> str:
        """The spelling that an unseen word's n-grams are cut from."""
        return word

    @overload
    def find(self, word: str) -> str | None: ...
    @overload
    def find(self, word: Integer) -> int | None: ...
    def find(self, word: Any) -> Token | None:
        """The word of the vocabulary that a query for `word` uses, or None if there is none.

        That is `word` itself if it is there. Otherwise, trained vectors clean it as they cleaned
        their text, so that "Darcy" finds "darcy", and an alias finds its name.
        """
        has_integers = are_integers(self._words)
        if not isinstance(word, str):
            if not (has_integers and is_whole(word)):
                raise TypeError(explain_kind(word, self.index, has_integers))
            return int(word) if word in self.index else None
        if word in self.index:
            return word
        return token if not has_integers and (token := self._as_token(word)) in self.index else None

    def _as_written(self, word: Any) -> Any:
        """The word to ask for, given one from a file or a command, where integers are digits."""
        return from_digits(word) if are_integers(self._words) else word

    def _as_token(self, word: str) -> str | None:
        """What training would have made of `word`, if that is one token."""
        return None

    def why_missing(self, word: str | Integer) -> str:
        """Explain why `word` has no vector, as its KeyError does."""
        if not isinstance(word, str):
            return f"{word} is not in the vocabulary."
        if are_integers(self._words):
            return explain_kind(word, self.index, True)
        near = " or ".join(map(repr, near_spellings(word, self.index)))
        is_foreign = self._subwords is not None and not self._unseen([word]).any()
        reason = "is not in the vocabulary" + ", and has no trained n-gram" * is_foreign
        return f"{word!r:.80} {reason}." + (near and f" Did you mean {near}?")

    def _known(self, words: Any, asker: str) -> list[Any]:
        """Those of `words` that have a vector. The others get a warning, and none is an error."""
        known, unknown = [], []
        for word in listed(words):
            try:
                self._look_up(word)
                known.append(word)
            except KeyError:
                unknown.append(word)
        reasons = " ".join(map(self.why_missing, unknown[:5]))
        if not known:
            raise ValueError(f"{asker} needs words that have vectors. {reasons}".strip())
        if reasons:
            warnings.warn(f"Some words were left out. {reasons}", stacklevel=3)
        return known

    def _rows_of(self, words: Any) -> NDArray[np.intp]:
        """The rows of those that are in the vocabulary."""
        words = listed(words)
        if words and not is_one(words[0]):
            raise TypeError(
                "among= and exclude= take one list of words, which serves every query. To leave a "
                "word out of one answer, add it to that query with no weight: (word, 0)."
            )
        rows = np.fromiter(map(self.index.get, words, repeat(-1)), np.intp, len(words))
        for at in np.flatnonzero(rows < 0).tolist():
            if isinstance(words[at], str) and are_integers(self._words):
                raise TypeError(self.why_missing(words[at]))
            rows[at] = self.index.get(self.find(words[at]), -1)
        return rows[rows >= 0]


def _checked_words(words: Iterable[Any]) -> FrozenList:
    if isinstance(words, str):
        raise TypeError("words must be a list of words, not one string.")
    words = FrozenList(words.tolist() if isinstance(words, np.ndarray) else words)
    kinds = set(map(type, words))
    if all(issubclass(kind, str) for kind in kinds):
        return words
    if bool in kinds or not all(issubclass(kind, Integer) for kind in kinds):
        found = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise TypeError(f"Words must be all str or all integers, not {found}. Convert with str().")
    words = words if kinds == {int} else FrozenList(map(int, words))
    if min(words) not in INT64 or max(words) not in INT64:
        raise ValueError("Integer words must fit in int64. Convert them with str().")
    return words


def _checked(
    words: Iterable[Any], vectors: ArrayLike, counts: ArrayLike | None
) -> tuple[FrozenList, Floats, NDArray[np.int64] | None]:
    words = _checked_words(words)
    matrix: Any = vectors
    if not isinstance(vectors, ComposedRows):
        matrix = vectors if isinstance(vectors, np.memmap) else np.asarray(vectors)
        matrix = np.require(matrix, np.float32, ["C", "A"])
    if matrix.ndim != 2 or len(matrix) != len(words) or not 0 < matrix.shape[1] <= MAX_DIMENSIONS:
        raise ValueError(
            f"vectors has the shape {matrix.shape}, but needs a row for each of the "
            f"{len(words):,} words, and 1 to {MAX_DIMENSIONS:,} columns."
        )
    if counts is None:
        return words, matrix, None
    counted = np.asarray(counts)
    if counted.shape != (len(words),) or not ((counted >= 0) & (counted < 2**63)).all():
        raise ValueError(f"counts must be {len(words):,} numbers of 0 or more, one for each word.")
    return words, matrix, counted.astype(np.int64)
