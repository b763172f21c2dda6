"""Passes of the word2vec kernel over one corpus and one set of weights."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util.limits import require_memory
from fastw2v.corpus.corpus import Corpus
from fastw2v.training.epochs import Totals, diverged
from fastw2v.training.kernels import kernel
from fastw2v.training.pool import Pool
from fastw2v.training.weights import Matrix, Weights
from fastw2v.training.word2vec.hot_rows import MERGE_POSITIONS, hot_rows
from fastw2v.training.word2vec.sampling import keep_chances, noise_shares
from fastw2v.vectors.settings import Settings

Tree = tuple[NDArray[np.int64], NDArray[np.int32]]
"""Where each word's path starts, and the steps (2 * node + bit) of all paths, from the root."""

# Finer shuffling scores better, and costs no time down to this size.
CHUNK_TOKENS = 256
# With less than this each, more threads gain no time.
_TOKENS_PER_WORKER = 8192
# No sound training takes a number this far beyond the largest that it started with, or beyond 1.
_MOST_GROWTH = 100


class Trainer:
    """Trains `weights` in place.

    `rows` gives each of the corpus's words its row or -1, and `counts` each row its count. `tree`
    and `keep` replace what would be derived from the counts. `locks` scales each input's changes.
    """

    def __init__(
        self,
        corpus: Corpus,
        rows: NDArray[np.int32],
        counts: NDArray[np.int64],
        weights: Weights,
        settings: Settings,
        threads: int,
        *,
        tree: Tree | None = None,
        keep: NDArray[np.float64] | None = None,
        locks: Matrix | None = None,
    ) -> None:
        self.settings, self._weights = settings, weights
        self.workers = max(1, min(threads, len(corpus.ids) // _TOKENS_PER_WORKER))
        keep = keep_chances(counts, settings.sample) if keep is None else keep
        noise = noise_shares(counts, settings.ns_exponent)
        thresholds = (keep[rows] * (2**32 - 1)).astype(np.uint32).view(np.int32)
        self.job = _core.Word2VecJob(
            kernel=kernel(),
            ids=corpus.ids,
            offsets=corpus.offsets,
            words=np.stack([rows, thresholds], axis=1),
            inputs=weights["inputs"],
            outputs=weights.get("outputs"),
            nodes=weights.get("nodes"),
            width=weights.width,
            locks=locks,
            noise=_core.NoiseTable(noise) if settings.negative else None,
            tree=(tree or _core.huffman_paths(counts)) if settings.hs else None,
            hot=hot_rows(counts, keep, noise, len(corpus.ids), settings, self.workers),
            skip_gram=settings.sg,
            cbow_mean=settings.cbow_mean,
            window=settings.window,
            shrink_windows=settings.shrink_windows,
            softmax=settings.softmax,
            negative=settings.negative,
            chunk_tokens=CHUNK_TOKENS,
            merge_positions=MERGE_POSITIONS,
        )
        require_memory(
            self.workers * self.job.worker_bytes,
            f"Training on {self.workers} threads",
            "Lower threads or vector_size.",
        )

    def train_epoch(self, pool: Pool, epoch: int, seed: Iterable[int]) -> Totals:
        """One of the `settings.epochs` passes. `seed` differs for each pass that a model gets."""
        order, kernel_seed = self.shuffle(seed)
        rates = (rate_at(self.settings, epoch), rate_at(self.settings, epoch + 1))
        return self.train_chunks(pool, order, kernel_seed, *rates)

    def weights(self) -> Weights:
        """The weights as they are now. Further training may change these arrays."""
        return self._weights

    def shuffle(self, seed: Iterable[int]) -> tuple[NDArray[np.int64], int]:
        """An order for all chunks, and a seed for the kernel."""
        random = np.random.default_rng(list(seed))
        return random.permutation(self.job.chunks), int(random.integers(2**63))

    def train_chunks(
        self, pool: Pool, order: NDArray[np.int64], seed: int, first: float, last: float
    ) -> Totals:
        """Train the chunks in `order`, with the rate going from `first` to `last`."""
        queue = _core.ChunkQueue(order)
        self.job.begin(queue, seed, first, last)

        def work(number: int) -> Totals:
            worker = _core.Word2VecWorker(self.job, number)
            worker.run()
            return Totals(**worker.totals)

        return Totals.sum(pool.run(queue, work, self.workers))


def rate_at(settings: Settings, epochs_done: float) -> float:
    """The rate falls in one straight line over the whole run."""
    share = epochs_done / settings.epochs
    return float(settings.alpha + (settings.min_alpha - settings.alpha) * share)


def check_loss(totals: Totals, words: int, settings: Settings) -> None:
    """Raise if a pass's loss is far above that of guessing, which only divergence explains."""
    guessing = (
        totals.predictions * np.log(words + 1) if settings.softmax else totals.cells * np.log(2)
    )
    if not totals.loss <= 3 * guessing:
        raise diverged("alpha", settings.alpha)


def ceiling_for(start: Matrix | None) -> float:
    """What no number in these rows will pass, unless training diverges. NaN if one is NaN.

    None stands for fresh rows, whose numbers are known to be below 1.
    """
    return _MOST_GROWTH * float(1 if start is None else np.maximum(1, _largest(start)))


def check_growth(rows: Matrix, ceiling: float, settings: Settings) -> None:
    if not _largest(rows) <= ceiling:
        raise diverged("alpha", settings.alpha)


def _largest(rows: Matrix) -> float:
    return float(np.maximum(rows.max(initial=0), -rows.min(initial=0)))
