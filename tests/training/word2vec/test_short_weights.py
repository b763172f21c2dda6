"""The scale of 16-bit rows follows the weights, and floats take over where none serves."""

import weakref

import numpy as np
import pytest

import fastw2v
from fastw2v import _core
from fastw2v._util.options import check_options
from fastw2v.training.weights import Weights
from fastw2v.training.word2vec import short_weights
from fastw2v.training.word2vec.short_weights import ShortWeights
from fastw2v.training.word2vec.start import RandomStart
from fastw2v.vectors.settings import SETTINGS, resolve


@pytest.fixture(autouse=True)
def _needs_short_rows():
    if not _core.has_short_rows(fastw2v.kernel()):
        pytest.skip("this CPU trains only floats")


def packed(rows):
    return ShortWeights(Weights({"inputs": rows}, rows.shape[1]), fastw2v.kernel(), 1)


@pytest.mark.parametrize(
    ("largest", "scale"),
    [(1e-3, None), (0.01, 4096), (0.2, 4096), (5, 4096), (6, 2048), (19, 1024), (21, None)],
)
def test_the_scale_suits_the_numbers(largest, scale):
    assert packed(np.full((3, 5), -largest, np.float32)).scale == scale


@pytest.mark.parametrize("width", [1, 15, 16, 17, 33, 100])
def test_only_changed_rows_lose_their_finer_digits(width):
    start = np.random.default_rng(0).uniform(-1, 1, (3, width)).astype(np.float32)
    weights = packed(start.copy())
    weights["inputs"][1] += 2048
    after = weights.floats()["inputs"]
    np.testing.assert_array_equal(after[[0, 2]], start[[0, 2]])
    np.testing.assert_allclose(after[1], start[1] + 0.5, atol=0.5 / 4096)


@pytest.mark.parametrize(
    "scales", [{16384: 0.8, 8192: 2, 2048: 10}, {16384: 0.8}], ids=["coarser", "floats"]
)
@pytest.mark.parametrize(("threads", "alpha"), [(1, 0.025), (1, 0.1), (2, 0.05)])
def test_rows_that_outgrow_their_scale_in_mid_epoch_go_on(
    topics, monkeypatch, scales, threads, alpha
):
    corpus = fastw2v.Corpus(list(topics) * 3)
    options = {"sg": 0, "sample": 0, "epochs": 1, "vector_size": 8}
    options |= {"threads": threads, "alpha": alpha}
    usual = fastw2v.train(corpus, **options)
    monkeypatch.setattr(short_weights, "_SCALES", scales)
    cramped = fastw2v.train(corpus, **options)
    assert abs(cramped.vectors).max() > 2  # Where the first scale ends.
    assert cramped.history[0].tokens == len(corpus.ids)
    assert cramped.history[0].loss == pytest.approx(usual.history[0].loss, rel=0.02)


def drawn(words, width):
    settings = resolve(check_options({"vector_size": width}, SETTINGS), 1)
    return ShortWeights(RandomStart(words, settings, 2, True), fastw2v.kernel(), 2)


def test_a_new_scale_keeps_the_numbers_to_its_last_digit():
    weights = drawn(50, 20)
    weights["inputs"][0, 0] = 6 * 4096
    before = weights.floats()
    weights.fit_scale()
    assert weights.scale == 2048
    for name, after in weights.floats().items():
        np.testing.assert_allclose(after, before[name], rtol=0, atol=0.5 / 2048)


def test_floats_that_take_over_leave_no_16_bit_rows_in_memory(monkeypatch):
    weights = drawn(50, 20)
    before, memory = weights.floats(), weakref.ref(weights["inputs"].base)
    monkeypatch.setattr(weights, "_scales", {4096: 0})
    weights.fit_scale()
    assert weights.scale is None
    assert memory() is None
    np.testing.assert_array_equal(weights.floats(is_last=True)["inputs"], before["inputs"])


@pytest.mark.parametrize("width", [1, 16, 17, 33, 100, 128])
@pytest.mark.parametrize("words", [1, 3, 9000])
def test_the_last_floats_take_over_the_rows_memory_unharmed(width, words):
    weights = drawn(words, width)
    apart, shorts = weights.floats(), dict(weights)
    last = weights.floats(is_last=True)
    for name in ("inputs", "outputs"):
        assert last[name].any()
        np.testing.assert_array_equal(last[name], apart[name])
        assert np.shares_memory(last[name], shorts[name])
