"""The Huffman tree, the noise table, and the checks on what the kernel is given."""

import heapq
import mmap
import sys
from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastw2v import _core
from fastw2v.training.word2vec.sampling import keep_chances, noise_shares

seeded = settings(derandomize=True, max_examples=60, deadline=None)


@seeded
@given(st.lists(st.integers(0, 2**40) | st.integers(0, 4), min_size=2, max_size=60))
def test_huffman_codes_are_optimal_and_prefix_free(counts):
    starts, steps = _core.huffman_paths(np.array(counts, np.int64))
    codes = sorted("".join(map(str, steps[a:b] % 2)) for a, b in pairwise(starts))
    assert not any(later.startswith(code) for code, later in pairwise(codes))
    assert set(steps[starts[:-1]] // 2) == {len(counts) - 2}
    heap, cost = sorted(counts), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        cost += merged
    assert np.diff(starts) @ counts == cost


def test_the_tree_that_saved_models_rely_on():
    starts, steps = _core.huffman_paths(np.array([4, 2, 2, 1, 1], np.int64))
    paths = [steps[a:b].tolist() for a, b in pairwise(starts)]
    assert paths == [[7, 5], [6, 3], [6, 2], [7, 4, 1], [7, 4, 0]]


@seeded
@given(st.lists(st.integers(0, 1000) | st.integers(0, 2), min_size=1, max_size=40).filter(any))
def test_noise_follows_the_weights(weights):
    shares = np.array(weights) / sum(weights)
    drawn = np.bincount(_core.NoiseTable(shares).draw(100_000, 1), minlength=len(shares))
    assert (abs(drawn - 100_000 * shares) <= 5 * np.sqrt(100_000 * shares)).all()


def test_noise_covers_a_long_run_of_equal_weights_evenly():
    weights = np.r_[10_000.0, np.ones(20_000), 10_000.0]
    drawn = np.bincount(_core.NoiseTable(weights).draw(4_000_000, 1), minlength=len(weights))
    assert drawn[[0, -1]] == pytest.approx(1_000_000, rel=0.005)
    assert drawn[1:-1].mean() == pytest.approx(100, rel=0.005)
    assert drawn[1:-1].std() < 12  # Independent draws would give 10.


def test_counts_beyond_32_bits_keep_their_shares():
    shares = noise_shares(np.array([3 * 2**31, 2**31]), 0.75)
    assert shares == pytest.approx([0.695, 0.305], abs=1e-3)
    assert _core.NoiseTable(shares).draw(200_000, 1).mean() == pytest.approx(0.305, abs=4e-3)


@pytest.mark.parametrize("sample", [1e-3, 10])
def test_subsampling_agrees_with_gensim(sample):
    counts = {f"w{i}": 100_000 // i for i in range(1, 3_000)}
    model = pytest.importorskip("gensim.models").Word2Vec(sample=sample, vector_size=2)
    model.build_vocab_from_freq(counts)
    ours = keep_chances(model.wv.expandos["count"], sample)
    assert ours == pytest.approx(model.wv.expandos["sample_int"] / 2**32, abs=1e-6)


def run_job(order=(0, 1), scale=None, **changes):
    matrices = {
        name: changes.pop(name, np.ones((2, 4), np.float32))
        for name in ("inputs", "outputs", "nodes")
    }
    arguments = {
        "kernel": "portable",
        "ids": np.int32([0, 1, 1]),
        "offsets": np.int64([0, 3]),
        "words": np.int32([[0, -1], [1, -1]]),
        "vocabulary": len(matrices["inputs"]),
        "width": 4,
        "locks": None,
        "noise": _core.NoiseTable(np.ones(2)),
        "tree": _core.huffman_paths(np.int64([1, 1])),
        "ngrams": None,
        "hot": {},
        "skip_gram": True,
        "cbow_mean": True,
        "window": 2,
        "shrink_windows": False,
        "softmax": False,
        "negative": 1,
        "chunk_tokens": 2,
        "merge_positions": 1,
    }
    job, queue = _core.Word2VecJob(**arguments | changes), _core.ChunkQueue(np.int64(order))
    worker = _core.Word2VecWorker(_core.Word2VecPass(job, matrices, scale, queue, 1, 0.1, 0.1), 0)
    worker.run()
    return worker.totals


def test_consistent_data_reaches_the_kernel():
    assert run_job()["predictions"] == 6


@pytest.mark.parametrize(
    "change",
    [
        {"ids": np.int32([0, 2, 1])},
        {"ids": np.int32([0, -1, 1])},
        {"offsets": np.int64([0, 4])},
        {"offsets": np.int64([0, 5, 3])},
        {"offsets": np.int64([1, 3])},
        {"offsets": np.int64([])},
        {"words": np.int32([[0, 0], [2, 0]])},
        {"outputs": np.zeros((1, 4), np.float32)},
        {"outputs": None},
        {"nodes": np.zeros((2, 3), np.float32)},
        {"width": 5},
        {"locks": np.ones(1, np.float32)},
        {"noise": None},
        {"noise": _core.NoiseTable(np.ones(3))},
        {"tree": (np.int64([0, 1, 2]), np.int32([0, 4]))},
        {"tree": (np.int64([0, 1, 3]), np.int32([0, 1]))},
        {"ngrams": (np.int64([0, 1, 3]), np.zeros((2, 3), np.int32), np.ones(2, np.float32))},
        {"ngrams": (np.int64([0, 1, 2]), np.full((2, 3), 2, np.int32), np.ones(2, np.float32))},
        {"hot": {"inputs": (1, np.zeros(2, np.float32))}},
        {"scale": (4096, 24576)},
        {"window": 0},
        {"softmax": True},
    ],
    ids=lambda change: next(iter(change)),
)
def test_inconsistent_data_never_reaches_the_kernel(change):
    with pytest.raises(ValueError, match="inconsistent data"):
        run_job(**change)


def test_chunks_outside_the_corpus_are_refused():
    with pytest.raises(ValueError, match="outside the data"):
        run_job(order=[0, 2])


@pytest.mark.skipif(sys.platform != "linux", reason="needs memory that is taken only when touched")
def test_rows_beyond_32_bits_of_offset():
    words, width = 2**19 + 8, 4096
    flags = mmap.MAP_PRIVATE | getattr(mmap, "MAP_NORESERVE", 0x4000)
    inputs, outputs = (
        np.frombuffer(mmap.mmap(-1, 4 * words * width, flags), np.float32).reshape(words, width)
        for _ in range(2)
    )
    inputs[-2:] = 0.01
    run_job(
        words=np.int32([[words - 1, -1], [words - 2, -1]]),
        inputs=inputs,
        outputs=outputs,
        width=width,
        tree=None,
        noise=_core.NoiseTable(np.ones(words)),
    )
    assert (outputs[-2:] > 0).all()


def test_each_order_of_chunks_is_as_likely_as_another():
    orders = Counter(tuple(_core.permutation(3, seed)) for seed in range(6000))
    assert sorted(orders) == sorted(permutations(range(3)))
    assert list(orders.values()) == pytest.approx([1000] * 6, rel=0.1)
    assert len(_core.permutation(0, 1)) == 0
