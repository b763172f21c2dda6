"""How much of a word's change each of its rows takes, with subwords.

fastText gives every row the whole change, at once. The kernel holds a change back for up to a
chunk, on each thread, so the words that share a row do not see each other's corrections. Where most
of a word's rows are that crowded, as among tokens like item123 or in few buckets, their sum would
overshoot and diverge. Such rows take a part of each change. In ordinary text hardly any does.
"""

import numpy as np
from numpy.typing import NDArray

from fastw2v.training.parts import Parts
from fastw2v.training.word2vec.hot_rows import CURVATURE
from fastw2v.vectors.settings import Settings, mean_context

# How many whole corrections a word's mean may get at once, by the high estimate of CURVATURE.
_MOST_CORRECTIONS = 2


def row_gains(
    parts: Parts, uses: NDArray[np.float64], settings: Settings, workers: int
) -> NDArray[np.float32]:
    """A factor for each row's changes, given each word's mean `uses` in a chunk."""
    outputs = 1 + (5 if settings.softmax else settings.negative) + settings.hs * np.log2(len(uses))
    pull = CURVATURE * settings.alpha * mean_context(settings) * outputs
    # The share of the way to its optimum that a word goes in the chunks that are trained at once.
    moves = (workers * -np.expm1(-pull * uses)).astype(np.float32)
    loads = parts.row_sums(moves)
    word_loads = np.add.reduceat(loads[parts.rows] * parts.shares(), parts.starts[:-1])
    # A crowded row does no harm if it is a small part of the words that it is in.
    felt = parts.row_sums(moves * word_loads) / np.maximum(loads, 1e-30)
    return 1 / np.maximum(1, np.minimum(loads, felt) / _MOST_CORRECTIONS)
