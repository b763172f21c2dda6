"""The questions one asks of words' vectors, and the ways to hand them on."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, Unpack, overload

import numpy as np

from fastw2v._util.extras import require
from fastw2v._util.options import check_value, whole
from fastw2v._util.words import are_integers
from fastw2v.io.inputs import Inputs
from fastw2v.vectors import search
from fastw2v.vectors.embedding import embedding_matrix
from fastw2v.vectors.lookup import Lookup
from fastw2v.vectors.scope import Floats, Limits, Ranking, Scope, Words
from fastw2v.vectors.subwords import Subwords
from fastw2v.vectors.terms import Integer, Terms, as_list, weighted

if TYPE_CHECKING:
    import pandas


class Vectors(Lookup):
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
        integers = are_integers(self._words)
        for number, query in enumerate(given):
            if isinstance(query, str | Integer):  # Several times as quick.
                queries[number], row = self._look_up(query)
                asked.append({row})
            elif not len(basket := as_list(query, integers)):
                raise ValueError(f"Query {number:,}, counted from 0, is empty. Leave it out.")
            else:
                terms, weights, rows = self._terms(basket, None)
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
            elif np.shape(term) != (self.vector_size,) or isinstance(term[0], str):
                raise ValueError(
                    f"{term!r:.80} is not a word or a vector of {self.vector_size} numbers. For "
                    "several queries at once, use neighbors."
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
