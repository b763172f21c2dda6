"""`align`: one set of vectors, turned into the space of another."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fastw2v._util.words import are_integers
from fastw2v.formats.accepting import VectorsLike, as_vectors
from fastw2v.io.inputs import Inputs
from fastw2v.vectors.rotation import MOST_ANCHORS, rotation_onto
from fastw2v.vectors.search import require_finite
from fastw2v.vectors.vectors import Vectors

_FEWEST_SHARED = 3


class Shared(NamedTuple):
    """The words of both sides, those that are common on both first, and their rows on each."""

    words: list[Any]
    rows_a: np.ndarray
    rows_b: np.ndarray


def shared_words(a: Vectors, b: Vectors) -> Shared:
    if a.vector_size != b.vector_size:
        raise ValueError(
            f"The vectors have different sizes, {a.vector_size} and {b.vector_size} dimensions. "
            "Train both with the same vector_size."
        )
    words = list(filter(b.index.__contains__, a))
    # Fewer words than dimensions leave the rotation undecided.
    if len(words) < (needed := max(a.vector_size, _FEWEST_SHARED)):
        cause = "Check that both texts are in one language, and were cut into words the same way."
        if are_integers(a.words) != are_integers(b.words):
            cause = "One side's words are integers and the other's are strings; make them alike."
        raise ValueError(
            f"The vectors have too few shared words: {len(words):,}, where {a.vector_size} "
            f"dimensions need {needed:,} or more. {cause}"
        )
    rows_a, rows_b = (np.array([side.index[word] for word in words]) for side in (a, b))
    for side in (a, b):
        require_finite(side.vectors, side.words)
    order = np.argsort(_rarity(a)[rows_a] + _rarity(b)[rows_b], kind="stable")
    return Shared([words[at] for at in order], rows_a[order], rows_b[order])


def _rarity(vectors: Vectors) -> np.ndarray:
    """One over each count, to which a vector's noise is tied. Without counts, Zipf's law."""
    if vectors.counts is None:
        return np.arange(1, len(vectors) + 1) / (5 * len(vectors))
    return 1 / np.maximum(vectors.counts, 1)


def align(vectors: VectorsLike, to: VectorsLike) -> Vectors:
    """Rotate `vectors` into the space of `to`, so that the two can be compared or mixed.

    Parameters
    ----------
    vectors, to : Vectors, path, or gensim's KeyedVectors or Word2Vec
        Of one size, and with at least as many shared words as dimensions.

    Returns
    -------
    Vectors
        All the words of `vectors`. Lengths, and the cosines among them, are as before.
    """
    source, target = as_vectors(vectors), as_vectors(to, "to")
    _, rows, targets = shared_words(source, target)
    anchors = source.vectors[rows[:MOST_ANCHORS]], target.vectors[targets[:MOST_ANCHORS]]
    rotation = rotation_onto(*anchors)
    turned = Vectors(source.words, source.vectors @ rotation, source.counts)
    if subwords := source._subwords:
        turned._subwords = replace(subwords, matrix=subwords.matrix @ rotation)
    turned._inputs = Inputs.of(source, target)
    return turned
