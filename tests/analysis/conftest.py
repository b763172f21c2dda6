import numpy as np
import pytest

from fastw2v import Vectors


@pytest.fixture
def planted():
    """Makes vectors whose word `b7` is the eighth of group `b`.

    Like trained vectors, they share a direction and differ in length.
    """

    def make(sizes=(12, 10, 8), dimensions=20, noise=0.3):
        rng = np.random.default_rng(0)
        words = [f"{chr(97 + group)}{n}" for group, size in enumerate(sizes) for n in range(size)]
        centres = rng.standard_normal((len(sizes), dimensions)).repeat(sizes, axis=0)
        spread = centres + noise * rng.standard_normal(centres.shape)
        return Vectors(words, (spread + 2) * rng.uniform(0.1, 10, (len(words), 1)))

    return make


@pytest.fixture
def topical_lines():
    """Makes lines that each draw their words from one of `topics`, in turn."""

    def make(topics, count, joiner=" "):
        rng = np.random.default_rng(0)
        return [joiner.join(rng.choice(topics[n % len(topics)], 8)) for n in range(count)]

    return make
