"""Which of a corpus's words get a vector, and in what order."""

from collections.abc import Collection
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fastw2v._util.words import are_integers, from_digits
from fastw2v.text.pipeline import Pipeline
from fastw2v.vectors.model import TrainedVectors
from fastw2v.vectors.vectors import Vectors


class Counted(Protocol):
    """A text whose words are counted: a `Corpus`, or the shares of one on a cluster."""

    words: list[Any]
    counts: NDArray[np.int64]
    pipeline: Pipeline

    def fingerprint(self) -> str: ...


class Vocabulary(NamedTuple):
    words: list[Any]
    counts: NDArray[np.int64]
    rows: NDArray[np.int32]
    """For each of the corpus's words: its place in `words`, or -1."""


def select_vocabulary(
    corpus: Counted, min_count: int, max_final_vocab: int | None = None
) -> Vocabulary:
    """The words seen `min_count` times or more, and all names, by falling count."""
    kept = np.flatnonzero(_is_frequent(corpus, min_count, max_final_vocab))
    if not len(kept):
        raise ValueError(_explain_empty(corpus, min_count, max_final_vocab))
    rows = np.full(len(corpus.words), -1, np.int32)
    rows[kept] = np.arange(len(kept))
    # Only names come after the first word that is dropped.
    run = int(np.count_nonzero(kept == rows[kept]))
    words = corpus.words[:run]
    words += [corpus.words[i] for i in kept[run:].tolist()]
    return Vocabulary(words, corpus.counts[kept], rows)


def extend_vocabulary(
    known: Vectors,
    known_counts: NDArray[np.int64],
    corpus: Counted,
    min_count: int,
    max_final_vocab: int | None = None,
) -> tuple[Vocabulary, NDArray[np.intp]]:
    """All of `known`'s words and the corpus's frequent ones, by falling summed count.

    Also gives the new row of each known word. `max_final_vocab` limits only the words added.
    """
    known = _in_kind_of(corpus, known)
    index = known.index
    places = np.fromiter((index.get(word, -1) for word in corpus.words), np.int64)
    added = np.flatnonzero(_is_frequent(corpus, min_count, max_final_vocab) & (places < 0))
    places[added] = len(known) + np.arange(len(added))
    used = places >= 0
    if not used.any():
        raise ValueError(_explain_empty(corpus, min_count, max_final_vocab))

    words = known.words + [corpus.words[i] for i in added.tolist()]
    counts = np.concatenate([known_counts, np.zeros(len(added), np.int64)])
    counts[places[used]] += corpus.counts[used]
    order = np.argsort(-counts, kind="stable")
    moved_to = np.empty_like(order)
    moved_to[order] = np.arange(len(order))
    rows = np.where(used, moved_to[places], -1).astype(np.int32)
    vocabulary = Vocabulary([words[i] for i in order.tolist()], counts[order], rows)
    return vocabulary, moved_to[: len(known)]


def _in_kind_of(corpus: Counted, known: Vectors) -> Vectors:
    """A word2vec file's digits stand for integers, if the corpus has those."""
    has_integers = are_integers(corpus.words)
    if has_integers == are_integers(known.words) or not corpus.words or not known.words:
        return known
    if has_integers and not isinstance(known, TrainedVectors):
        words = list(map(from_digits, known.words))
        if all(isinstance(word, int) for word in words):
            return Vectors(words, known.vectors)
    new, old = ("integers", "strings") if has_integers else ("strings", "integers")
    raise TypeError(
        f"The corpus's tokens are {new}, but the words that training starts from are {old}. "
        f"One vocabulary cannot mix them: convert the tokens to {old}."
    )


def _is_frequent(corpus: Counted, min_count: int, max_final_vocab: int | None) -> NDArray[np.bool_]:
    # As in gensim, words tied at the cut all go: no order among equals decides who stays.
    if max_final_vocab is not None and max_final_vocab < len(corpus.counts):
        min_count = max(min_count, int(corpus.counts[max_final_vocab]) + 1)
    return (corpus.counts >= min_count) | _is_among(corpus.words, corpus.pipeline.protected)


def _is_among(words: list[Any], names: Collection[str]) -> NDArray[np.bool_] | bool:
    return bool(names) and np.fromiter((str(word) in names for word in words), bool, len(words))


def _explain_empty(corpus: Counted, min_count: int, max_final_vocab: int | None) -> str:
    total, top = len(corpus.words), int(corpus.counts.max(initial=0))
    if not total:
        return "The text has no words. Check the source and the text options."
    if top >= min_count:
        return (
            f"max_final_vocab={max_final_vocab} leaves no word, because more words than that "
            f"share the top count of {top:,}. Raise max_final_vocab."
        )
    removed = {1: "the only word", 2: "both words"}.get(total, f"all {total:,} words")
    return (
        f"min_count={min_count} removed {removed}: the top count is {top:,}. "
        f"Lower min_count to {top:,} or less, or use more text."
    )
