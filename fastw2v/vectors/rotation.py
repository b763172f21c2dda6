"""Turning one set of vectors onto another. Training leaves their orientation to chance."""

import numpy as np

from fastw2v.vectors.search import unit_rows

MOST_ANCHORS = 5_000
"""Rarer words than these are mostly noise."""


def rotation_onto(rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The orthogonal matrix that brings the first `rows` nearest to their `targets`, by cosine."""
    source, target = (unit_rows(side[:MOST_ANCHORS]).astype(np.float64) for side in (rows, targets))
    left, _, right = np.linalg.svd(source.T @ target)
    return np.asarray(left @ right, np.float32)
