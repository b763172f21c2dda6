"""gensim's Huffman tree, which it keeps as two small arrays for each word."""

from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v.training.weights import Matrix
from fastw2v.training.word2vec.trainer import Tree


def read_tree(vectors: Any) -> Tree:
    """The tree of a `KeyedVectors`, checked and laid out for the kernel."""
    words = len(vectors.index_to_key)
    try:
        codes, points = vectors.expandos["code"], vectors.expandos["point"]
        lengths = np.fromiter(map(len, codes), np.int64)
        bits, nodes = (np.concatenate(list(part)).astype(np.int64) for part in (codes, points))
        is_sound = (
            len(codes) == words
            and lengths.tolist() == list(map(len, points))
            and bits.shape == nodes.shape == (lengths.sum(),)
            and lengths.max() < words
            and ((bits >> 1 == 0) & (nodes >= 0) & (nodes < words - 1)).all()
        )
    except (KeyError, TypeError, ValueError):
        is_sound = False
    if not is_sound:
        raise ValueError(
            "hs=1 needs a Huffman tree, but the words' 'code' and 'point' arrays are missing or do "
            "not fit this vocabulary. Call model.create_binary_tree() to build it anew."
        )
    return np.concatenate([[0], np.cumsum(lengths)]), (2 * nodes + bits).astype(np.int32)


def write_tree(vectors: Any, counts: NDArray[np.int64] | None = None) -> None:
    """Give a `KeyedVectors` the tree for `counts`, by default its own."""
    if not len(vectors.index_to_key):
        return
    counts = np.ceil(vectors.expandos["count"]).astype(np.int64) if counts is None else counts
    starts, steps = _core.huffman_paths(counts)
    spans = list(starmap(slice, pairwise(starts.tolist())))
    codes, points = (steps & 1).astype(np.uint8), (steps >> 1).astype(np.uint32)
    for name, values in (("code", codes), ("point", points)):
        vectors.expandos[name] = np.fromiter(map(values.__getitem__, spans), object, len(spans))


def carried_over(weights: Matrix, old: Tree, new: Tree) -> Matrix:
    """The node weights for the tree `new`, which has the words of `old` first.

    A node keeps its weights if it divides the old words as it did. The others start from zero.
    """
    old_words = len(old[0]) - 1
    tags = np.zeros(len(new[0]) - 1, np.uint64)
    tags[:old_words] = np.random.default_rng(0).integers(2**64, size=old_words, dtype=np.uint64)
    before, after = _divisions(old, tags[:old_words]), _divisions(new, tags)
    _, sources, targets = np.intersect1d(before, after, return_indices=True)
    result = np.zeros_like(weights)
    result[targets] = weights[sources]
    return result


def _divisions(tree: Tree, tags: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """For each node, a hash of which words go down each branch."""
    starts, steps = tree
    sums = np.zeros(2 * len(tags) - 2, np.uint64)
    np.add.at(sums, steps, np.repeat(tags, np.diff(starts)))
    return sums[::2] * np.uint64(0x9E3779B97F4A7C15) + sums[1::2]
