"""Words, their vectors, and the questions one asks of them."""

import math
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from typing import Any, ClassVar, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastw2v._util.extras import require
from fastw2v._util.frozen import FrozenDict, FrozenList
from fastw2v._util.limits import MAX_DIMENSIONS
from fastw2v._util.options import check_value, whole
from fastw2v.io.inputs import Inputs
from fastw2v.vectors import search
from fastw2v.vectors.embedding import embedding_matrix
from fastw2v.vectors.spelling import WordKeyError, near_spellings
from fastw2v.vectors.terms import Terms, weighted

Ranking = list[tuple[str, float]]
Floats = NDArray[np.float32]

# Larger vocabularies are indexed, and so checked for repeats, at the first look-up.
_INDEXED_AT_ONCE = 50_000
_TOPN = whole(0)


class Vectors:
    """Words and their vectors.

    ``v["word"]`` is a copy of a word's vector, and ``v[["a", "b"]]`` a matrix. ``in``, ``len``
    and iteration work on the words. Queries take a word as it is typed: see `find`.

    Parameters
    ----------
    words : sequence of str
        Distinct words, commonest first.
    vectors : array of shape (words, dimensions)
        A C-contiguous float32 array is used as it is; anything else is copied.
    counts : sequence of int, optional
        How often each word was seen.
    """

    _KIND: ClassVar[str] = "vectors"
    _inputs = Inputs()

    def __init__(
        self, words: Iterable[str], vectors: ArrayLike, counts: ArrayLike | None = None
    ) -> None:
        self._replace(words, vectors, counts)

    def _replace(self, words: Iterable[str], vectors: ArrayLike, counts: ArrayLike | None) -> None:
        """Swap the data and drop what was derived from it."""
        self._words, self._matrix, self._counts = _checked(words, vectors, counts)
        self._index: FrozenDict | None = None
        if len(self._words) <= _INDEXED_AT_ONCE:
            self._check_distinct()

    @property
    def words(self) -> list[str]:
        """The words, in row order, as a read-only list. To rename them, assign a new one."""
        return self._words

    @words.setter
    def words(self, words: Iterable[str]) -> None:
        renamed = Vectors(words, self._matrix)
        self._words, self._index = renamed._words, renamed._check_distinct()

    @property
    def vectors(self) -> Floats:
        """The float32 matrix, one row per word. It may be edited in place or assigned."""
        return self._matrix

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
    def index(self) -> dict[str, int]:
        """Each word's row, as a read-only dict."""
        return self._check_distinct() if self._index is None else self._index

    def _check_distinct(self) -> FrozenDict:
        """Index the words, if that is still to do, and refuse repeats."""
        if self._index is None:
            index = FrozenDict(zip(self._words, range(len(self._words)), strict=True))
            if len(index) < len(self._words):
                word, times = Counter(self._words).most_common(1)[0]
                raise ValueError(f"{word!r:.80} is listed {times} times; words must be distinct.")
            self._index = index
        return self._index

    def __len__(self) -> int:
        return len(self._words)

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __contains__(self, word: object) -> bool:
        return word in self.index

    def __getitem__(self, words: str | Iterable[str]) -> Floats:
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            return np.array(self._look_up(words)[0])
        words = list(words)
        with suppress(KeyError):  # Words of the vocabulary are taken in one step.
            return np.asarray(self._matrix[list(map(self.index.__getitem__, words))])
        return np.array([self._look_up(word)[0] for word in words])

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} words, {self.vector_size} dimensions>"

    def _look_up(self, word: str) -> tuple[Floats, int]:
        """A word's vector and row. Every query gets its vectors here."""
        if (found := self.find(word)) is None:
            raise WordKeyError(word, self.why_missing)
        row = self.index[found]
        return self._matrix[row], row

    def find(self, word: str) -> str | None:
        """The word of the vocabulary that a query for `word` uses, or None if there is none.

        That is `word` itself if it is there. Otherwise, trained vectors clean it as they cleaned
        their text, so that "Darcy" finds "darcy", and an alias finds its name.
        """
        if not isinstance(word, str):
            raise TypeError(f"A word is a str, not {word!r:.80}. For a row, use .vectors[row].")
        if word in self.index:
            return word
        return token if (token := self._as_token(word)) in self.index else None

    def _as_token(self, word: str) -> str | None:
        """What training would have made of `word`, if that is one token."""
        return None

    def why_missing(self, word: str) -> str:
        """Explain why `word` has no vector, as its KeyError does."""
        near = " or ".join(map(repr, near_spellings(word, self.index)))
        return f"{word!r:.80} is not in the vocabulary." + (near and f" Did you mean {near}?")

    def similarity(self, w1: str, w2: str) -> float:
        """The cosine of two words' vectors."""
        first, second = self._unit(w1), self._unit(w2)
        return float(first @ second)

    @overload
    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Ranking: ...
    @overload
    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: None = ...,
        *,
        restrict_vocab: int | None = None,
    ) -> Floats: ...
    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Ranking | Floats:
        """The words nearest, by cosine, to the sum of `positive` less `negative`.

        Parameters
        ----------
        positive, negative : word, vector, or list of them
            Words count as unit vectors and are left out of the answer; raw vectors count as
            they are. In a list, ``(word, weight)`` replaces the weight of +1 or -1.
        topn : int or None
            How many words to return. None returns every word's score as an array.
        restrict_vocab : int, optional
            Search only this many first words.

        Returns
        -------
        list of (str, float)
            Words and cosines, best first.
        """
        terms, weights, asked = self._terms(positive, negative)
        return self._rank(self._cosines(weights.dot(terms), restrict_vocab), asked, topn)

    @overload
    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> Ranking: ...
    @overload
    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: None = ...,
        restrict_vocab: int | None = None,
    ) -> Floats: ...
    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Ranking | Floats:
        """Like `most_similar`, but multiplying and dividing similarities (3CosMul).

        With s = (1 + cosine) / 2, a word scores the product of s over `positive` divided by
        the product over `negative` plus 1e-6.
        """
        terms, weights, asked = self._terms(positive, negative)
        if (np.abs(weights) != 1).any():
            raise ValueError("most_similar_cosmul takes no weights; use most_similar.")
        shifted = np.array([(1 + self._cosines(term, restrict_vocab)) / 2 for term in terms])
        scores = shifted[weights > 0].prod(axis=0) / (shifted[weights < 0].prod(axis=0) + 1e-6)
        return self._rank(scores, asked, topn)

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The word least like the mean of `words`. Unknown words are left out, with a warning."""
        if isinstance(words, str):
            raise TypeError("doesnt_match takes a list of words; use text.split().")
        words = list(words)
        known = [word for word in words if self.find(word) is not None]
        unknown = [word for word in words if self.find(word) is None]
        reasons = " ".join(map(self.why_missing, unknown[:5]))
        if not known:
            raise ValueError(f"doesnt_match needs words that have vectors. {reasons}")
        if reasons:
            warnings.warn(f"Some words were left out. {reasons}", stacklevel=2)
        units = np.array([self._unit(word) for word in known])
        return known[int((units @ units.mean(axis=0)).argmin())]

    def neighbors(
        self, words: Iterable[str], topn: int = 10, *, restrict_vocab: int | None = None
    ) -> list[Ranking]:
        """`most_similar` for many words at once, by blocked matrix products.

        Returns
        -------
        list of list of (str, float)
            For each of `words`, its `topn` neighbours, best first.
        """
        topn = check_value("topn", topn, _TOPN)
        asked = [words] if isinstance(words, str) else list(words)
        queries, matrix = self[asked], self._searched(restrict_vocab)
        search.require_finite(queries, asked)
        search.require_finite(matrix, self._words)
        rows, cosines = search.nearest(matrix, search.unit_rows(queries), topn + 1)
        return [
            self._ranking(found, scores, {self._look_up(word)[1]}, topn)
            for word, found, scores in zip(asked, rows, cosines, strict=True)
        ]

    def _unit(self, word: str) -> Floats:
        return search.unit(self._look_up(word)[0], word)

    def _terms(self, positive: Terms, negative: Terms) -> tuple[Floats, Floats, set[int]]:
        """A query's vectors, their weights, and the rows of the words among them."""
        terms, weights, asked = [], [], set()
        for term, weight in weighted(positive, 1.0) + weighted(negative, -1.0):
            if isinstance(term, str) or np.ndim(term) == 0:
                vector, row = self._look_up(term)
                term = search.unit(vector, term)
                asked.add(row)
            elif np.shape(term) != (self.vector_size,):
                raise ValueError(
                    f"{term!r:.80} is not a word or a vector of {self.vector_size} numbers."
                )
            terms.append(term)
            weights.append(weight)
        if not terms:
            raise ValueError("There is nothing to compare with: pass positive or negative words.")
        return np.array(terms, np.float32), np.array(weights, np.float32), asked

    def _searched(self, restrict_vocab: int | None) -> Floats:
        if restrict_vocab is not None:
            check_value("restrict_vocab", restrict_vocab, whole(1))
        return np.asarray(self._matrix[:restrict_vocab])

    def _cosines(self, query: Floats, restrict_vocab: int | None) -> Floats:
        matrix = self._searched(restrict_vocab)
        cosines = search.cosines_with(search.unit(query), matrix)
        if math.isnan(cosines.max(initial=0)):
            search.require_finite(matrix, self._words)
        return cosines

    def _rank(self, scores: Floats, asked: set[int], topn: int | None) -> Ranking | Floats:
        if topn is None:
            return scores
        if not check_value("topn", topn, _TOPN):
            return []
        best = search.best_of(scores, topn + len(asked))
        return self._ranking(best, scores[best], asked, topn)

    def _ranking(self, rows: np.ndarray, scores: np.ndarray, asked: set[int], topn: int) -> Ranking:
        pairs = zip(rows.tolist(), scores.tolist(), strict=True)
        return [(self._words[row], score) for row, score in pairs if row not in asked][:topn]

    def embedding_matrix(
        self,
        word_index: Mapping[str, int] | Sequence[str],
        *,
        unknown: Literal["zeros", "mean", "random"] = "zeros",
    ) -> Floats:
        """The weights for a Keras or PyTorch embedding layer.

        Parameters
        ----------
        word_index : dict of str to int, or list of str
            Each word's row, as in Keras's ``Tokenizer.word_index``; in a list, its position.
            Row 0 is for padding and is all zeros, so no word that has a vector may be given it.
        unknown : {"zeros", "mean", "random"}
            The row of a word without a vector: zeros, the mean vector, or a repeatable draw
            with the mean and spread of the rows that were found.

        Returns
        -------
        float32 array of shape (highest row + 1, dimensions)
        """
        return embedding_matrix(self._matrix, self.index, self.find, word_index, unknown)

    def save(self, path: str | PathLike[str]) -> None:
        """Save to one file, atomically, in the format that its name promises.

        ``.bin`` is word2vec binary, and ``.txt`` and ``.vec`` are word2vec text; they hold only
        words and vectors. Any other name, by convention ``.fw2v``, gets the native format, which
        holds everything. A further ``.gz``, ``.bz2``, ``.xz`` or ``.zst`` compresses.
        """
        from fastw2v.formats.saving import save

        save(self, path)

    def save_word2vec_format(self, path: str | PathLike[str], binary: bool | None = None) -> None:
        """Save words and vectors, atomically, in the format that most other tools read.

        Parameters
        ----------
        path : str or path
            An ending of ``.gz``, ``.bz2``, ``.xz`` or ``.zst`` compresses.
        binary : bool, optional
            By default binary for ``.bin``, compressed or not, and otherwise text.
        """
        from fastw2v.formats.saving import save_word2vec

        save_word2vec(self, path, binary)

    def to_gensim(self) -> Any:
        """A copy as gensim's plain ``KeyedVectors``."""
        keyed = require("gensim.models", "gensim").KeyedVectors(self.vector_size)
        keyed.index_to_key, keyed.key_to_index = list(self._words), dict(self.index)
        keyed.vectors = np.array(self._matrix)
        # gensim saves rows by falling count, so it needs counts that keep the order.
        counts = np.arange(len(self), 0, -1) if self.counts is None else self.counts
        keyed.expandos["count"] = np.array(counts, np.int64)
        return keyed

    def _state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The tensors and JSON data of a native file, but for the words. Subclasses add theirs."""
        counts = {} if self._counts is None else {"counts": self._counts}
        return {"vectors": self._matrix, **counts}, {}

    @classmethod
    def _from_state(
        cls, words: list[str], tensors: dict[str, np.ndarray], meta: dict[str, Any]
    ) -> Self:
        """Undo `_state`, without calling a subclass's constructor."""
        restored = cls.__new__(cls)
        Vectors._replace(restored, words, tensors["vectors"], tensors.get("counts"))
        return restored


def _checked(
    words: Iterable[str], vectors: ArrayLike, counts: ArrayLike | None
) -> tuple[FrozenList, Floats, NDArray[np.int64] | None]:
    if isinstance(words, str):
        raise TypeError("words must be a list of words, not one string.")
    words = FrozenList(words.tolist() if isinstance(words, np.ndarray) else words)
    if others := [kind for kind in set(map(type, words)) if not issubclass(kind, str)]:
        raise TypeError(f"Every word must be a str, not {others[0].__name__}; convert with str().")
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
