"""gensim's `FastText`, on top of our `Word2Vec` as it is on top of gensim's."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, wraps
from itertools import pairwise
from typing import Any

import numpy as np
from gensim.models import fasttext as original
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v.corpus.counting import Encoded
from fastw2v.gensim.engine import Engine, model_weights, repeated_locks, writable
from fastw2v.gensim.model import Word2Vec, check_names, own_name
from fastw2v.training.epochs import Totals
from fastw2v.training.parts import Parts
from fastw2v.training.pool import Pool
from fastw2v.vectors.subwords import Cutting

Plain: Any = original.FastText
"""gensim's own class, which `patch` hides."""


class _SubwordEngine(Engine):
    """Trains a copy of the words' own rows and of the buckets that they use."""

    _lists: Any = None

    def train(
        self, model: Any, text: Encoded, pool: Pool, rates: tuple[float, float], goes_on: bool
    ) -> Totals:
        vectors, weights = model.wv, model_weights(model)
        own = writable(vectors, "vectors_vocab", weights["inputs"].shape)
        ngrams = writable(vectors, "vectors_ngrams", (vectors.bucket, weights.width))
        if vectors.buckets_word is not self._lists:
            self._lists, (self._used, self._parts) = vectors.buckets_word, _parts(vectors)
        weights["inputs"], weights.parts = np.concatenate([own, ngrams[self._used]]), self._parts
        locks = np.r_[
            repeated_locks(vectors, "vectors_vocab_lockf", np.arange(len(own))),
            repeated_locks(vectors, "vectors_ngrams_lockf", self._used),
        ]
        try:
            return self._train(model, weights, text, pool, rates, lambda _: locks)
        finally:
            own[:], ngrams[self._used] = np.split(weights["inputs"], [len(own)])


class FastText(original.FastText, Word2Vec):
    """gensim's `FastText`, trained by fastw2v.

    The arguments, defaults, attributes, methods and saved files are gensim's. docs/gensim.md lists
    the few differences.
    """

    _ENGINE = _SubwordEngine
    _PLAIN = Plain

    @wraps(Plain.__init__, assigned=())  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        check_names(kwargs, inspect.signature(Plain))
        with own_name(Plain):
            super().__init__(*args, **kwargs)

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Save as gensim does, in a file that loads where fastw2v is not installed."""
        with own_name(Plain):
            super().save(*args, **kwargs)

    @classmethod
    def load(cls, *args: Any, **kwargs: Any) -> Any:
        """Load a model that gensim or `save` wrote. The file is a pickle, so it must be trusted."""
        with own_name(Plain):
            return super().load(*args, **kwargs)

    def init_weights(self) -> None:
        with _cutting_in_c(self.wv):
            super().init_weights()

    def update_weights(self) -> None:
        with _cutting_in_c(self.wv):
            super().update_weights()

    def _clear_post_train(self) -> None:
        with _cutting_in_c(self.wv), own_name(Plain):
            super()._clear_post_train()


@contextmanager
def _cutting_in_c(vectors: Any) -> Iterator[None]:
    """Stand in for two slow loops for a while, so that `wv` stays gensim's plain object."""
    ours = {"recalc_char_ngram_buckets": _cut, "adjust_vectors": _compose} if vectors.bucket else {}
    vars(vectors).update({name: partial(function, vectors) for name, function in ours.items()})
    try:
        yield
    finally:
        for name in ours:
            del vars(vectors)[name]


def _cut(vectors: Any) -> None:
    cutting = Cutting(vectors.min_n, vectors.max_n, vectors.bucket)
    starts, buckets = cutting.cut(list(map(str, vectors.index_to_key)))
    buckets = buckets.view(np.uint32)
    vectors.buckets_word = [buckets[start:end] for start, end in pairwise(starts.tolist())]
    if (row := vectors.key_to_index.get("</s>")) is not None:  # Unlike fastText, gensim cuts it.
        vectors.buckets_word[row] = np.array(original.ft_ngram_hashes("</s>", *cutting), np.uint32)


def _compose(vectors: Any) -> None:
    vectors.vectors = np.array(vectors.vectors_vocab, np.float32, order="C")
    ngrams = np.ascontiguousarray(vectors.vectors_ngrams, np.float32)
    _core.average_rows(ngrams, *_joined(vectors), vectors.vectors, 1)


def _joined(vectors: Any) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Where each word's buckets start, and those of all words."""
    starts = np.cumsum([0, *map(len, vectors.buckets_word)], dtype=np.int64)
    return starts, np.concatenate([[], *vectors.buckets_word], dtype=np.int32, casting="unsafe")


def _parts(vectors: Any) -> tuple[NDArray[np.int32], Parts]:
    """The buckets in use, and each word's rows if theirs follow the words' own."""
    (starts, buckets), words = _joined(vectors), np.arange(len(vectors.buckets_word) + 1)
    used, slots, sharers = np.unique(buckets, return_inverse=True, return_counts=True)
    order = (-sharers).argsort(kind="stable")  # Threads keep copies of the first.
    rows = np.insert(words[-1] + order.argsort()[slots], starts[:-1], words[:-1]).astype(np.int32)
    return used[order], Parts(starts + words, rows, np.ones_like(rows), int(words[-1]) + len(used))
