"""Passes of the word2vec kernel over one corpus and one set of weights."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util.limits import require_memory
from fastw2v._util.threads import usable_cores
from fastw2v.corpus.corpus import Corpus
from fastw2v.corpus.spool import release
from fastw2v.training.epochs import Totals, diverged
from fastw2v.training.kernels import kernel
from fastw2v.training.pool import Pool
from fastw2v.training.weights import Matrix, Weights, largest
from fastw2v.training.word2vec.crowding import row_gains
from fastw2v.training.word2vec.hot_rows import MERGE_POSITIONS, hot_rows
from fastw2v.training.word2vec.sampling import (
    keep_chances,
    noise_shares,
    seed_from,
    with_usual_window,
)
from fastw2v.training.word2vec.short_weights import ShortWeights, suit_settings
from fastw2v.training.word2vec.start import StartingWeights
from fastw2v.vectors.settings import Settings

Tree = tuple[NDArray[np.int64], NDArray[np.int32]]
"""Where each word's path starts, and the steps (2 * node + bit) of all paths, from the root."""

# Finer shuffling scores better, and costs no time down to this size.
CHUNK_TOKENS = 256
# With less than this each, more threads gain no time.
_TOKENS_PER_WORKER = 8192
# No sound training takes a number this far beyond the largest that it started with, or beyond 1.
_MOST_GROWTH = 100
# The loss of fewer cells may rise by chance.
_TELLING_CELLS = 10_000


class Trainer:
    """Trains weights. Given as floats, they are up to date after each call of `weights`.

    `rows` gives each of the corpus's words its row or -1, and `counts` each row its count. `tree`
    and `keep` replace what would be derived from the counts. `locks` scales each input's changes.
    `in_place` trains the floats themselves, which is quicker for a text that touches few of them.
    """

    def __init__(
        self,
        corpus: Corpus,
        rows: NDArray[np.int32],
        counts: NDArray[np.int64],
        start: StartingWeights,
        settings: Settings,
        threads: int,
        *,
        tree: Tree | None = None,
        keep: NDArray[np.float64] | None = None,
        locks: Matrix | None = None,
        in_place: bool = False,
    ) -> None:
        self.settings, self.workers = settings, count_workers(threads, len(corpus.ids))
        keep = keep_chances(counts, settings.sample) if keep is None else keep
        noise = noise_shares(counts, settings.ns_exponent)
        thresholds = (keep[rows] * (2**32 - 1)).astype(np.uint32).view(np.int32)
        typical = with_usual_window(settings, corpus.offsets)
        hot = hot_rows(counts, keep, noise, len(corpus.ids), typical, self.workers, start.parts)
        ngrams, factors = None, locks
        if parts := start.parts:
            uses = counts * keep * min(CHUNK_TOKENS, len(corpus.ids)) / max(1, int(counts.sum()))
            gains = row_gains(parts, uses, typical, self.workers)
            ngrams, factors = parts.for_kernel(gains if locks is None else gains * locks), None
        self.job = _core.Word2VecJob(
            kernel=kernel(),
            ids=corpus.ids,
            offsets=corpus.offsets,
            words=np.stack([rows, thresholds], axis=1),
            vocabulary=len(counts),
            width=start.width,
            locks=factors,
            noise=_core.NoiseTable(noise) if settings.negative else None,
            tree=(tree or _core.huffman_paths(counts)) if settings.hs else None,
            ngrams=ngrams,
            hot=hot,
            skip_gram=settings.sg,
            cbow_mean=settings.cbow_mean,
            window=settings.window,
            shrink_windows=settings.shrink_windows,
            softmax=settings.softmax,
            negative=settings.negative,
            chunk_tokens=CHUNK_TOKENS,
            merge_positions=MERGE_POSITIONS,
        )
        self._weights: Weights | ShortWeights
        if in_place or locks is not None or not suit_settings(typical, kernel()):
            self._weights = start.floats()
        else:
            self._weights = ShortWeights(start, kernel(), threads)
        self._is_fresh, self._ids = True, corpus.ids

    def train_epoch(self, pool: Pool, epoch: int, seed: Iterable[int]) -> Totals:
        """One of the `settings.epochs` passes. `seed` differs for each pass that a model gets."""
        order, kernel_seed = self.shuffle(seed)
        rates = (rate_at(self.settings, epoch), rate_at(self.settings, epoch + 1))
        return self.train_chunks(pool, order, kernel_seed, *rates)

    def weights(self, *, is_last: bool = False) -> Weights:
        """The weights as they are now. Unless `is_last`, training may go on and change them."""
        if is_last:  # The job's tables and the text make room for the floats.
            del self.job
            release(self._ids)
        if isinstance(self._weights, ShortWeights):
            return self._weights.floats(is_last=is_last)
        return self._weights

    def reload(self) -> None:
        """Go on from the floats that it was given, after they were edited."""
        if isinstance(self._weights, ShortWeights):
            self._weights.reload()
            self._is_fresh = True

    def shuffle(self, seed: Iterable[int]) -> tuple[NDArray[np.int64], int]:
        """An order for all chunks, and a seed for the kernel."""
        mixed = seed_from(*seed)
        return _core.permutation(self.job.chunks, seed_from(mixed)), mixed

    def train_chunks(
        self, pool: Pool, order: NDArray[np.int64], seed: int, first: float, last: float
    ) -> Totals:
        """Train the chunks in `order`, with the rate going from `first` to `last`."""
        queue = _core.ChunkQueue(order)
        parts: list[Totals] = []
        # Workers also return when numbers outgrow their scale. New ones go on with a coarser one.
        while not parts or queue.share_drawn < bool(len(order)):
            queue.resume()
            work = _core.Word2VecPass(self.job, *self._matrices(), queue, seed, first, last)
            require_memory(
                self.workers * work.worker_bytes,
                f"Training on {self.workers} threads",
                "Lower threads, window or vector_size.",
            )
            numbers = range(len(parts), len(parts) + self.workers)
            parts += self._run_workers(pool, queue, work, numbers)
        return Totals.sum(parts)

    def _matrices(self) -> tuple[Mapping[str, NDArray[Any]], tuple[int, int] | None]:
        weights = self._weights
        if isinstance(weights, Weights):
            return weights, None
        if not self._is_fresh:
            weights.fit_scale()
        self._is_fresh = False
        if weights.scale is None:
            return weights.floats(), None
        return weights, (weights.scale, weights.crowded_at)

    def _run_workers(
        self, pool: Pool, queue: _core.ChunkQueue, work: _core.Word2VecPass, numbers: range
    ) -> list[Totals]:
        def run(place: int) -> Totals:
            worker = _core.Word2VecWorker(work, numbers[place])
            worker.run()
            return Totals(**worker.totals)

        return pool.run(queue, run, len(numbers))


def count_workers(threads: int, tokens: int) -> int:
    """Threads beyond the cores would only push each other's rows out of the caches."""
    return max(1, min(threads, usable_cores(), tokens // _TOKENS_PER_WORKER))


def rate_at(settings: Settings, epochs_done: float) -> float:
    """The rate falls in one straight line over the whole run."""
    share = epochs_done / settings.epochs
    return float(settings.alpha + (settings.min_alpha - settings.alpha) * share)


def check_loss(totals: Totals, words: int, settings: Settings, lowest: float = np.inf) -> None:
    """Raise if a pass's loss is far above that of guessing, which only divergence explains.

    Less will do if the loss of a prediction has also risen from its `lowest` in earlier passes.
    """
    guessing = (
        totals.predictions * np.log(words + 1) if settings.softmax else totals.cells * np.log(2)
    )
    has_risen = totals.cells > _TELLING_CELLS and totals.loss > 1.1 * lowest * totals.predictions
    if not totals.loss <= (1.2 if has_risen else 3) * guessing:
        raise diverged("alpha", settings.alpha)


def ceiling_for(start: Matrix | None) -> float:
    """What no number in these rows will pass, unless training diverges. NaN if one is NaN.

    None stands for fresh rows, whose numbers are known to be below 1.
    """
    return _MOST_GROWTH * float(1 if start is None else np.maximum(1, largest(start)))


def check_growth(rows: Matrix, ceiling: float, settings: Settings) -> None:
    if not largest(rows) <= ceiling:
        raise diverged("alpha", settings.alpha)
