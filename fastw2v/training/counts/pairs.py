"""The co-occurrence matrix, counted in bands of rows over blocks of the text."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util.limits import require_memory
from fastw2v._util.parallel import map_all
from fastw2v.corpus.corpus import Corpus
from fastw2v.training.pool import Pool
from fastw2v.training.vocabulary import Vocabulary

CELL_BYTES = 12
"""What a counted cell takes: a column and a value."""

# The text is counted one block at a time. Threads first index it by word, a stretch each.
_STRETCH_TOKENS = 1 << 20
_BLOCK_TOKENS = 4 << 20
_INDEX_BYTES = 14  # For a token, at most.
# Then each counts a band of rows at a time. Small bands keep the threads evenly loaded.
_BAND_ROWS = 2048
_BAND_CELLS = 1 << 19
_BAND_SHARE = 1 / 256
_SAMPLED_ROWS = 512
_SMALLER = "Raise min_count, set max_final_vocab, or lower window."


class Band(NamedTuple):
    """Consecutive rows of a sparse matrix, from row `first`, in SciPy's CSR layout."""

    first: int
    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[Any]

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + len(self.starts) - 1)


def count_pairs(
    corpus: Corpus,
    vocabulary: Vocabulary,
    settings: Mapping[str, Any],
    threads: int,
    cell_bytes: int,
    other_bytes: int = 0,
) -> list[Band]:
    """Count the matrix, if `cell_bytes` for each cell fit in memory beside `other_bytes`."""
    counter = _Counter(corpus, vocabulary, settings, threads)
    words = len(vocabulary.words)

    def require(cells: int, held: int = 0) -> None:
        index_bytes = _INDEX_BYTES * min(len(corpus.ids), _block_tokens(cells))
        require_memory(
            cells * cell_bytes + other_bytes + index_bytes - held,
            f"The co-occurrence matrix of {words:,} words, with {cells:,} pairs or more,",
            _SMALLER,
        )

    try:
        require(int(counter.most_cells.sum()))
    except MemoryError:
        # That bound is loose. Rows are in order of count, so evenly spaced ones are a fair sample.
        step = max(min(16, words), words // _SAMPLED_ROWS)
        sample = [(row, row + 1) for row in range(step // 2, words, step)]
        counter.count(sample, lambda cells: require(cells * words // len(sample)))
    return counter.count(counter.plan(), lambda cells: require(cells, cells * CELL_BYTES))


def require_pairs(bands: list[Band], min_count: int) -> None:
    if not count_cells(bands):
        raise ValueError(
            "Nothing can be learnt: no word has another beside it in its sentence after "
            f"min_count={min_count}. Lower min_count, or give longer sentences."
        )


def count_cells(bands: Iterable[Band]) -> int:
    return sum(len(band.columns) for band in bands)


def _block_tokens(cells: int) -> int:
    """Adding a block copies the whole matrix, so a larger matrix takes larger blocks."""
    return max(_BLOCK_TOKENS, cells)


def _longest_sentence(offsets: NDArray[np.int64], step: int = 1 << 16) -> int:
    parts = (offsets[at : at + step + 1] for at in range(0, len(offsets), step))
    return max(int(np.diff(part).max(initial=1)) for part in parts)


class _Counter:
    def __init__(
        self, corpus: Corpus, vocabulary: Vocabulary, settings: Mapping[str, Any], threads: int
    ) -> None:
        window = min(settings["window"], _longest_sentence(corpus.offsets))
        symmetric = settings.get("symmetric", True)
        self.threads, self.tokens, self.counts = threads, len(corpus.ids), vocabulary.counts
        words = len(self.counts)
        # In these units 1/d is whole up to d = 16, so sums are exact and the matrix is symmetric.
        self.unit = math.lcm(*range(1, min(window, 16) + 1)) if settings["weighted"] else 1
        weights = self.unit / np.arange(1, window + 1) if settings["weighted"] else np.ones(window)
        self.job = _core.PairJob(
            corpus.ids, corpus.offsets, vocabulary.rows, words, weights, symmetric
        )
        neighbours = np.minimum(self.counts, words) * window * (1 + symmetric)
        self.most_cells = np.minimum(neighbours, words)
        self.stretch_tokens = min(max(_STRETCH_TOKENS, 2 * words), 1 << 28)

    def plan(self) -> list[tuple[int, int]]:
        """The first row of each band, and the one after its last."""
        shares = self.counts / max(self.tokens, _BLOCK_TOKENS) / _BAND_SHARE
        turns = np.maximum(np.maximum(self.most_cells / _BAND_CELLS, shares), 1 / _BAND_ROWS)
        cuts = 1 + np.flatnonzero(np.diff(np.cumsum(turns).astype(np.int64)))
        return list(pairwise([0, *cuts.tolist(), len(turns)]))

    def count(self, spans: list[tuple[int, int]], check: Callable[[int], None]) -> list[Band]:
        """Count those spans of rows. `check` hears the number of cells after each block."""
        nothing = np.empty(0, np.int32), np.empty(0)
        bands = [Band(first, np.zeros(end - first + 1, np.int64), *nothing) for first, end in spans]
        done = 0
        while done < self.tokens:
            end = min(self.tokens, done + _block_tokens(count_cells(bands)))
            self._add_block(bands, done, end)
            check(count_cells(bands))
            done = end
        if self.unit != 1:
            map_all(
                lambda band: np.divide(band.values, self.unit, band.values), bands, self.threads
            )
        return bands

    def _add_block(self, bands: list[Band], begin: int, end: int) -> None:
        spans = pairwise([*range(begin, end, self.stretch_tokens), end])
        stretches = map_all(lambda span: _core.Stretch(self.job, *span), spans, self.threads)
        room = max(int(self.most_cells[band.rows].sum()) for band in bands)
        workers = min(len(bands), self.threads)
        require_memory(
            workers * CELL_BYTES * (len(self.counts) + room),
            f"Counting on {workers} threads",
            "Lower threads.",
        )
        queue = _core.ChunkQueue(np.arange(len(bands)))

        def drain(_: int) -> None:
            counter = _core.BandCounter(self.job, stretches, room)
            while (number := _core.next_chunk(queue)) is not None:
                if added := counter.add(*bands[number], queue):
                    bands[number] = Band(bands[number].first, *added)

        with Pool(workers) as pool:
            pool.run(queue, drain, workers)
