import numpy as np
import pytest

import fastw2v


@pytest.fixture(params=fastw2v.kernels())
def kernel(request):
    fastw2v.use_kernel(request.param)
    yield request.param
    fastw2v.use_kernel(None)


@pytest.fixture(scope="session")
def topics():
    """60,000 tokens in sentences that each keep to one of six topics of twenty words."""
    random = np.random.default_rng(0)
    shares = 1 / np.arange(2, 22)
    return fastw2v.Corpus(
        [f"t{topic}w{word}" for word in random.choice(20, 10, p=shares / shares.sum())]
        for topic in random.integers(6, size=6_000)
    )


@pytest.fixture(scope="session")
def purity():
    """The share of each word's ten nearest neighbours that have its topic."""

    def measure(vectors):
        found = zip(vectors.words, vectors.neighbors(vectors.words), strict=True)
        return np.mean([near[:2] == word[:2] for word, row in found for near, _ in row])

    return measure


@pytest.fixture
def foxes():
    return [["red", "fox", "runs"], ["blue", "fox", "sits"]] * 20
