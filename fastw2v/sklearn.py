"""Document vectors as a scikit-learn transformer."""

import os
from collections.abc import Iterable, Mapping
from copy import copy
from itertools import compress, repeat
from typing import Any, Literal, Self, Unpack

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from fastw2v._util.limits import require_memory
from fastw2v._util.options import (
    FLAG,
    check_options,
    check_value,
    choice,
    spell_out_options,
    table_of,
)
from fastw2v._util.words import are_integers
from fastw2v.analysis.selection import listed
from fastw2v.corpus import checks
from fastw2v.corpus.corpus import Corpus
from fastw2v.corpus.items import mixed_kinds
from fastw2v.corpus.sources import Items
from fastw2v.formats.accepting import VectorsLike, as_vectors
from fastw2v.text.options import CuttingOptions
from fastw2v.text.pipeline import Pipeline
from fastw2v.training.word2vec.train import train
from fastw2v.vectors.model import Model, TrainedVectors
from fastw2v.vectors.search import unit_rows
from fastw2v.vectors.settings import SETTINGS, Word2VecSettings
from fastw2v.vectors.vectors import Vectors

# Adding up more words than this one by one would show float32's rounding.
_LONGEST_PLAIN_SUM = 10_000


class _Options(Word2VecSettings, CuttingOptions):
    """The parameters that are passed on to `train`."""


class Word2VecVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turn each text into the mean of its words' vectors.

    Texts are strings or token lists, in a list, an array, a pandas column or a one-column table.
    Each gives one row. A text that is empty, missing or has no known word gives zeros. With
    subwords, unseen words count too.

    Parameters
    ----------
    vectors : Vectors, path, or gensim's KeyedVectors, optional
        Vectors to use as they are. A model brings its text options with it. By default, `fit`
        trains vectors on its texts.
    weighting : {"mean", "tfidf"}
        "tfidf" weighs each word by its inverse document frequency in the texts given to `fit`.
    normalize : bool
        Scale each row to length 1.
    threads : int, optional
        By default, one for each core. Training repeats exactly with 1.
    **options
        The settings and text options of `fastw2v.train`, each a parameter that a search can tune.

    Attributes
    ----------
    vectors_ : Vectors
        The word vectors, trained or given.
    weights_ : ndarray or None
        With "tfidf", the weight of each of their words.

    Examples
    --------
    >>> from fastw2v import Vectors
    >>> vectors = Vectors(["red", "fox"], [[1, 0], [0, 1]])
    >>> Word2VecVectorizer(vectors).fit_transform(["red fox", None]).tolist()
    [[0.5, 0.5], [0.0, 0.0]]
    """

    @spell_out_options  # scikit-learn finds the parameters in the signature.
    def __init__(
        self,
        vectors: VectorsLike | None = None,
        *,
        weighting: Literal["mean", "tfidf"] = "mean",
        normalize: bool = False,
        threads: int | None = None,
        **options: Unpack[_Options],
    ) -> None:
        self.vectors, self.weighting = vectors, weighting
        self.normalize, self.threads = normalize, threads
        names = table_of(_Options)
        # Only the names: scikit-learn wants values checked by `fit`.
        check_options(dict.fromkeys(options), names)
        self.__dict__.update(dict.fromkeys(names) | options)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train the vectors unless they were given, and learn the weights. `y` is not used."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """`fit` and `transform`, reading the texts once."""
        return self._embed(self._fit(X))

    def transform(self, X: Any) -> np.ndarray:
        """A float32 matrix with one row for each text."""
        check_is_fitted(self)
        return self._embed(Corpus.read(_as_source(X), self.pipeline_, self.threads, check=False))

    def _fit(self, texts: Any) -> Corpus:
        check_value("weighting", self.weighting, choice("mean", "tfidf"))
        check_value("normalize", self.normalize, FLAG)
        settings, text_options = self._given(SETTINGS), self._given(table_of(CuttingOptions))
        source = _as_source(texts)
        if self.vectors is None:
            check_options(settings, SETTINGS)
            corpus = Corpus(source, threads=self.threads, **text_options)
            self.vectors_: Vectors = train(corpus, threads=self.threads, **settings)
        elif settings:
            raise ValueError(
                f"Given vectors are used as they are, so {', '.join(settings)} cannot apply. "
                "Leave out either vectors or the training settings."
            )
        else:
            vectors = as_vectors(self.vectors)
            pipeline = _pipeline_for(vectors).updated(**text_options)
            corpus = Corpus.read(source, pipeline, self.threads, check=False)
            _check_overlap(corpus, vectors)
            # The weights follow the rows, which training the model further would reorder.
            self.vectors_ = copy(vectors) if self.weighting == "tfidf" else vectors
        self.pipeline_: Pipeline = corpus.pipeline
        self.weights_: np.ndarray | None = None
        if self.weighting == "tfidf":
            self._learn_weights(corpus)
        self._n_features_out = self.vectors_.vector_size
        return corpus

    def _given(self, table: Iterable[str]) -> dict[str, Any]:
        return {name: value for name in table if (value := getattr(self, name)) is not None}

    def _rows(self, corpus: Corpus) -> np.ndarray:
        """The row of each of the corpus's words, or -1."""
        if corpus.words and are_integers(corpus.words) != are_integers(self.vectors_.words):
            raise mixed_kinds("With the vectors' words, X")
        return np.fromiter(map(self.vectors_.index.get, corpus.words, repeat(-1)), np.int64)

    def _learn_weights(self, corpus: Corpus) -> None:
        """ln((1 + texts) / (1 + texts with the word)) + 1, as in `TfidfVectorizer`."""
        table = _occurrences(corpus)
        table.sum_duplicates()
        rows = self._rows(corpus)
        texts_with = np.bincount(table.indices, minlength=len(rows))
        weights = np.log((1 + len(corpus)) / (1 + texts_with)) + 1
        self._top_weight = np.log(1 + len(corpus)) + 1
        self.weights_ = np.full(len(self.vectors_), self._top_weight, np.float32)
        self.weights_[rows[rows >= 0]] = weights[rows >= 0]
        unseen = zip(compress(corpus.words, rows < 0), weights[rows < 0].tolist(), strict=True)
        self._unseen_weights = dict(unseen if self.vectors_._subwords else ())

    def _embed(self, corpus: Corpus) -> np.ndarray:
        size = 4 * (len(corpus) + len(corpus.words)) * self._n_features_out + 8 * len(corpus.ids)
        require_memory(size, f"Transforming {len(corpus):,} texts", "Pass them in batches.")
        rows = self._rows(corpus)
        weights = (rows >= 0).astype(np.float32)
        if self.weights_ is not None:
            weights *= self.weights_[rows]
        weighted = self.vectors_._matrix[rows]
        weighted[rows < 0] = 0
        if subwords := self.vectors_._subwords:
            unseen = list(map(str, compress(corpus.words, rows < 0)))
            weighted[rows < 0] = composed = subwords.compose(unseen)
            weights[rows < 0] = composed.any(axis=1)
            if self.weights_ is not None:
                weights[rows < 0] *= [self._unseen_weights.get(w, self._top_weight) for w in unseen]
        weighted *= weights[:, None]
        table = _occurrences(corpus)
        if np.diff(corpus.offsets).max(initial=0) > _LONGEST_PLAIN_SUM:
            table.sum_duplicates()
        sums, totals = table @ weighted, table @ weights
        if self.normalize:
            return unit_rows(sums)
        sums /= np.where(totals > 0, totals, 1)[:, None]
        return np.asarray(sums)

    def __sklearn_clone__(self) -> Self:
        # Given vectors are only read, and a copy for each fold of a search could fill the memory.
        others = {name: value for name, value in self.get_params().items() if name != "vectors"}
        twin = type(self)(self.vectors, **clone(others, safe=False))
        if hasattr(self, "_sklearn_output_config"):
            twin._sklearn_output_config = dict(self._sklearn_output_config)
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _pipeline_for(vectors: Vectors) -> Pipeline:
    # A fastText file does not say how its text was cut.
    is_foreign = isinstance(vectors, Model) and not vectors.history
    if isinstance(vectors, TrainedVectors) and not is_foreign:
        return vectors.pipeline
    # The automatic tokenizers lower-case, which would put words with capitals out of reach.
    has_capitals = any(str(word).istitle() for word in vectors.words[:10_000])
    return Pipeline(tokenizer="whitespace") if has_capitals else Pipeline()


def _as_source(texts: Any) -> Corpus | Items:
    """The texts as items, so that none is ever taken for the name of a file."""
    if isinstance(texts, Corpus):
        return texts
    if isinstance(texts, str | bytes | os.PathLike | Mapping) or not isinstance(texts, Iterable):
        raise TypeError(
            f"X must be a list or column of texts, not one {type(texts).__name__}. For a single "
            "text, pass [text]."
        )
    shape: Any = getattr(texts, "shape", ())
    if len(shape) == 2:
        if shape[1] == 1:
            texts = np.asarray(texts, object)[:, 0]
        elif hasattr(texts, "columns"):
            raise ValueError(
                f"X has {shape[1]} columns. Pass the one that holds the texts, as in X['review']."
            )
    return Items(texts.tolist() if hasattr(texts, "tolist") else texts, "X")


def _occurrences(corpus: Corpus) -> Any:
    """Texts by words, with an entry of 1 for each token."""
    entries = np.ones(len(corpus.ids), np.float32), corpus.ids.copy(), corpus.offsets.copy()
    return sparse.csr_matrix(entries, (len(corpus), len(corpus.words)))


def _check_overlap(corpus: Corpus, vectors: Vectors) -> None:
    """Refuse texts that would come out as zeros because they are cut the wrong way."""
    known = np.fromiter(map(vectors.index.__contains__, corpus.words), bool)
    is_mostly_unknown = 2 * corpus.counts[known].sum() < len(corpus.ids)
    if is_mostly_unknown and corpus.pipeline.tokenizer in ("whitespace", "words", "english"):
        checks.check_segmented(corpus._text(), "X")
    if len(known) and not known.any() and not vectors._subwords:
        raise ValueError(
            f"No word of X has a vector ({listed((f'{w!r:.40}' for w in corpus.words), 5)}). Pass "
            "the tokenizer= that matches the vectors, such as 'english' or 'jieba'."
        )
