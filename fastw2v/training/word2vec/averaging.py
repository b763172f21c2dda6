"""``runs=``: several trainings from different seeds, turned onto one another and averaged."""

from collections.abc import Callable

import numpy as np

from fastw2v._util.limits import require_memory
from fastw2v.vectors.model import Model
from fastw2v.vectors.rotation import rotation_onto
from fastw2v.vectors.run_options import Epoch
from fastw2v.vectors.stability import shrunk


def average_runs(train: Callable[[int], Model], runs: int, seed: int, is_anchored: bool) -> Model:
    """`train` takes a seed. Runs that are anchored, by a common start, already share a space."""
    mean = train(seed)
    if runs == 1:
        return mean
    require_memory(runs * mean.vectors.size, f"Keeping {runs} runs", "Lower runs or vector_size.")
    kept = np.empty((runs, *mean.vectors.shape), np.int8)
    kept[0] = shrunk(mean.vectors)
    sums, histories = _matrices(mean), [mean.history]
    # Not seed + 1 and so on: the models of two seeds would then have runs in common.
    for number, own in enumerate(np.random.SeedSequence(seed).generate_state(runs - 1).tolist(), 1):
        model = train(own)
        kept[number] = shrunk(model.vectors)
        histories.append(model.history)
        # Inputs and outputs turn together, which keeps their products.
        turn = None if is_anchored else rotation_onto(model.vectors, mean.vectors)
        for total, matrix in zip(sums, _matrices(model), strict=True):
            total += matrix if turn is None else matrix @ turn
        del model, matrix
    for total in sums:
        total /= runs
    mean._runs, new = kept, -mean.settings.epochs
    mean.history[new:] = map(_combined, zip(*(history[new:] for history in histories), strict=True))
    return mean


def _matrices(model: Model) -> list[np.ndarray]:
    ngrams = [model._subwords.matrix] if model._subwords else []
    return [model.vectors, *model._weights.values(), *ngrams]


def _combined(epochs: tuple[Epoch, ...]) -> Epoch:
    loss, seconds = sum(epoch.loss for epoch in epochs), sum(epoch.seconds for epoch in epochs)
    return epochs[0]._replace(loss=loss / len(epochs), seconds=seconds)
