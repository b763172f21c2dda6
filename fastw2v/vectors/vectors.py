"""Words, their vectors, and the questions one asks of them."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import compress, repeat
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastw2v._util.extras import require
from fastw2v._util.frozen import FrozenDict, FrozenList
from fastw2v._util.limits import MAX_DIMENSIONS
from fastw2v._util.options import check_value, is_whole, whole
from fastw2v._util.words import INT64, Token, are_integers, from_digits
from fastw2v.io.inputs import Inputs
from fastw2v.vectors import search
from fastw2v.vectors.embedding import embedding_matrix
from fastw2v.vectors.scope import Floats, Limits, Ranking, Scope, Words
from fastw2v.vectors.spelling import WordKeyError, explain_kind, near_spellings
from fastw2v.vectors.subwords import ComposedRows, Subwords
from fastw2v.vectors.terms import Integer, Terms, as_list, listed, weighted

if TYPE_CHECKING:
    import pandas

# Larger vocabularies are indexed, and so checked for repeats, at the first look-up.
_INDEXED_AT_ONCE = 50_000


class Vectors:
    """Words and their vectors.

    ``v["word"]`` is a copy of a word's vector, and ``v[["a", "b"]]`` a matrix. ``in``, ``len``
    and iteration work on the words. Queries take a word as it is typed: see `find`. With subwords,
    they also take words that are not ``in`` the vocabulary.

    Parameters
    ----------
    words : sequence of str, or of int
        Distinct words, commonest first.
    vectors : array of shape (words, dimensions)
        A C-contiguous float32 array is used as it is; anything else is copied.
    counts : sequence of int, optional
        How often each word was seen.
    """

    _KIND: ClassVar[str] = "vectors"
    _inputs = Inputs()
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
        renamed = Vectors(words, self._matrix)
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

    def __iter__(self) -> Iterator[Any]:
        return iter(self._words)

    def __contains__(self, word: object) -> bool:
        return word in self.index

    def __getitem__(self, words: str | Integer | Iterable[str | Integer]) -> Floats:
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            is_plain = self._subwords is None or not isinstance(words, str)
            return np.array(self._look_up(words)[0]) if is_plain else self[[str(words)]][0]
        words = list(words)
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

    def similarity(self, w1: str | Integer, w2: str | Integer) -> float:
        """The cosine of two words' vectors."""
        first, second = self._unit(w1), self._unit(w2)
        return float(first @ second)

    @overload
    def most_similar(
        self,
        positive: Terms[str] = None,
        negative: Terms[str] = None,
        topn: int = 10,
        **limits: Unpack[Limits],
    ) -> Ranking[str]: ...
    @overload
    def most_similar(
        self,
        positive: Terms[Integer] = None,
        negative: Terms[Integer] = None,
        topn: int = 10,
        **limits: Unpack[Limits],
    ) -> Ranking[int]: ...
    @overload
    def most_similar(
        self, positive: Any = None, negative: Any = None, topn: int = 10, **limits: Unpack[Limits]
    ) -> Ranking[Any]: ...
    @overload
    def most_similar(
        self, positive: Any = None, negative: Any = None, topn: None = ..., **limits: Unpack[Limits]
    ) -> Floats: ...
    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
        among: Words = None,
        exclude: Words = None,
    ) -> Ranking[Any] | Floats:
        """The words nearest, by cosine, to the sum of `positive` less `negative`.

        Parameters
        ----------
        positive, negative : word, vector, or list of them
            Words count as unit vectors and are left out of the answer; raw vectors count as
            they are. In a list, ``(word, weight)`` replaces the weight of +1 or -1.
        topn : int or None
            How many words to return. None returns every word's score as an array, with minus
            infinity for those that `among` or `exclude` leave out.
        restrict_vocab : int, optional
            Search only this many first words.
        among, exclude : list of words, optional
            Search only these words; leave these out. Either may hold words that have no vector.

        Returns
        -------
        list of (word, float)
            Words and cosines, best first.
        """
        terms, weights, asked = self._terms(positive, negative)
        scope = self._scope(restrict_vocab, among, exclude)
        return scope.rank(scope.cosines(weights.dot(terms)), asked, topn)

    @overload
    def most_similar_cosmul(
        self,
        positive: Terms[str] = None,
        negative: Terms[str] = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        among: Words = None,
        exclude: Words = None,
    ) -> Ranking[str]: ...
    @overload
    def most_similar_cosmul(
        self,
        positive: Terms[Integer] = None,
        negative: Terms[Integer] = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        among: Words = None,
        exclude: Words = None,
    ) -> Ranking[int]: ...
    @overload
    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        among: Words = None,
        exclude: Words = None,
    ) -> Ranking[Any]: ...
    @overload
    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: None = ...,
        restrict_vocab: int | None = None,
        *,
        among: Words = None,
        exclude: Words = None,
    ) -> Floats: ...
    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
        *,
        among: Words = None,
        exclude: Words = None,
    ) -> Ranking[Any] | Floats:
        """Like `most_similar`, but multiplying and dividing similarities (3CosMul).

        With s = (1 + cosine) / 2, a word scores the product of s over `positive` divided by
        the product over `negative` plus 1e-6.
        """
        terms, weights, asked = self._terms(positive, negative)
        if (np.abs(weights) != 1).any():
            raise ValueError("most_similar_cosmul takes no weights; use most_similar.")
        scope = self._scope(restrict_vocab, among, exclude)
        shifted = np.array([(1 + scope.cosines(term)) / 2 for term in terms])
        scores = shifted[weights > 0].prod(axis=0) / (shifted[weights < 0].prod(axis=0) + 1e-6)
        return scope.rank(scores, asked, topn)

    def doesnt_match[Word](self, words: Iterable[Word]) -> Word:
        """The word least like the mean of `words`. Unknown words are left out, with a warning."""
        if isinstance(words, str):
            raise TypeError("doesnt_match takes a list of words; use text.split().")
        known = self._known(words, "doesnt_match")
        units = np.array([self._unit(word) for word in known])
        return known[int((units @ units.mean(axis=0)).argmin())]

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

    @overload
    def neighbors(  # type: ignore[overload-overlap]
        self, words: Iterable[Terms[str]], topn: int = 10, **limits: Unpack[Limits]
    ) -> list[Ranking[str]]: ...
    @overload
    def neighbors(
        self, words: Iterable[Terms[Integer]], topn: int = 10, **limits: Unpack[Limits]
    ) -> list[Ranking[int]]: ...
    @overload
    def neighbors(
        self, words: Any, topn: int = 10, **limits: Unpack[Limits]
    ) -> list[Ranking[Any]]: ...
    def neighbors(
        self,
        words: Any,
        topn: int = 10,
        *,
        restrict_vocab: int | None = None,
        among: Words = None,
        exclude: Words = None,
    ) -> list[Ranking[Any]]:
        """`most_similar` for many queries at once, by blocked matrix products.

        Parameters
        ----------
        words : list, or 2-D array
            Each item is what `most_similar` takes as `positive`: a word, a vector, or a basket
            of words. A basket's own words are left out of its answer.

        Returns
        -------
        list of list of (word, float)
            For each query, its `topn` neighbours, best first.
        """
        given = as_list(words, has_integers=True)  # Whole numbers are no vector here.
        queries, asked = np.empty((len(given), self.vector_size), np.float32), []
        for number, query in enumerate(given):
            if isinstance(query, str | Integer):  # Several times as quick.
                queries[number], row = self._look_up(query)
                asked.append({row})
            else:
                terms, weights, rows = self._terms(query, None)
                queries[number] = weights.dot(terms)
                asked.append(rows)
        search.require_finite(queries, given)
        return self._scope(restrict_vocab, among, exclude).nearest(queries, asked, topn)

    def _unit(self, word: Any) -> Floats:
        return search.unit(self._look_up(word)[0], word)

    def _terms(self, positive: Any, negative: Any) -> tuple[Floats, Floats, set[int]]:
        """A query's vectors, their weights, and the rows of the words among them."""
        terms, weights, asked = [], [], set()
        integers = are_integers(self._words)
        for term, weight in weighted(positive, 1.0, integers) + weighted(negative, -1.0, integers):
            if isinstance(term, str | int) or np.ndim(term) == 0:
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

    def _scope(self, restrict_vocab: int | None, among: Words, exclude: Words) -> Scope:
        matrix = self._searched(restrict_vocab)
        if among is None and exclude is None:
            return Scope(self._words, matrix, None)
        is_wanted = np.full(len(self), among is None)
        if among is not None:
            is_wanted[self._rows_of(among)] = True
        if exclude is not None:
            is_wanted[self._rows_of(exclude)] = False
        return Scope(self._words, matrix, np.flatnonzero(is_wanted[: len(matrix)]))

    def _rows_of(self, words: Any) -> NDArray[np.intp]:
        """The rows of those that are in the vocabulary."""
        words = listed(words)
        rows = np.fromiter(map(self.index.get, words, repeat(-1)), np.intp, len(words))
        for at in np.flatnonzero(rows < 0).tolist():
            if isinstance(words[at], str) and are_integers(self._words):
                raise TypeError(self.why_missing(words[at]))
            rows[at] = self.index.get(self.find(words[at]), -1)
        return rows[rows >= 0]

    def to_frame(self) -> "pandas.DataFrame":
        """A copy of the matrix as a pandas table, with the words as its index."""
        pandas = require("pandas", "tables")
        return pandas.DataFrame(self._matrix, pandas.Index(self._words, name="word"), copy=True)

    def embedding_matrix(
        self,
        word_index: Mapping[Any, int] | Sequence[str | Integer],
        *,
        unknown: Literal["zeros", "mean", "random"] = "zeros",
    ) -> Floats:
        """The weights for a Keras or PyTorch embedding layer.

        Parameters
        ----------
        word_index : dict of word to int, or list of words
            Each word's row, as in Keras's ``Tokenizer.word_index``; in a list, its position.
            Row 0 is for padding and is all zeros, so no word that has a vector may be given it.
        unknown : {"zeros", "mean", "random"}
            The row of a word without a vector: zeros, the mean vector, or a repeatable draw
            with the mean and spread of the rows that were found.

        Returns
        -------
        float32 array of shape (highest row + 1, dimensions)
        """
        unseen = self._unseen if self._subwords else None
        return embedding_matrix(self._matrix, self.index, self.find, unseen, word_index, unknown)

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

    def save_fasttext(self, path: str | PathLike[str]) -> None:
        """Save, atomically, as a fastText `.bin` model, which fastText and gensim load.

        It has a row for every bucket, used or not: 800 MB at the defaults. An ending of ``.gz``,
        ``.bz2``, ``.xz`` or ``.zst`` compresses.
        """
        from fastw2v.formats.saving import save_fasttext

        save_fasttext(self, path)

    def to_gensim(self) -> Any:
        """A copy as gensim's plain ``KeyedVectors``; with subwords, ``FastTextKeyedVectors``."""
        models = require("gensim.models", "gensim")
        keyed = models.KeyedVectors(self.vector_size)
        if subwords := self._subwords:
            keyed = models.fasttext.FastTextKeyedVectors(self.vector_size, *subwords.cutting)
        keyed.index_to_key, keyed.key_to_index = list(self._words), dict(self.index)
        keyed.vectors = np.array(self._matrix)
        # gensim saves rows by falling count, so it needs counts that keep the order.
        counts = np.arange(len(self), 0, -1) if self.counts is None else self.counts
        keyed.expandos["count"] = np.array(counts, np.int64)
        if subwords:
            rows = np.concatenate(list(subwords.every_row(self._words, keyed.vectors)))
            keyed.vectors_vocab, keyed.vectors_ngrams = np.split(rows, [len(self)])
            keyed.vectors_vocab_lockf, keyed.vectors_ngrams_lockf = np.ones((2, 1), np.float32)
            keyed.recalc_char_ngram_buckets()
        return keyed

    def _state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The tensors and JSON data of a native file, but for the words. Subclasses add theirs."""
        counts = {} if self._counts is None else {"counts": self._counts}
        tensors, meta = self._subwords.state() if self._subwords else ({}, {})
        return {"vectors": self.vectors, **counts, **tensors}, meta

    @classmethod
    def _from_state(
        cls, words: list[Any], tensors: dict[str, np.ndarray], meta: dict[str, Any]
    ) -> Self:
        """Undo `_state`, without calling a subclass's constructor."""
        restored = cls.__new__(cls)
        Vectors._replace(restored, words, tensors["vectors"], tensors.get("counts"))
        if "subwords" in meta:
            restored._subwords = Subwords.from_state(tensors, meta, restored._matrix.shape)
        return restored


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
