import random
import tracemalloc
from collections import Counter

import numpy as np
import pytest

import fastw2v
from fastw2v._util import limits
from fastw2v.training.counts import pairs


def zipf_sentences(seed, lengths, words):
    rng = random.Random(seed)
    names, weights = [f"w{i}" for i in range(words)], [1 / (i + 1) for i in range(words)]
    return [rng.choices(names, weights, k=length) for length in lengths]


def plain_count(sentences, window, min_count=1, weighted=False, symmetric=True):
    counts, cells = Counter(word for sentence in sentences for word in sentence), Counter()
    for sentence in sentences:
        kept = [word for word in sentence if counts[word] >= min_count]
        for i, word in enumerate(kept):
            for distance in range(1, min(window, i) + 1):
                amount = 1 / distance if weighted else 1
                cells[word, kept[i - distance]] += amount
                if symmetric:
                    cells[kept[i - distance], word] += amount
    return dict(cells)


def as_dict(words, matrix):
    cells = matrix.tocoo()
    triples = zip(cells.row.tolist(), cells.col.tolist(), cells.data.tolist(), strict=True)
    return {(words[row], words[column]): value for row, column, value in triples}


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pairs, "_STRETCH_TOKENS", 1)
    monkeypatch.setattr(pairs, "_BLOCK_TOKENS", 700)
    monkeypatch.setattr(pairs, "_BAND_ROWS", 7)


def test_three_sentences_give_the_matrix_counted_by_hand():
    text = ["i like deep learning .", "i like nlp .", "i enjoy flying ."]
    words, matrix = fastw2v.cooccurrence(text, window=1)
    listed = ["i", "like", "enjoy", "deep", "learning", "nlp", "flying", "."]
    order = [words.index(word) for word in listed]
    assert matrix.dtype == np.int64
    assert matrix.toarray()[np.ix_(order, order)].tolist() == [
        [0, 2, 1, 0, 0, 0, 0, 0],
        [2, 0, 0, 1, 0, 1, 0, 0],
        [1, 0, 0, 0, 0, 0, 1, 0],
        [0, 1, 0, 0, 1, 0, 0, 0],
        [0, 0, 0, 1, 0, 0, 0, 1],
        [0, 1, 0, 0, 0, 0, 0, 1],
        [0, 0, 1, 0, 0, 0, 0, 1],
        [0, 0, 0, 0, 1, 1, 1, 0],
    ]


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize(("window", "min_count"), [(1, 1), (5, 4), (23, 12), (200, 60)])
def test_equals_a_plain_count_with_any_threads(window, min_count, weighted, symmetric):
    text = zipf_sentences(window, [3, 0, 1, 900, 1, 1, 2, 40] + [1, 2, 7, 0] * 60, 150)
    settings = {"window": window, "min_count": min_count}
    settings |= {"weighted": weighted, "symmetric": symmetric}
    words, matrix = fastw2v.cooccurrence(text, threads=1, **settings)
    assert as_dict(words, matrix) == pytest.approx(plain_count(text, **settings), rel=1e-11)
    assert matrix.has_canonical_format
    for threads in (2, 16):
        assert (fastw2v.cooccurrence(text, threads=threads, **settings)[1] != matrix).nnz == 0


@pytest.mark.parametrize("method", ["train_glove", "train_lsa"])
def test_a_huge_window_means_the_whole_sentence(method):
    text = zipf_sentences(0, [30, 2, 0, 17] * 9, 40)
    counted = fastw2v.cooccurrence(text, window=10**12, weighted=True)
    assert as_dict(*counted) == pytest.approx(plain_count(text, 30, weighted=True))
    huge, plain = (getattr(fastw2v, method)(text, window=w, threads=1) for w in (10**12, 29))
    np.testing.assert_array_equal(huge.vectors, plain.vectors)


def test_a_window_may_span_a_very_long_sentence():
    text = [["first", *map(str, range(70_000)), "first"]]
    assert fastw2v.cooccurrence(text, window=9_999_999, min_count=2)[1].toarray() == [[2]]


def test_short_rows_of_a_large_vocabulary_are_sorted():
    names = [f"w{i}" for i in range(30_000)] * 2
    random.Random(0).shuffle(names)
    words, matrix = fastw2v.cooccurrence([names], window=1, min_count=1)
    assert matrix.has_canonical_format
    assert as_dict(words, matrix) == plain_count([names], 1)


def test_weighted_counts_are_exactly_symmetric():
    _, matrix = fastw2v.cooccurrence(zipf_sentences(0, [5000], 50), window=15, weighted=True)
    assert (matrix != matrix.T).nnz == 0


def test_a_long_line_is_counted_to_its_end():
    words, matrix = fastw2v.cooccurrence([["a", "b"] * 15_000 + ["y", "z"] * 50], window=1)
    assert matrix.sum() == 2 * (30_100 - 1)
    assert as_dict(words, matrix)["y", "z"] == 99


def test_counts_stay_exact_past_32_bits():
    start = np.array([0, 1]), np.zeros(1, np.int32), np.array([3.0 * 2**31])
    core, ids = fastw2v._core, np.zeros(2, np.int32)
    job = core.PairJob(ids, np.array([0, 2]), ids[:1], 1, np.ones(1), False)
    counter = core.BandCounter(job, [core.Stretch(job, 0, 2)], 1)
    assert counter.add(0, *start, core.ChunkQueue(np.arange(1)))[2].tolist() == [3 * 2**31 + 1]


def test_memory_does_not_follow_the_tokens(monkeypatch):
    monkeypatch.setattr(pairs, "_BLOCK_TOKENS", 20_000)
    corpus = fastw2v.Corpus(["a b c d e f g h i j"] * 100_000)
    fastw2v.cooccurrence(["a b"])
    tracemalloc.start()
    try:
        _, matrix = fastw2v.cooccurrence(corpus, window=1, threads=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert matrix.sum() == 18 * 100_000
    assert peak < len(corpus.ids)


@pytest.mark.parametrize("method", ["cooccurrence", "train_glove", "train_lsa"])
def test_a_matrix_too_large_is_refused_from_a_sample(method, monkeypatch):
    corpus = fastw2v.Corpus(zipf_sentences(0, [200_000], 8_000))
    monkeypatch.setattr(limits, "free_memory", lambda: 50_000_000)
    monkeypatch.setattr(pairs._Counter, "plan", lambda _: pytest.fail("the counting began"))
    with pytest.raises(MemoryError, match=r"matrix.*min_count.*max_final_vocab.*window"):
        getattr(fastw2v, method)(corpus, window=200, min_count=1)


def test_a_matrix_that_fits_is_not_refused_for_its_bound(monkeypatch):
    corpus = fastw2v.Corpus([[f"a{i}", f"b{i}"] * 10 for i in range(2_000)])
    monkeypatch.setattr(limits, "free_memory", lambda: 50_000_000)
    assert fastw2v.cooccurrence(corpus, window=200)[1].nnz == 8_000


def test_ids_are_checked_before_counting():
    corpus = fastw2v.Corpus(["a b c"])
    corpus.ids = np.array([0, 1, 3], np.int32)
    with pytest.raises(ValueError, match="inconsistent"):
        fastw2v.cooccurrence(corpus)
