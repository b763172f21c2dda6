"""Which rows each thread trains a private copy of.

All threads write the commonest words and the top of the tree at nearly every step, and those cache
lines would bounce between the cores. Private copies end that, at a price: where the merge has to
average (see csrc/hot_rows.h), a row learns as if from one thread's share of the text. So only rows
with examples to spare are copied.
"""

import numpy as np
from numpy.typing import NDArray

from fastw2v.training.parts import Parts
from fastw2v.vectors.settings import Settings, mean_context, predictions_a_centre

MERGE_POSITIONS = 4096
# Rarer rows are written so seldom that merging them would cost more than it saves.
MOST_HOT_ROWS = 1024
# A high estimate of how far one cell moves a row toward its optimum, for a rate of 1.
CURVATURE = 0.5
# What the merges keep of a row's steps must take it to its optimum this many times over.
SPARE = 350


def hot_rows(
    counts: NDArray[np.int64],
    keep: NDArray[np.float64],
    noise: NDArray[np.float64],
    tokens: int,
    settings: Settings,
    workers: int,
    parts: Parts | None = None,
) -> dict[str, tuple[int, NDArray[np.float32]]]:
    """For each matrix: the first hot row, and each one's heat (see csrc/worker.h)."""
    words = len(counts)
    kept = (counts * keep).sum()  # After `@`, BLAS's threads would spin beside ours.
    most = min(words, MOST_HOT_ROWS) if workers > 1 else 0
    centres = counts[:most] * keep[:most] / kept
    context = mean_context(settings)
    sharers = predictions_a_centre(settings)
    # Softmax moves a row about as far as a handful of negatives do.
    negative = 5 if settings.softmax else settings.negative
    positions = settings.epochs * tokens * kept / counts.sum()
    rate = (settings.alpha + settings.min_alpha) / 2

    def heats(examples: NDArray[np.float64], cells_each: float = 1) -> NDArray[np.float32]:
        heat = examples * cells_each * CURVATURE
        settled = np.minimum(1, heat * rate * MERGE_POSITIONS)
        learnt = examples * CURVATURE * rate * positions / (1 + (workers - 1) * settled)
        return heat[np.minimum.accumulate(learnt) >= SPARE].astype(np.float32)

    first_input, uses = 0, centres
    if parts and most:  # The commonest n-grams are written far more often than any word.
        first_input, uses = words, parts.row_sums(counts * keep / kept)[words:][:MOST_HOT_ROWS]
    # More outputs to a prediction make an input overshoot sooner, but teach it little more.
    inputs = heats(uses * context, 1 + negative + settings.hs * np.log2(words))
    outputs = heats((centres + negative * noise[:most]) * sharers)
    # The k-th last node of a Huffman tree has at most 2 / (k + 1) of the weight.
    nodes = heats(2 / np.arange(2, min(most, words - 1) + 2) * sharers)[::-1].copy()
    return {
        "inputs": (first_input, inputs),
        "outputs": (0, outputs),
        "nodes": (words - 1 - len(nodes), nodes),
    }
