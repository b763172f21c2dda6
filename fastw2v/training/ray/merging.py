"""Merging replicas: how much of the sum of their changes one process would have made.

Adding up the replicas' changes is right for a rare word, whose row barely moved. For a common word
each replica has already made the whole correction, so their mean is right. One formula covers both.

Let h be the rate times the loss's curvature, summed over a row's steps in a round. One process
would close the share 1 - exp(-h) of the row's distance to its optimum, and each of n replicas
closes 1 - exp(-h / n). The summed change is scaled by the first over n times the second.

The curvature differs by direction: it follows the second moments of the rows that this one is
multiplied with. So the scale is taken along each of their principal axes.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v.training.epochs import diverged
from fastw2v.training.parts import Parts
from fastw2v.training.weights import Matrix, Weights
from fastw2v.training.word2vec.sampling import keep_chances, noise_shares
from fastw2v.vectors.settings import Settings, mean_context, predictions_a_centre

# The mean slope of the sigmoid, p * (1 - p), over the cells of a step.
_NOISE_SLOPE = 0.12
_TREE_SLOPE = 0.2
# The estimated curvature is multiplied by this. Too much costs little, while too little makes
# replicas oscillate, as inputs and outputs both move to mend the same error.
_MARGIN = 2
# Rows that stand for a matrix when its second moments are estimated.
_SAMPLED_ROWS = 1024
# With h below this the ratio is above 0.9, and the plain sum will do.
_UNSETTLED = 0.2
# Rows handled at a time, so that temporary arrays stay in the cache.
_BLOCK = 1024
_EXPLODED = 1e12


class Rows(NamedTuple):
    """Some rows of one matrix."""

    numbers: NDArray[np.intp]
    values: Matrix


Update = dict[str, Rows]
"""Rows by the name of their matrix in `Weights`."""


def changed_rows(replica: Weights, base: Weights, parts: int) -> list[Update]:
    """The rows of `replica` that differ from `base`, dealt into `parts` by their numbers."""
    updates: list[Update] = [{} for _ in range(parts)]
    for name, now in replica.items():
        before = base[name]
        differs = [(now[block] != before[block]).any(axis=1) for block in _blocks(len(now))]
        changed = np.concatenate(differs)
        for part, update in enumerate(updates):
            numbers = part + parts * np.flatnonzero(changed[part::parts])
            update[name] = Rows(numbers, now[numbers, : replica.width])
    return updates


def apply(update: Update, *models: Weights) -> None:
    for weights in models:
        for name, (numbers, values) in update.items():
            weights[name][numbers, : weights.width] = values


def size_of(updates: Sequence[Update]) -> int:
    return sum(array.nbytes for update in updates for rows in update.values() for array in rows)


class Merger:
    """The merge rule for one vocabulary and one choice of settings."""

    def __init__(
        self, counts: NDArray[np.int64], settings: Settings, parts: Parts | None = None
    ) -> None:
        kept = counts * keep_chances(counts, settings.sample)
        context = mean_context(settings)
        predictions = kept * predictions_a_centre(settings)
        # How often each row is scored in an epoch, times the sigmoid's mean slope there.
        self._cells: dict[str, NDArray[Any]] = {"inputs": predictions}
        if settings.softmax:
            self._cells["outputs"] = predictions
        elif settings.negative:
            noise = (
                settings.negative * predictions.sum() * noise_shares(counts, settings.ns_exponent)
            )
            self._cells["outputs"] = _NOISE_SLOPE * (predictions + noise)
        if settings.hs:
            starts, steps = _core.huffman_paths(counts)
            passing = np.repeat(predictions, np.diff(starts))
            self._cells["nodes"] = _TREE_SLOPE * np.bincount(steps // 2, passing, len(counts))
        self._samples = {name: _even_sample(cells) for name, cells in self._cells.items()}
        self._sampled_means = None
        if parts is not None:  # A row takes the steps of all the words that it is part of.
            self._cells["inputs"] = parts.row_sums(predictions)
            self._sampled_means = parts.as_matrix()[self._samples["inputs"]]
        self._predictions = predictions.sum()
        self._alpha = settings.alpha
        self._pooled = 1 if settings.sg else context
        self._gain = 1 if settings.sg or settings.cbow_mean else context

    def merge(self, sent: Sequence[Update], base: Weights, replica: Weights, rate: float) -> Update:
        """The new values of all the rows that were `sent`, which began the round as in `base`.

        `replica` is any one of those trained. `rate` is the round's mean rate times its share of an
        epoch.
        """
        merged = {}
        for name, before in base.items():
            parts = [update[name] for update in sent]
            senders = np.bincount(np.concatenate([part.numbers for part in parts]))
            numbers = np.flatnonzero(senders)
            with np.errstate(all="ignore"):
                curvature = self._curvature(name, replica)
            if not np.abs(curvature).max() < _EXPLODED:
                raise diverged("alpha", self._alpha)
            spreads, axes = (x[..., ::-1].astype(np.float32) for x in np.linalg.eigh(curvature))
            pulls = (_MARGIN * rate * self._cells[name][numbers]).astype(np.float32)
            places = [np.searchsorted(numbers, part.numbers) for part in parts]
            values = np.empty((len(numbers), base.width), np.float32)
            for block in _blocks(len(numbers)):
                start = before[numbers[block], : base.width]
                count = senders[numbers[block], None].astype(np.float32)
                change = start * -count
                for part, at in zip(parts, places, strict=True):
                    low, high = np.searchsorted(at, (block.start, block.stop))
                    rows = slice(None) if high - low == len(start) else at[low:high] - block.start
                    change[rows] += part.values[low:high]
                _damp(change, count, pulls[block], spreads, axes)
                np.add(start, change, out=values[block])
            merged[name] = Rows(numbers, values)
        return merged

    def _curvature(self, name: str, weights: Weights) -> NDArray[np.float64]:
        """The loss's mean curvature for one cell of a row of the matrix `name`."""
        if name == "inputs":
            total = np.zeros((weights.width, weights.width))
            for other in self._cells.keys() - {"inputs"}:
                rows = weights[other][self._samples[other], : weights.width]
                total += self._cells[other].sum() / self._predictions * (rows.T @ rows)
            # All the words of a CBOW window take the whole step, and so move their mean together.
            return total / _SAMPLED_ROWS * self._pooled
        inputs, means = weights["inputs"], self._sampled_means
        sampled = inputs[self._samples["inputs"]] if means is None else means @ inputs
        rows = sampled[:, : weights.width]
        mean = rows.mean(axis=0, dtype=float)
        # CBOW's input pools several words, which keeps their mean and shrinks their spread.
        own = 1 / self._pooled
        moments = own * (rows.T @ rows) / _SAMPLED_ROWS + (1 - own) * np.outer(mean, mean)
        return moments * self._gain**2


def _damp(change: Matrix, replicas: Matrix, pulls: Matrix, spreads: Matrix, axes: Matrix) -> None:
    """Scale the summed `change` of each row along the axes where it would overshoot."""
    count = np.count_nonzero(spreads * pulls.max() > _UNSETTLED)
    h = np.maximum(np.outer(pulls, spreads[:count]), 1e-2)
    ratio = (1 - np.exp(-h)) / (replicas * (1 - np.exp(-h / replicas)))
    change += ((change @ axes[:, :count]) * (ratio - 1)) @ axes[:, :count].T


def _even_sample(weights: NDArray[np.float64]) -> NDArray[np.intp]:
    """Rows in proportion to their weights, without the noise of random draws."""
    sums = np.cumsum(weights)
    return np.searchsorted(sums, (np.arange(_SAMPLED_ROWS) + 0.5) / _SAMPLED_ROWS * sums[-1])


def _blocks(length: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK) for start in range(0, length, _BLOCK))
