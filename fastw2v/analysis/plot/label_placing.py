"""Placing labels beside their points, clear of the points and of one another."""

import numpy as np
from scipy.ndimage import maximum_filter

_CELL = 1.5  # The grid's step, in points, like every length here.
_DOT_CELLS = 2


def place_labels(dots: np.ndarray, sizes: np.ndarray, canvas: np.ndarray) -> np.ndarray:
    """The centre of each label: the free place nearest its dot. Earlier labels choose first."""
    taken = np.zeros(np.ceil(canvas / _CELL).astype(int), bool)
    cells = np.rint(dots / _CELL).astype(int)
    for cell in cells:
        taken[_around(cell, _DOT_CELLS)] = True
    centres = np.empty_like(cells)
    for row, half in enumerate(np.ceil(sizes / _CELL / 2).astype(int)):
        centres[row] = _nearest_free(taken, cells[row], half)
        taken[_around(centres[row], half)] = True
    return centres * _CELL


def _around(cell: np.ndarray, reach: np.ndarray | int) -> tuple[slice, ...]:
    return tuple(map(slice, np.maximum(cell - reach, 0), cell + reach + 1))


def _nearest_free(taken: np.ndarray, cell: np.ndarray, half: np.ndarray) -> np.ndarray:
    margin = 8
    while margin < 2 * max(taken.shape):
        window = _around(cell, 2 * half + margin)
        blocked = maximum_filter(taken[window], 2 * half + 1, mode="constant", cval=True)
        free = np.argwhere(~blocked) + np.array([part.start for part in window])
        if len(free):
            offsets = free - cell
            gaps = np.linalg.norm(np.maximum(np.abs(offsets) - half, 0), axis=1)
            # Among places equally near, one in line with the dot shows best whose label it is.
            return np.asarray(free[np.argmin(gaps + 0.1 * np.abs(offsets).min(axis=1))])
        margin *= 2
    return cell
