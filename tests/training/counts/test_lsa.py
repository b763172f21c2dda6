import numpy as np
import pytest
from scipy.sparse import random_array

import fastw2v
from fastw2v import _core
from fastw2v.training.counts import pairs, svd

THREE = ["i like deep learning .", "i like nlp .", "i enjoy flying ."]


def topic_text(topics=6, words=40):
    rng = np.random.default_rng(0)
    return [
        [f"w{topic}_{word}" for word in rng.integers(words, size=12)]
        for topic in range(topics)
        for _ in range(100 + 30 * topic)
    ]


def weigh(counts, weighting):
    if weighting != "ppmi":
        return np.log1p(counts) if weighting == "log" else counts
    ratios = counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0))
    return np.log(np.maximum(ratios, 1))


@pytest.fixture
def never_dense(monkeypatch):
    monkeypatch.setattr(svd, "DENSE_WORDS", 1)
    monkeypatch.setattr(pairs, "_BAND_ROWS", 50)


@pytest.mark.parametrize("weighting", ["count", "log", "ppmi"])
@pytest.mark.parametrize("power", [0, 0.5, 1])
def test_three_sentences_give_numpys_svd(weighting, power):
    words, counts = fastw2v.cooccurrence(THREE, window=1)
    left, values, _ = np.linalg.svd(weigh(counts.toarray(), weighting))
    result = fastw2v.train_lsa(THREE, window=1, weighting=weighting, power=power)
    assert (result.words, result.vector_size, result.settings.vector_size) == (words, 8, 8)
    np.testing.assert_allclose(result.singular_values, values, atol=1e-6)
    expected = left * values**power
    np.testing.assert_allclose(result.vectors @ result.vectors.T, expected @ expected.T, atol=1e-5)


@pytest.mark.usefixtures("never_dense")
@pytest.mark.parametrize("weighting", ["count", "log", "ppmi"])
def test_the_randomized_svd_finds_numpys(weighting):
    text = topic_text()
    left, values, _ = np.linalg.svd(weigh(fastw2v.cooccurrence(text)[1].toarray(), weighting))
    result = fastw2v.train_lsa(text, vector_size=6, weighting=weighting, power=0, threads=1)
    np.testing.assert_allclose(result.singular_values, values[:6], rtol=1e-5)
    np.testing.assert_allclose(np.abs(result.vectors.T @ left[:, :6]), np.eye(6), atol=1e-3)
    threaded = fastw2v.train_lsa(text, vector_size=6, weighting=weighting, power=0, threads=4)
    assert threaded.vectors.tobytes() == result.vectors.tobytes()


@pytest.mark.usefixtures("never_dense")
def test_dimensions_past_the_matrixs_rank_are_zero():
    star = [["hub", f"w{i}"] for i in range(100)]
    result = fastw2v.train_lsa(star, vector_size=101, weighting="count")
    np.testing.assert_allclose(result.singular_values, [10, 10] + [0] * 99, atol=1e-4)
    assert np.abs(result.vectors[:, 2:]).max() < 1e-2


@pytest.mark.usefixtures("never_dense")
def test_counts_of_very_different_sizes_keep_the_small_singular_values():
    text = [["the", "of"] * 100_000, *topic_text()]
    values = np.linalg.svd(fastw2v.cooccurrence(text, min_count=1)[1].toarray(), compute_uv=False)
    result = fastw2v.train_lsa(text, vector_size=8, weighting="count", min_count=1)
    np.testing.assert_allclose(result.singular_values, values[:8], rtol=1e-4)


@pytest.mark.parametrize("kernel", fastw2v.kernels())
@pytest.mark.parametrize("width", [16, 112, 128, 368])
def test_the_sparse_product_equals_scipys(kernel, width):
    sparse = random_array((30, 50), density=0.05, format="csr", dtype=np.float32, random_state=0)
    dense = np.random.default_rng(0).random((50, width), np.float32)
    product = np.full((30, width), np.nan, np.float32)
    parts = sparse.indptr.astype(np.int64), sparse.indices.astype(np.int32), sparse.data
    _core.multiply_sparse(kernel, *parts, dense, product)
    np.testing.assert_allclose(product, sparse @ dense, rtol=1e-5)
    with pytest.raises(ValueError, match="inconsistent"):
        _core.multiply_sparse(kernel, *parts, dense[:10], product)


def test_too_many_dimensions_name_the_most():
    with pytest.raises(ValueError, match=r"vector_size=9 .* Lower vector_size to 8 "):
        fastw2v.train_lsa(THREE, vector_size=9)


def test_a_text_without_associations_is_an_error():
    with pytest.raises(ValueError, match=r"PPMI is zero.*weighting='log'"):
        fastw2v.train_lsa(["a a a a a a a"])


def test_a_word_without_neighbours_has_no_direction():
    assert np.abs(fastw2v.train_lsa([*THREE, "alone"], vector_size=4)["alone"]).max() < 1e-6


def test_singular_values_are_saved(tmp_path):
    result = fastw2v.train_lsa(THREE)
    result.save(tmp_path / "lsa.fw2v")
    loaded = fastw2v.load(tmp_path / "lsa.fw2v")
    assert loaded.singular_values.tolist() == result.singular_values.tolist()
