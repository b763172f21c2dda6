"""`train_glove`: weighted least squares on the logarithms of co-occurrence counts."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util.limits import require_memory
from fastw2v._util.options import spell_out_options
from fastw2v._util.parallel import map_all
from fastw2v.training.arguments import Arguments
from fastw2v.training.counts.pairs import (
    CELL_BYTES,
    Band,
    count_cells,
    count_pairs,
    require_pairs,
)
from fastw2v.training.epochs import Purpose, Totals, diverged, run_epochs
from fastw2v.training.kernels import kernel
from fastw2v.training.options import GloveOptions
from fastw2v.training.pool import Pool
from fastw2v.training.vocabulary import select_vocabulary
from fastw2v.training.weights import Matrix, aligned_zeros, fill_uniform, padded_width
from fastw2v.vectors.count_models import GloveVectors
from fastw2v.vectors.count_settings import GLOVE_SETTINGS, resolve_glove
from fastw2v.vectors.settings import Settings

_TILED_CELL_BYTES = 16
# A tile's rows should stay in the cache while it is trained.
_TILE_BYTES = 2 << 20
# Smaller tiles would not repay fetching their rows; larger ones would delay Ctrl-C.
_TILE_CELLS = (1 << 10, 1 << 16)
_GROUPS_PER_WORKER = 4
_BLOCK = 1 << 20  # Numbers handled between two chances to hear Ctrl-C.
# Signs of divergence: a loss this many times that of an all-zero model, or a number this large.
_MOST_LOSS = 30
_MOST_VALUE = 100


@spell_out_options
def train_glove(
    corpus: Any = None, *, threads: int | None = None, **options: Unpack[GloveOptions]
) -> GloveVectors:
    """Train GloVe vectors on a text.

    Parameters
    ----------
    corpus : path, list of Path, iterable, pandas column or Corpus
        As for `train`.
    threads : int, optional
        By default, one for each core that the process may use. One thread repeats exactly.
    **options
        GloVe's settings, such as ``x_max`` and ``learning_rate``; ``progress``, ``on_epoch`` and
        ``checkpoint`` as for `train`; and the text options of `Corpus`.

    Returns
    -------
    GloveVectors
        Each is the sum of a word's vector and its context vector. ``history`` has each epoch's
        mean loss of a cell, and ``settings`` the values used.
    """
    if "alpha" in options or "eta" in options:
        raise TypeError(
            "GloVe's rate (Stanford's eta) is called learning_rate=, and the exponent of its "
            "weights (Stanford's alpha) x_exponent=."
        )
    arguments, kernel_name = Arguments(corpus, threads, options, GloveOptions), kernel()
    text = arguments.read()
    run = arguments.run(arguments.inputs(text))
    settings = resolve_glove(arguments.chosen(GLOVE_SETTINGS), len(text.ids))
    vocabulary = select_vocabulary(text, settings.min_count, settings.max_final_vocab)
    arguments.announce(vocabulary.words)
    words, width = len(vocabulary.words), settings.vector_size
    model_bytes = 4 * words * (4 * padded_width(width) + 4 + width * (5 if run.checkpoint else 1))
    require_memory(
        model_bytes,
        f"A GloVe model of {words:,} words and {width:,} dimensions",
        "Raise min_count, set max_final_vocab, or lower vector_size.",
    )
    saved = run.checkpoint and run.checkpoint.resume(GloveVectors, text, vocabulary, settings)
    cell_bytes = CELL_BYTES + _TILED_CELL_BYTES
    bands = count_pairs(text, vocabulary, settings, arguments.threads, cell_bytes, model_bytes)
    require_pairs(bands, settings.min_count)
    trainer = GloveTrainer(bands, settings, arguments.threads, kernel_name)
    if saved:
        trainer.restore(saved._weights)
    del bands, saved

    def train_epoch(pool: Pool, epoch: int, seed: Iterable[int]) -> Totals:
        loss = trainer.train_epoch(pool, seed)
        return Totals(int(vocabulary.counts.sum()), predictions=1, loss=loss)

    def snapshot(purpose: Purpose) -> GloveVectors:
        model = GloveVectors(vocabulary.words, trainer.vectors(), vocabulary.counts.copy())
        model.pipeline = text.pipeline
        if purpose == "checkpoint":
            model._weights = trainer.weights()
        return model

    return run_epochs(train_epoch, snapshot, settings, run)


class GloveTrainer:
    """The cells in tiles and the model's rows, both laid out as csrc/cooccur.h describes.

    Words are dealt into the groups in turn, so each tile is a fair sample of the whole matrix.
    """

    def __init__(
        self, bands: list[Band], settings: Settings, threads: int, kernel_name: str
    ) -> None:
        self.settings, self.kernel = settings, kernel_name
        random = np.random.default_rng(settings.seed)
        words, cells, width = bands[-1].rows.stop, count_cells(bands), settings.vector_size
        self.groups = groups = _count_groups(words, cells, width, threads)
        self.workers = max(1, min(threads, groups // 2))
        shuffle_seed = int(random.integers(2**63))
        self.tiles = _core.GloveTiles(
            bands, groups, settings.x_max, settings.x_exponent, shuffle_seed
        )
        map_all(self.tiles.fill, range(groups), threads)
        sample = self.tiles.cells[:: 1 + cells // _BLOCK]
        zero_loss = np.mean(sample["weight"] * sample["log_count"] ** 2) / 2
        self.most_loss = 1 + _MOST_LOSS * float(zero_loss)

        group_rows = -(-words // groups)
        self.word_rows = np.arange(words) % groups * group_rows + np.arange(words) // groups
        self.context_rows = self.word_rows + groups * group_rows
        self.rows = aligned_zeros(2 * groups * group_rows, 2 * padded_width(width))
        self.biases = np.zeros((len(self.rows), 2), np.float32)
        # Drawn in the words' order, so that the start does not depend on the groups.
        for block in self._blocks():
            for rows in (self.word_rows[block], self.context_rows[block]):
                start = np.empty((len(rows), width + 1), np.float32)
                fill_uniform(start, width + 1, 0.5 / width, random)
                self.rows[rows, :width], self.biases[rows, 0] = start[:, :width], start[:, width]

    def train_epoch(self, pool: Pool, seed: Iterable[int]) -> float:
        """One pass over all cells. Returns their mean loss."""
        queue = _core.ChunkQueue(self.shuffle_tiles(seed))
        width, rate = self.settings.vector_size, self.settings.learning_rate

        def work(_: int) -> float:
            return self.tiles.train(self.kernel, self.rows, self.biases, width, rate, queue)

        loss = sum(pool.run(queue, work, self.workers)) / len(self.tiles.cells)
        if not loss <= self.most_loss:
            raise diverged("learning_rate", rate)
        return loss

    def shuffle_tiles(self, seed: Iterable[int]) -> NDArray[np.int64]:
        """All tiles, diagonal by diagonal: those that threads train together share no rows."""
        random = np.random.default_rng(list(seed))
        words, contexts, shifts = (random.permutation(self.groups) for _ in range(3))
        diagonals = (shifts[:, None] + np.arange(self.groups)) % self.groups
        return np.ravel(words * self.groups + contexts[diagonals])

    def vectors(self) -> Matrix:
        """Each word's vector plus its context vector."""
        width = self.settings.vector_size
        sums = np.empty((len(self.word_rows), width), np.float32)
        for block in self._blocks():
            sides = (self.rows[rows[block], :width] for rows in (self.word_rows, self.context_rows))
            sums[block] = sum(sides)
            if not np.abs(sums[block]).max() <= _MOST_VALUE:
                raise diverged("learning_rate", self.settings.learning_rate)
        return sums

    def weights(self) -> dict[str, Matrix]:
        """A copy of all that training changes, in the words' order."""
        return {name: matrix[rows] for name, matrix, rows in self._parts()}

    def restore(self, weights: Mapping[str, Matrix]) -> None:
        for name, matrix, rows in self._parts():
            matrix[rows] = weights[name]

    def _parts(self) -> Iterator[tuple[str, Matrix, NDArray[np.int64]]]:
        width, half = self.settings.vector_size, self.rows.shape[1] // 2
        for side, rows in (("word", self.word_rows), ("context", self.context_rows)):
            yield f"{side}_vectors", self.rows[:, :width], rows
            yield f"{side}_squares", self.rows[:, half : half + width], rows
            yield f"{side}_biases", self.biases, rows

    def _blocks(self) -> list[slice]:
        step = _BLOCK // self.settings.vector_size
        return [slice(first, first + step) for first in range(0, len(self.word_rows), step)]


def _count_groups(words: int, cells: int, width: int, threads: int) -> int:
    for_cache = 16 * words * padded_width(width) // _TILE_BYTES
    for_threads = _GROUPS_PER_WORKER * threads if threads > 1 else 1
    most, fewest = (math.isqrt(cells // size) for size in _TILE_CELLS)
    return max(1, fewest, min(max(for_cache, for_threads), most))
