"""The arithmetic of similarity queries, on plain matrices."""

import os
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import chain, zip_longest

import numpy as np

from fastw2v import _core
from fastw2v._util.threads import usable_cores

_BLOCK_NUMBERS = 1 << 18  # A megabyte, which stays in the cache between steps.
_NUMBERS_PER_THREAD = 1 << 19  # Fewer take less time than waking a thread does.
_SEARCH_ROWS = 2048
_SEARCH_QUERIES = 1024
# Outside this range, float32 squares underflow or overflow.
_SAFE_SQUARES = (1e-30, 1e30)


def row_blocks(matrix: np.ndarray, numbers: int = _BLOCK_NUMBERS) -> Iterator[slice]:
    step = max(1, numbers // matrix.shape[1])
    return (slice(start, start + step) for start in range(0, len(matrix), step))


def first_nonfinite(matrix: np.ndarray) -> int | None:
    """The first row that holds NaN or infinity."""
    for block in row_blocks(matrix):
        if not (finite := np.isfinite(matrix[block])).all():
            return int(block.start + finite.all(axis=1).argmin())
    return None


def require_finite(matrix: np.ndarray, words: Sequence[object]) -> None:
    if (row := first_nonfinite(matrix)) is not None:
        raise ValueError(
            f"The vector of {words[row]!r:.80} holds NaN or infinity. Correct it or leave it out."
        )


def _lengths(matrix: np.ndarray) -> np.ndarray:
    """Each row's length. A zero row gets 1, so that its cosine with anything is 0."""
    squares = np.einsum("ij,ij->i", matrix, matrix)
    result: np.ndarray = np.sqrt(squares)
    low, high = _SAFE_SQUARES
    if len(squares) and not low < squares.min() <= squares.max() < high:
        unsafe = np.flatnonzero(~((low < squares) & (squares < high)))
        for start in range(0, len(unsafe), _SEARCH_ROWS):
            rows = unsafe[start : start + _SEARCH_ROWS]
            exact = np.linalg.norm(matrix[rows].astype(np.float64), axis=1)
            result[rows] = np.where(exact == 0, 1, exact)
    return result


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    units: np.ndarray = matrix / _lengths(matrix)[:, None]
    return units


def cosines_with(query: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Each row's cosine with a unit-length query; NaN for a row that is not finite."""
    cosines, kernel = np.empty(len(matrix), np.float32), _core.kernel_names()[0]

    def fill(rows: slice) -> None:
        _core.find_cosines(kernel, matrix[rows], query, cosines[rows])

    if (parts := matrix.size // _NUMBERS_PER_THREAD) < 3:
        fill(slice(None))
        return cosines
    # This thread takes more than its share, so that it need not sleep until the others are done.
    lead = 2 * _NUMBERS_PER_THREAD // matrix.shape[1]
    step = (len(matrix) - lead) // min(parts - 1, usable_cores()) + 1
    others = [slice(start, start + step) for start in range(lead + step, len(matrix), step)]
    jobs = []
    with suppress(RuntimeError):  # No thread can be had, as while Python shuts down.
        for rows in others:
            jobs.append(_helpers(os.getpid()).submit(fill, rows))
    fill(slice(lead + step))
    for rows, job in zip_longest(others, jobs):
        if job is None or job.cancel():  # No thread has come for it.
            fill(rows)
        else:
            job.result()
    return cosines


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """Kept between queries, as starting a thread takes as long as a search. A fork gets its own."""
    return ThreadPoolExecutor(thread_name_prefix="fastw2v-search")


def best_of(scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest scores, best first."""
    groups = 8 * count
    if len(scores) < 4 * groups:
        return (-scores).argsort(kind="stable")[:count]
    # The best of each group gives a floor that few scores reach, sooner than a partition would.
    peaks = scores[: len(scores) // groups * groups].reshape(groups, -1).max(axis=1)
    peaks.sort()
    (top,) = (scores >= peaks[-count]).nonzero()
    return top[(-scores[top]).argsort(kind="stable")[:count]]


def nearest(
    matrix: np.ndarray,
    queries: np.ndarray,
    count: int,
    among: np.ndarray | None = None,
    barred: Sequence[Collection[int]] = (),
) -> tuple[np.ndarray, np.ndarray]:
    """For each unit-length query, the `count` rows of highest cosine and those cosines.

    Only the rising rows `among` are searched. Each query has its `barred` rows left out, and gets
    cosines of minus infinity if too few remain. The work goes in tiles, so memory does not grow
    with rows times queries.
    """
    among = np.arange(len(matrix)) if among is None else among
    count = min(count, len(among))
    places = np.zeros((len(queries), count), np.int64)
    cosines = np.full((len(queries), count), -np.inf, np.float32)
    step = max(_SEARCH_ROWS, 8 * count)
    batch_size = max(1, _SEARCH_QUERIES * _SEARCH_ROWS // step)
    barred_by, barred_places = _barred_places(among, barred)
    for start in range(0, len(among), step):
        units = unit_rows(matrix.take(among[start : start + step], axis=0))
        in_tile = slice(*np.searchsorted(barred_places, (start, start + step)))
        owners, columns = barred_by[in_tile], barred_places[in_tile] - start
        for first in range(0, len(queries), batch_size):
            batch = slice(first, first + batch_size)
            tile = queries[batch] @ units.T
            in_batch = owners // batch_size == first // batch_size
            tile[owners[in_batch] - first, columns[in_batch]] = -np.inf
            _keep_best(places[batch], cosines[batch], tile, start)
    return among[places], cosines


def _barred_places(
    among: np.ndarray, barred: Sequence[Collection[int]]
) -> tuple[np.ndarray, np.ndarray]:
    """For each barred row that is in `among`, by rising place there: its query, and that place."""
    rows = np.fromiter(chain.from_iterable(barred), np.int64)
    owners = np.arange(len(barred)).repeat(np.fromiter(map(len, barred), np.int64))
    places = np.searchsorted(among, rows)
    (kept,) = (np.searchsorted(among, rows, "right") > places).nonzero()
    kept = kept[places[kept].argsort()]
    return owners[kept], places[kept]


def _keep_best(rows: np.ndarray, cosines: np.ndarray, tile: np.ndarray, start: int) -> None:
    """Merge a tile of cosines, whose first column is row `start`, into the best so far."""
    count = rows.shape[1]
    # After the first tile few scores beat the worst one kept, so comparing replaces sorting.
    (changed,) = (tile.max(axis=1) > cosines[:, -1]).nonzero()
    tile = tile if len(changed) == len(tile) else tile[changed]
    is_better = tile > cosines[changed, -1:]
    if np.count_nonzero(is_better) > 4 * count * len(tile):
        columns = np.sort(tile.argpartition(-count, axis=1)[:, -count:], axis=1).ravel()
        owners = np.arange(len(tile)).repeat(count)
    else:
        owners, columns = np.divmod(np.flatnonzero(is_better), tile.shape[1])
    all_owners = np.concatenate([changed.repeat(count), changed[owners]])
    all_rows = np.concatenate([rows[changed].ravel(), start + columns])
    all_cosines = np.concatenate([cosines[changed].ravel(), tile[owners, columns]])
    order = np.lexsort((-all_cosines, all_owners))
    kept = order[np.searchsorted(all_owners[order], changed)[:, None] + np.arange(count)]
    rows[changed], cosines[changed] = all_rows[kept], all_cosines[kept]


def unit(vector: np.ndarray, word: object = None) -> np.ndarray:
    exact = vector.astype(np.float64)
    length = float(exact.dot(exact)) ** 0.5
    if not length < np.inf:
        owner = "the query" if word is None else repr(word)
        raise ValueError(f"The vector of {owner} holds NaN or infinity. Correct it.")
    return (exact / (length or 1)).astype(np.float32)
