"""The kernel against the same arithmetic in NumPy, on every instruction set that the CPU has."""

from itertools import pairwise

import numpy as np
import pytest

import fastw2v
from fastw2v import _core
from fastw2v._util.options import check_options
from fastw2v.training.pool import Pool
from fastw2v.training.weights import Weights
from fastw2v.training.word2vec.trainer import Trainer
from fastw2v.vectors.settings import SETTINGS, resolve

MODES = {
    "skip-gram, negatives": {},
    "skip-gram, many negatives": {"negative": 19},
    "skip-gram, wide window": {"window": 13},
    "skip-gram, tree": {"hs": 1, "negative": 0},
    "skip-gram, both": {"hs": 1},
    "skip-gram, softmax": {"softmax": True},
    "cbow, negatives": {"sg": 0},
    "cbow, sum": {"sg": 0, "cbow_mean": 0},
    "cbow, tree": {"sg": 0, "hs": 1, "negative": 0},
    "cbow, both": {"sg": 0, "hs": 1, "window": 13},
    "cbow, softmax": {"sg": 0, "softmax": True},
}
RATE = 1e-4


def settings_of(**given):
    fixed = {"window": 3, "shrink_windows": False, "sample": 0, "ns_exponent": 10}
    return resolve(check_options(fixed | given, SETTINGS), 1)


def run_kernel(corpus, counts, matrices, settings, rate=RATE, seed=1, in_place=True, **options):
    weights = Weights(
        dict(zip(("inputs", "outputs", "nodes"), map(np.copy, matrices), strict=True)),
        settings.vector_size,
    )
    rows = np.arange(len(counts), dtype=np.int32)
    trainer = Trainer(corpus, rows, counts, weights, settings, 1, in_place=in_place, **options)
    with Pool(1) as pool:
        totals = trainer.train_chunks(pool, np.arange(trainer.job.chunks), seed, rate, rate)
    return list(trainer.weights().values()), totals


def run_numpy(corpus, counts, matrices, settings, locks, tree=None, rate=RATE):
    """One pass in which every negative sample is word 0."""
    inputs, outputs, nodes = (matrix.astype(float) for matrix in matrices)
    answers, words, loss = np.vstack([outputs, nodes]), len(counts), 0
    starts, steps = tree or _core.huffman_paths(counts)
    for sentence in (corpus.ids[a:b].tolist() for a, b in pairwise(corpus.offsets)):
        for at, centre in enumerate(sentence if len(sentence) > 1 else []):
            context = sentence[max(0, at - settings.window) : at + settings.window + 1]
            del context[min(at, settings.window)]
            x = inputs[context]
            if not settings.sg:
                x = x.sum(0, keepdims=True) / (len(context) if settings.cbow_mean else 1)
            if settings.softmax:
                rows, labels = np.arange(words), np.arange(words) == centre
                p = np.exp(x @ answers[rows].T)
                p /= p.sum(1, keepdims=True)
                loss -= np.log(p[:, centre]).sum()
            else:
                path = steps[starts[centre] : starts[centre + 1]] if settings.hs else []
                pairs = [(words + step // 2, 1 - step % 2) for step in path]
                if settings.negative:
                    pairs += [(centre, 1)] + [(0, 0)] * (settings.negative if centre else 0)
                rows, labels = np.array(pairs, int).reshape(-1, 2).T
                p = 1 / (1 + np.exp(-x @ answers[rows].T))
                loss -= np.log(np.where(labels, p, 1 - p)).sum()
            g = rate * (labels - p)
            change = g @ answers[rows] / (1 if settings.sg or settings.cbow_mean else len(context))
            np.add.at(answers, rows, g.T @ x)
            np.add.at(inputs, context, change * locks[context, None])
    return (inputs, answers[:words], answers[words:]), loss


def random_case(width, lengths, words=37):
    random = np.random.default_rng(width)
    corpus = fastw2v.Corpus([list(map(str, random.integers(words, size=n))) for n in lengths])
    counts = corpus.counts.copy()
    counts[0] = 10**9  # With ns_exponent=10, every negative sample.
    shape = (3, len(counts), width)
    return corpus, counts, random.normal(0, 0.7 / width**0.4, shape).astype(np.float32)


def assert_matches_numpy(corpus, counts, start, settings, locks=None, tree=None):
    trained, totals = run_kernel(corpus, counts, start, settings, locks=locks, tree=tree)
    factors = np.ones(len(counts)) if locks is None else locks
    expected, loss = run_numpy(corpus, counts, start, settings, factors, tree)
    for before, ours, theirs in zip(start, trained, expected, strict=True):
        change = theirs - before
        np.testing.assert_allclose(ours - before, change, atol=0.01 * abs(change).max() + 1e-9)
    assert totals.loss == pytest.approx(loss, rel=2e-3)
    assert totals.tokens == len(corpus.ids)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("width", [1, 7, 17, 100, 1025])
def test_each_mode_steps_as_numpy_does(kernel, mode, width):
    case = random_case(width, [30, 0, 1, 2, 0, 9])
    assert_matches_numpy(*case, settings_of(vector_size=width, **MODES[mode]))


@pytest.mark.parametrize("sg", [0, 1])
def test_every_strip_length(kernel, sg):
    for width in [*range(3, 275, 8), *range(8, 275, 8)]:
        assert_matches_numpy(*random_case(width, [9, 2]), settings_of(vector_size=width, sg=sg))


def assert_short_rows_match_numpy(kernel, corpus, counts, start, settings):
    if not _core.has_short_rows(kernel):
        pytest.skip("this kernel trains only floats")
    rate, grain = 0.002, 1 / 4096
    start = np.rint(start / grain) * np.float32(grain)
    runs = [run_kernel(corpus, counts, start, settings, rate, seed, False) for seed in range(16)]
    assert (np.array(runs[0][0]) % grain == 0).all()
    # Roundings go up or down in proportion, so the mean of several runs is near the exact result.
    changes = np.mean([trained for trained, _ in runs], axis=0) - start
    expected, loss = run_numpy(corpus, counts, start, settings, np.ones(len(counts)), rate=rate)
    noise = np.full((3, len(counts), 1), 4 * grain)
    noise[1, 0] *= 1 + settings.negative / 2  # All copies of a tile's negative round alike.
    for ours, theirs, slack in zip(changes, expected - start, noise, strict=True):
        assert (abs(ours - theirs) <= 0.1 * abs(theirs).max() + slack).all()
        assert np.vdot(ours[1:], theirs[1:]) == pytest.approx((theirs[1:] ** 2).sum(), rel=0.05)
    assert runs[0][1].loss == pytest.approx(loss, rel=0.02)


@pytest.mark.parametrize("mode", [m for m in MODES if "softmax" not in m and "sum" not in m])
@pytest.mark.parametrize("width", [7, 17, 100, 300])
def test_16_bit_rows_step_as_numpy_does(kernel, mode, width):
    case = random_case(width, [30, 0, 1, 2, 0, 9])
    assert_short_rows_match_numpy(kernel, *case, settings_of(vector_size=width, **MODES[mode]))


@pytest.mark.parametrize("sg", [0, 1])
def test_every_strip_length_in_16_bits(kernel, sg):
    for width in range(11, 170, 8):
        case = random_case(width, [20, 2])
        assert_short_rows_match_numpy(kernel, *case, settings_of(vector_size=width, sg=sg))


@pytest.mark.parametrize("others", range(1, 13))
def test_a_mean_of_numbers_at_the_16_bit_limit_keeps_its_sign(kernel, others):
    if not _core.has_short_rows(kernel):
        pytest.skip("this kernel trains only floats")
    corpus = fastw2v.Corpus([list(map(str, range(others + 1)))])
    inputs, nodes = np.ones((2, others + 1, 1), np.float32)
    weights = Weights({"inputs": inputs, "nodes": nodes / 8}, 1)
    settings = settings_of(vector_size=1, sg=0, hs=1, negative=0, window=others)
    rows, losses = np.arange(others + 1, dtype=np.int32), []
    # One path for all words, which a positive mean predicts well.
    tree = np.arange(others + 2), np.zeros(others + 1, np.int32)
    for stored in (32_000, 32_767):
        trainer = Trainer(corpus, rows, corpus.counts, weights, settings, 1, tree=tree)
        trainer._weights["inputs"][:, 0] = stored
        with Pool(1) as pool:
            losses.append(trainer.train_chunks(pool, np.arange(1), 1, RATE, RATE).loss)
    assert losses[1] == pytest.approx(losses[0], rel=0.05)


@pytest.mark.parametrize("sg", [0, 1])
def test_every_shape_of_tile(kernel, sg):
    for negative in range(1, 20):
        corpus, counts, start = case = random_case(25, [16, 5, 2])
        settings = settings_of(vector_size=25, sg=sg, negative=negative, window=negative % 8 + 1)
        assert_matches_numpy(*case, settings)
        if _core.has_short_rows(kernel):
            assert_short_rows_match_numpy(kernel, corpus, counts, start, settings)


@pytest.mark.parametrize("mode", ["skip-gram, both", "cbow, sum", "skip-gram, wide window"])
def test_locks_scale_the_inputs_changes(kernel, mode):
    corpus, counts, start = random_case(21, [40, 5])
    locks = np.resize(np.float32([0, 0.5, 1]), len(counts))
    assert_matches_numpy(corpus, counts, start, settings_of(vector_size=21, **MODES[mode]), locks)


@pytest.mark.parametrize("mode", ["skip-gram, both", "cbow, both"])
def test_windows_run_on_across_chunks(kernel, mode):
    case = random_case(8, [255, 2, 700, 67, 5])
    assert_matches_numpy(*case, settings_of(vector_size=8, **MODES[mode]))


@pytest.mark.parametrize("sg", [0, 1])
def test_the_deepest_tree(kernel, sg):
    fibonacci = [1, 1, 1]
    while sum(fibonacci) < 2**61:
        fibonacci.append(sum(fibonacci[:-1]) + 1)
    counts = np.array(fibonacci[::-1])
    assert np.diff(_core.huffman_paths(counts)[0]).max() > 80
    corpus = fastw2v.Corpus([list(map(str, range(len(counts))))])
    start = np.random.default_rng(0).normal(0, 0.3, (3, len(counts), 7)).astype(np.float32)
    assert_matches_numpy(corpus, counts, start, settings_of(vector_size=7, sg=sg, hs=1, negative=0))


@pytest.mark.parametrize("mode", MODES)
def test_a_vocabulary_of_one_word(kernel, mode):
    corpus = fastw2v.Corpus([["a"] * 5, [], ["a"]])
    start = np.float32([[[0.3] * 7], [[-0.2] * 7], [[0.1] * 7]])
    assert_matches_numpy(corpus, corpus.counts, start, settings_of(vector_size=7, **MODES[mode]))


@pytest.mark.parametrize("mode", MODES)
def test_every_kernel_trains_as_the_plain_one(kernel, mode, topics, monkeypatch):
    monkeypatch.setattr(_core, "has_short_rows", lambda _: False)
    options = {"vector_size": 19, "window": 3, "epochs": 1, "alpha": 0.01, "sample": 1e-4}
    ours = fastw2v.train(topics, threads=1, **options | MODES[mode])
    fastw2v.use_kernel("portable")
    plain = fastw2v.train(topics, threads=1, **options | MODES[mode])
    np.testing.assert_allclose(ours.vectors, plain.vectors, atol=0.02 * abs(plain.vectors).max())
    assert ours.history[0].loss == pytest.approx(plain.history[0].loss, rel=2e-3)


def test_radii_are_uniform_from_one_to_the_window():
    corpus = fastw2v.Corpus([["a", "b"] * 20_000])
    start = np.zeros((3, 2, 4), np.float32)
    settings = settings_of(vector_size=4, window=6, shrink_windows=True)
    totals = run_kernel(corpus, corpus.counts, start, settings)[1]
    assert totals.predictions / totals.positions == pytest.approx(7, rel=0.01)


def test_subsampling_keeps_its_share_and_windows_close_the_gaps():
    corpus = fastw2v.Corpus([(["a"] * 9 + ["b"]) * 10_000])
    start = np.zeros((3, 2, 4), np.float32)
    totals = run_kernel(corpus, corpus.counts, start, settings_of(vector_size=4, sample=0.01))[1]
    kept = sum(count * ((1000 / count) ** 0.5 + 1000 / count) for count in (90_000, 10_000))
    assert totals.tokens == 100_000
    assert totals.positions == pytest.approx(kept, rel=0.02)
    assert totals.predictions == 6 * totals.positions - 12


def test_the_kernel_can_be_seen_and_forced(monkeypatch):
    monkeypatch.delenv("FASTW2V_KERNEL", raising=False)
    assert fastw2v.kernel() == fastw2v.kernels()[0]
    monkeypatch.setenv("FASTW2V_KERNEL", "portable")
    assert fastw2v.kernel() == "portable"
    with pytest.raises(ValueError, match=r"one of.*'portable'"):
        fastw2v.use_kernel("sse9")


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("negative", [1, 5, 19])
def test_each_word_is_a_negative_in_proportion_to_its_weight(kernel, sg, negative):
    corpus = fastw2v.Corpus([["a", "b"] * 30_000, ["c"], ["d"], ["e"]])
    counts = np.array([1, 1, 500, 300, 200])
    # With inputs of one and outputs near zero, each cell lowers its output by half the rate.
    start = np.float32([np.ones((5, 1)), np.zeros((5, 1)), np.zeros((5, 1))])
    settings = settings_of(vector_size=1, sg=sg, negative=negative, ns_exponent=1)
    (_, outputs, _), totals = run_kernel(corpus, counts, start, settings, rate=1e-9)
    shares = outputs[2:, 0] / (-0.5e-9 * negative * totals.predictions)
    np.testing.assert_allclose(shares, [0.5, 0.3, 0.2], atol=0.015)
