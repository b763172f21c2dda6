"""How far each word has moved between two trainings, and how far chance would move it."""

import numpy as np
from scipy.ndimage import median_filter

from fastw2v.vectors.search import unit_rows

_ANCHORS = 2_500
_ANCHORS_A_DIMENSION = 5  # With fewer, the spread of each direction is mostly chance.
_TRUST = 1.5
_PEERS = 301
_LEAST_USUAL = 0.01  # Between copies of one model, rounding is no change.


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The cosine distance of each pair of rows, in the directions on which the sides agree.

    The commonest words come first. This is canonical correlation analysis: most directions of a
    small corpus's vectors are noise, and a plain rotation would measure that.
    """
    a, b = _evened(a), _evened(b)
    left, _, right = np.linalg.svd(a[:_ANCHORS].T @ b[:_ANCHORS])
    a, b = a @ left, b @ right.T
    agreement = np.einsum("ij,ij->i", *(unit_rows(side[:_ANCHORS].T) for side in (a, b)))
    a, b = (unit_rows(side * np.abs(agreement) ** _TRUST) for side in (a, b))
    return np.asarray(np.square(a - b).sum(axis=1) / 2)


def _evened(matrix: np.ndarray) -> np.ndarray:
    """Unit rows, centred, and scaled to a like spread in every direction."""
    units = unit_rows(matrix)
    units -= units[:_ANCHORS].mean(axis=0)
    anchors = units[:_ANCHORS]
    variances, axes = np.linalg.eigh(anchors.T @ anchors)
    floor = variances.mean() * (_ANCHORS_A_DIMENSION * len(axes) / len(anchors)) ** 2
    return np.asarray(units @ (axes / np.sqrt(np.abs(variances) + (floor or 1))))


def usual_distances(distances: np.ndarray) -> np.ndarray:
    """The median among each word's peers in count, for distances that are in order of count."""
    peers = min(_PEERS, len(distances) // 3 | 1)
    return np.asarray(np.maximum(median_filter(distances, peers), _LEAST_USUAL))
