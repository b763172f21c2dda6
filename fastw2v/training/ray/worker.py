"""One worker: its share of the text, and a replica that the ordinary trainer trains."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v._util.limits import require_memory
from fastw2v.corpus.counting import Encoded
from fastw2v.training.pool import Pool
from fastw2v.training.ray import shares
from fastw2v.training.ray.merging import Merger, Update, apply, changed_rows, size_of
from fastw2v.training.weights import Weights
from fastw2v.training.word2vec.sampling import with_usual_window
from fastw2v.training.word2vec.trainer import Trainer, rate_at
from fastw2v.vectors.settings import Settings


class Round(NamedTuple):
    """A stretch of an epoch, from one share of it to another."""

    epoch: int
    start: float
    stop: float
    seed: tuple[int, ...]

    def rates(self, settings: Settings) -> tuple[float, float]:
        return rate_at(settings, self.epoch + self.start), rate_at(settings, self.epoch + self.stop)


class Start(NamedTuple):
    """What every worker starts from."""

    weights: Weights
    counts: NDArray[np.int64]
    settings: Settings
    workers: int


class Worker:
    """A Ray actor. `begin` brings it up to date, at the start and after any loss."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._text: Encoded | None = None

    def ready(self) -> None:
        """Returns once the worker has a place."""

    def count(self, share: shares.Share) -> shares.Counts:
        self._text, counts = shares.read(share, self._threads)
        return counts

    def begin(
        self,
        start: Start,
        number: int,
        share: shares.Share,
        fingerprint: str,
        rows: NDArray[np.int32],
    ) -> None:
        """Take the model. `rows` has the row of each word that `count` reported."""
        if self._text is None and self.count(share).fingerprint != fingerprint:
            raise ValueError("The text changed during training. Train again once it is complete.")
        text: Any = self._text
        rows_by_id = np.empty_like(rows)
        rows_by_id[text.first_seen] = rows
        if not hasattr(self, "_trainer"):
            require_memory(
                3 * sum(matrix.nbytes for matrix in start.weights.values()),
                "On a Ray worker, the model with its last merged state and its changes",
                "Raise min_count, set max_final_vocab, or lower vector_size.",
            )
            self._replica, self._base = start.weights.aligned_copy(), start.weights.aligned_copy()
            typical = with_usual_window(start.settings, text.offsets)
            self._merger = Merger(start.counts, typical, start.weights.parts)
            self._trainer = Trainer(
                text, rows_by_id, start.counts, self._replica, start.settings, self._threads
            )
        for name, matrix in start.weights.items():
            self._replica[name][:] = self._base[name][:] = matrix
        self._number, self._workers = number, start.workers

    def train(self, stretch: Round, *merged: Update) -> list[Any]:
        """Take the last round's rows and train. Gives a report, then the rows for each merger."""
        trainer = self._trainer
        for update in merged:
            apply(update, self._base, self._replica)
        trainer.reload()
        order, seed = trainer.shuffle((*stretch.seed, self._number))
        seed += int(stretch.start * 2**32)  # Fresh draws in each round.
        # Offset for each worker, so that shares of a few chunks do not all fall in the same round.
        first, last = (
            int(len(order) * share + self._number / self._workers)
            for share in (stretch.start, stretch.stop)
        )
        with Pool(self._threads) as pool:
            rates = stretch.rates(trainer.settings)
            totals = trainer.train_chunks(pool, order[first:last], seed, *rates)
        changed = changed_rows(trainer.weights(), self._base, self._workers)
        return [(totals, size_of(changed)), *changed]

    def merge(self, stretch: Round, *sent: Update) -> Update:
        """Merge this worker's part of the rows."""
        rate = sum(stretch.rates(self._trainer.settings)) / 2 * (stretch.stop - stretch.start)
        return self._merger.merge(sent, self._base, self._replica, rate)
