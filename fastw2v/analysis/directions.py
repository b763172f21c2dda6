"""Preparing vectors for clusters and maps: only what tells the chosen words apart is kept."""

import numpy as np
from threadpoolctl import threadpool_limits

from fastw2v.vectors.search import unit_rows

MAX_LIST_WORDS = 1_000
"""Up to this many words are a list, which gets more care than a vocabulary."""

_COMMON_WORDS = 3_000
_MOST_DAMPED_DIMENSIONS = 1_000  # Beyond this, the common words are too few to measure the spread.
_DAMPING = 0.25  # 0.5 would make all directions equal, noise included.
_LEAST_VARIANCE = 0.01  # As a share of the mean, so that unused directions are not blown up.


def prepare(matrix: np.ndarray, vocabulary: np.ndarray) -> np.ndarray:
    """The rows at unit length, less their mean.

    They are not scaled again, which would leave only noise of a group that lies near the mean.
    """
    units = unit_rows(matrix)
    is_list = len(units) <= MAX_LIST_WORDS and len(vocabulary) >= _COMMON_WORDS
    if is_list and units.shape[1] <= _MOST_DAMPED_DIMENSIONS:
        with threadpool_limits(1):
            units = _damp(units, vocabulary[:_COMMON_WORDS])
    return _centred(units)


def _damp(units: np.ndarray, common: np.ndarray) -> np.ndarray:
    """Shrink the directions in which common words differ most.

    They stand for the kind of passage, such as battle or council, more than for who is in it.
    This raises the adjusted Rand index of a novel's factions from 0.46 to 0.49.
    """
    spread = _centred(unit_rows(np.nan_to_num(common, posinf=0, neginf=0))).astype(np.float64)
    variances, axes = np.linalg.eigh(spread.T @ spread)
    floor = _LEAST_VARIANCE * variances.mean() or 1
    damped = units @ (axes / np.maximum(variances, floor) ** _DAMPING)
    return unit_rows(damped.astype(np.float32))


def _centred(units: np.ndarray) -> np.ndarray:
    return np.asarray(units - units.mean(axis=0, dtype=np.float64).astype(np.float32))
