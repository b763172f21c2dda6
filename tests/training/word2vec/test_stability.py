"""Hard settings on hard texts give sound vectors. benchmarks/stability.py has the whole sweep."""

import random

import numpy as np
import pytest

import fastw2v
from fastw2v.training.epochs import Totals
from fastw2v.training.word2vec.trainer import Trainer
from tests.support.hard_texts import baskets, group_share, longest, padded, refrains
from tests.support.simulation import train_interleaved


def assert_sound(model, length=8):
    assert group_share(model.words, model.vectors) > 0.95
    assert longest(model.vectors) < length


@pytest.mark.parametrize("alpha", [0.05, 0.07, 0.1, 0.15, 0.25])
def test_whole_baskets_at_a_high_rate(kernel, alpha):
    options = {"window": 20, "shrink_windows": False, "epochs": 1, "vector_size": 32}
    assert_sound(fastw2v.train(baskets(2_000, 40), alpha=alpha, threads=1, **options))


@pytest.mark.parametrize("epochs", [3, 10])
@pytest.mark.parametrize("seed", [1, 2])
def test_padding_with_many_negatives(epochs, seed):
    assert_sound(fastw2v.train(padded(), negative=64, epochs=epochs, seed=seed, threads=1), 12)


@pytest.mark.parametrize("scale", [None, 0.02])
def test_cbow_on_whole_baskets_with_many_negatives(scale):
    text = fastw2v.Corpus(baskets(2_000, 40))
    rows = np.random.default_rng(0).uniform(-1, 1, (len(text.words), 50))
    start = scale and fastw2v.Vectors(text.words, rows * scale)
    options = {"window": 20, "shrink_windows": False, "negative": 64, "epochs": 3, "threads": 1}
    assert_sound(fastw2v.train(text, sg=0, alpha=0.1, vector_size=50, initial=start, **options))


@pytest.mark.parametrize("case", range(24))
def test_drawn_settings(case):
    draw = random.Random(case).choice
    text, sg = draw([baskets(1_000, 20), padded(), refrains()]), case % 2
    negative = draw([0, 1, 5, 25])
    model = train_interleaved(
        text,
        draw([1, 16]),
        sg=sg,
        alpha=draw([0.05, 0.1, 0.15, 0.25] if sg else [0.025, 0.05]),
        window=draw([5, 10, 20] if sg else [5, 10]),
        negative=negative,
        hs=not negative,
        sample=draw([0, 1e-3]) if sg else 1e-3,
        vector_size=32,
        epochs=3,
    )
    assert_sound(model, 15)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("negative", [25, 200])
def test_a_vocabulary_of_two_words(kernel, sg, negative):
    model = fastw2v.train([["a", "b"] * 50] * 20, sg=sg, negative=negative, epochs=3, threads=1)
    assert longest(model.vectors) < 15


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("window", [9_999_999, 10**12])
def test_a_window_wider_than_any_sentence_is_the_whole_sentence(sg, window):
    options = {"sg": sg, "shrink_windows": False, "epochs": 2, "alpha": 0.05, "sample": 0}
    whole = fastw2v.train(baskets(1_000, 20), window=window, threads=1, **options)
    exact = fastw2v.train(baskets(1_000, 20), window=20, threads=1, **options)
    assert_sound(whole)
    assert whole.history[-1].loss == pytest.approx(exact.history[-1].loss, rel=0.02)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("scale", [1e-6, 1e-3, 7e-3, 0.1, 1])
def test_starting_vectors_of_any_scale_learn(sg, scale):
    text = baskets(1_000, 10)
    words = sorted({word for basket in text for word in basket})
    rows = np.random.default_rng(0).uniform(-scale, scale, (len(words), 16))
    start = fastw2v.Vectors(words, rows)
    model = fastw2v.train(text, initial=start, sg=sg, sample=0, epochs=8, threads=1)
    assert_sound(model)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("options", [{}, {"hs": 1, "negative": 0}, {"softmax": True}], ids=str)
@pytest.mark.parametrize("alpha", [3, 50])
def test_a_run_that_goes_wrong_is_an_error(topics, sg, options, alpha):
    with pytest.raises(ValueError, match=r"diverged.*Lower alpha"):
        fastw2v.train(topics, sg=sg, alpha=alpha, epochs=2, vector_size=16, threads=1, **options)


def test_a_loss_that_rises_past_guessing_is_an_error(topics, monkeypatch):
    def train(*times_guessing):
        losses = iter(times_guessing)
        totals = Totals(1, 1, 20_000, 120_000)
        monkeypatch.setattr(
            Trainer,
            "train_epoch",
            lambda *_: totals._replace(loss=next(losses) * 120_000 * np.log(2)),
        )
        return fastw2v.train(topics, epochs=len(times_guessing))

    assert len(train(2, 1.5, 0.5, 0.9).history) == 4
    with pytest.raises(ValueError, match="diverged"):
        train(1, 1.3)
