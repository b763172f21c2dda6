"""How often each word is kept, drawn as noise, and met in a window."""

from random import Random

import numpy as np
from numpy.typing import NDArray

from fastw2v.vectors.settings import Settings


def seed_from(*parts: int | str) -> int:
    """A seed for the C core. `numpy.random` would take 15 ms and 7 MB to import."""
    return Random(" ".join(map(str, parts))).getrandbits(63)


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


def with_usual_window(settings: Settings, offsets: NDArray[np.int64]) -> Settings:
    """For estimates: the settings with a window that the usual token's sentence can fill."""
    at = np.linspace(0, offsets[-1], 64, endpoint=False).astype(np.int64)
    ends = np.searchsorted(offsets, at, "right").clip(max=len(offsets) - 1)
    length = int(np.mean(offsets[ends] - offsets[ends - 1]))
    widest = max(1, length if settings.shrink_windows else length // 2)
    return Settings({**settings, "window": min(settings.window, widest)})
