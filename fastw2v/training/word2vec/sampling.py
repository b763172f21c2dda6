"""How often each word is kept, and how often it is drawn as noise."""

import numpy as np
from numpy.typing import NDArray


def keep_chances(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """The share of each word's tokens that subsampling keeps."""
    if sample == 0:
        return np.ones(len(counts))
    # As in gensim, a `sample` of 1 or more is a count and not a frequency.
    threshold = sample * counts.sum(dtype=float) if sample < 1 else sample * (3 + 5**0.5) // 2
    ratio = threshold / np.maximum(counts, 1)
    return np.minimum(1, np.sqrt(ratio) + ratio)


def noise_shares(counts: NDArray[np.int64], exponent: float) -> NDArray[np.float64]:
    """Each word's share of the negative samples. A word that was never seen has none."""
    weights = np.where(counts > 0, np.maximum(counts, 1) ** float(exponent), 0)
    return np.asarray(weights / weights.sum())
