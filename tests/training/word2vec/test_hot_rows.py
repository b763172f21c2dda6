"""Threads' private copies of the busiest rows, and how they are merged."""

import numpy as np
import pytest

import fastw2v
from fastw2v import _core
from fastw2v._util.options import check_options
from fastw2v.training.weights import aligned_zeros
from fastw2v.training.word2vec import hot_rows, trainer
from fastw2v.training.word2vec.sampling import keep_chances, noise_shares
from fastw2v.vectors.settings import SETTINGS, resolve
from tests.support.simulation import train_interleaved

LOSSES = {
    "negatives": ({}, ["outputs"]),
    "tree": ({"hs": 1, "negative": 0}, ["nodes"]),
    "both": ({"hs": 1}, ["outputs", "nodes"]),
    "softmax": ({"softmax": True}, ["outputs"]),
}


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("loss", LOSSES)
def test_64_workers_in_lockstep_do_not_diverge(topics, purity, sg, loss, monkeypatch):
    # So short a text would get no hot rows, and too few merges for them to oscillate.
    chosen, (options, matrices) = {}, LOSSES[loss]
    monkeypatch.setattr(hot_rows, "SPARE", 0)
    monkeypatch.setattr(trainer, "MERGE_POSITIONS", 512)
    monkeypatch.setattr(trainer, "_TOKENS_PER_WORKER", 1)
    monkeypatch.setattr(
        trainer, "hot_rows", lambda *a: chosen.update(hot_rows.hot_rows(*a)) or chosen
    )
    corpus = fastw2v.Corpus(list(topics) * 10)
    model = train_interleaved(
        corpus, 64, sg=sg, sample=0, vector_size=12, window=3, epochs=2, **options
    )
    assert all(len(chosen[name][1]) >= 119 for name in ["inputs", *matrices])
    assert purity(model) > 0.9
    assert abs(model.vectors).max() < 5


def test_many_workers_that_merge_only_once_an_epoch(topics, monkeypatch):
    monkeypatch.setattr(hot_rows, "SPARE", 0)
    monkeypatch.setattr(trainer, "_TOKENS_PER_WORKER", 1)
    options = {"hs": 1, "negative": 0, "alpha": 0.15, "sample": 0, "window": 2, "vector_size": 12}
    losses = [epoch.loss for epoch in train_interleaved(topics, 64, epochs=4, **options).history]
    assert losses == sorted(losses, reverse=True)


def outputs_after(kernel, scale, turns, heat):
    """Two workers have a chunk of "a b" each. Gives a's output once `turns` of them are done."""
    kind = np.float32 if scale is None else np.int16
    matrices = {"inputs": aligned_zeros(2, 4, kind), "outputs": aligned_zeros(2, 4, kind)}
    matrices["inputs"][:, :4] = np.array([0.5, -0.5, 0.25, 0]) * (scale or 1)
    job = _core.Word2VecJob(
        kernel=kernel,
        ids=np.int32([0, 1, 0, 1]),
        offsets=np.int64([0, 2, 4]),
        words=np.int32([[0, -1], [1, -1]]),
        vocabulary=2,
        width=4,
        locks=None,
        noise=_core.NoiseTable(np.array([0.0, 1.0])),
        tree=None,
        ngrams=None,
        hot={"outputs": (0, np.float32([heat]))},
        skip_gram=True,
        cbow_mean=True,
        window=1,
        shrink_windows=False,
        softmax=False,
        negative=1,
        chunk_tokens=2,
        merge_positions=1,
    )
    queue = _core.ChunkQueue(np.int64([0, 1]))
    work = _core.Word2VecPass(job, matrices, scale and (scale, 24576), queue, 1, 0.1, 0.1)
    workers = [_core.Word2VecWorker(work, number) for number in range(2)]
    for worker in workers[:turns]:
        worker.run(1)
    return matrices["outputs"][0, :4] / (scale or 1)


@pytest.mark.parametrize("scale", [None, 4096])
@pytest.mark.parametrize(("heat", "share"), [(0, 1), (2.5, 2 / 3), (5, 1 / 2), (1000, 1 / 2)])
def test_a_merge_adds_its_share_of_a_workers_change(kernel, scale, heat, share):
    if scale and not _core.has_short_rows(kernel):
        pytest.skip("this kernel trains only floats")
    # Each worker takes one step from zero: half the rate times the input. Two positions at a rate
    # of 0.1 settle a row by a fifth of its heat, and each worker knows of the other.
    step = 0.05 * np.array([0.5, -0.5, 0.25, 0])
    for turns, steps in ((1, share), (2, 2 * share)):
        np.testing.assert_allclose(
            outputs_after(kernel, scale, turns, heat), steps * step, atol=7e-4
        )


def hot_counts(tokens, workers):
    counts = (tokens / 11 / np.arange(1, 50_001)).astype(np.int64) + 1
    settings = resolve(check_options({"epochs": 5, "window": 5}, SETTINGS), tokens)
    keep, noise = keep_chances(counts, settings.sample), noise_shares(counts, 0.75)
    chosen = hot_rows.hot_rows(counts, keep, noise, tokens, settings, workers)
    return len(chosen["outputs"][1])


def test_only_rows_with_examples_to_spare_are_copied():
    assert hot_counts(10**9, 1) == hot_counts(50_000, 16) == 0
    assert 0 < hot_counts(10**7, 64) < hot_counts(10**9, 64) == hot_rows.MOST_HOT_ROWS
