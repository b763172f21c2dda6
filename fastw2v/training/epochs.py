"""The epoch loop that every trainer shares: history, progress, checkpoints and `on_epoch`."""

import time
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from fastw2v.io.inputs import Inputs
from fastw2v.training.checkpoint import Checkpoint
from fastw2v.training.pool import Pool
from fastw2v.vectors.model import TrainedVectors
from fastw2v.vectors.run_options import Epoch
from fastw2v.vectors.settings import Settings

Purpose = Literal["checkpoint", "on_epoch", "result"]
"""A checkpoint needs all the weights. Only `on_epoch` keeps its model while training goes on."""


class Totals(NamedTuple):
    """What a pass over some text did."""

    tokens: int = 0
    """In the vocabulary, before subsampling."""
    positions: int = 0
    """Left by subsampling."""
    predictions: int = 0
    cells: int = 0
    """Products of an input and an output row."""
    loss: float = 0.0

    @classmethod
    def sum(cls, parts: Iterable["Totals"]) -> "Totals":
        return cls(*map(sum, zip(*parts, strict=True)))


class Run(NamedTuple):
    """How a run goes, as opposed to what it computes."""

    threads: int
    progress: bool | None
    on_epoch: Callable[[Any, Epoch], object] | None
    checkpoint: Checkpoint | None
    inputs: Inputs
    """The files that the result must not be saved over."""


def run_epochs[Trained: TrainedVectors](
    train_epoch: Callable[[Pool, int, tuple[int, int]], Totals],
    snapshot: Callable[[Purpose], Trained],
    settings: Settings,
    run: Run,
    earlier: Iterable[Epoch] = (),
) -> Trained:
    """Train the epochs that the checkpoint, if any, has not done, and give the last snapshot.

    `train_epoch` takes the epoch's number from 0, and a seed. `earlier` is the history of a model
    that is being trained further.
    """
    history, checkpoint = list(earlier), run.checkpoint
    done = checkpoint.history[len(history) :] if checkpoint else []
    history += done

    def model_for(purpose: Purpose) -> Trained:
        model = snapshot(purpose)
        model.settings, model.history, model._inputs = settings, list(history), run.inputs
        return model

    has_learnt = bool(done)
    with Pool(run.threads, settings.epochs - len(done), run.progress) as pool:
        for epoch in range(len(done), settings.epochs):
            began = time.perf_counter()
            totals = train_epoch(pool, epoch, (settings.seed, len(history)))
            loss, seconds = totals.loss / max(1, totals.predictions), time.perf_counter() - began
            history.append(Epoch(len(history) + 1, totals.tokens, loss, seconds))
            pool.end_pass(loss)
            has_learnt |= totals.predictions > 0
            if checkpoint and has_learnt:
                checkpoint.save(model_for("checkpoint"))
            if run.on_epoch:
                run.on_epoch(model_for("on_epoch"), history[-1])
    if not has_learnt:
        raise ValueError(
            "Nothing could be learnt: no word had another beside it in its sentence after "
            f"min_count={settings.min_count} and sample={settings.get('sample', 0):g}. Lower "
            "min_count, set sample=0, or give longer and more varied sentences."
        )
    return model_for("result")


def diverged(name: str, rate: float) -> ValueError:
    return ValueError(
        f"Training diverged: the rate {name}={rate:g} is too high. "
        f"Lower {name}, to {min(0.025, rate / 2):g} for example."
    )
