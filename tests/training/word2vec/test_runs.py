import numpy as np
import pytest

import fastw2v

OPTIONS = {"vector_size": 24, "epochs": 8, "window": 4, "sample": 0, "threads": 1}


@pytest.fixture(scope="module")
def lines():
    """Words on a ring, each among its near ones."""
    rng = np.random.default_rng(0)
    places = (rng.integers(300, size=(1_000, 1)) + rng.integers(30, size=(1_000, 6))) % 300
    return [[f"w{place}" for place in line] for line in places.tolist()]


@pytest.fixture(scope="module")
def model(lines):
    return fastw2v.train(iter(lines), runs=4, **OPTIONS)


def neighbours(model):
    return [{word for word, _ in near} for near in model.neighbors(sorted(model.words))]


def overlap(first, second):
    return np.mean(
        [len(a & b) / 10 for a, b in zip(*map(neighbours, (first, second)), strict=True)]
    )


def test_averaging_steadies_neighbours_and_stability_tells_of_single_runs(lines, model):
    single = overlap(*(fastw2v.train(lines, seed=seed, **OPTIONS) for seed in (1, 2)))
    averaged = overlap(model, fastw2v.train(lines, runs=4, seed=2, **OPTIONS))
    assert single + 0.05 < averaged < 1
    assert np.mean([model.stability(word) for word in model]) == pytest.approx(single, abs=0.03)


@pytest.mark.parametrize("mode", [{}, {"hs": 1, "negative": 0}, {"subwords": True}])
def test_all_matrices_turn_together(lines, mode):
    single, mean = (fastw2v.train(lines, runs=runs, **OPTIONS, **mode) for runs in (1, 3))
    first, second = ([p for _, p in sorted(m.predict("w7", topn=299))] for m in (single, mean))
    assert np.corrcoef(first, second)[0, 1] > 0.9
    assert np.linalg.norm(mean.vectors) > 0.9 * np.linalg.norm(single.vectors)
    if "subwords" in mode:
        assert mean.similarity("w1000", "w100") == pytest.approx(
            single.similarity("w1000", "w100"), abs=0.1
        )


def test_the_mean_saves_loads_repeats_and_trains_on(lines, model, tmp_path):
    model.save(tmp_path / "m.fw2v")
    loaded = fastw2v.load(tmp_path / "m.fw2v")
    assert (loaded.settings.runs, loaded.settings.seed, len(loaded.history)) == (4, 1, 8)
    assert fastw2v.load(tmp_path / "m.fw2v", mmap=True).stability("w7") == model.stability("w7")
    announced = []
    again = fastw2v.train(lines, runs=4, on_vocabulary=announced.append, **OPTIONS)
    assert (np.array_equal(again.vectors, model.vectors), len(announced)) == (True, 1)
    loaded.train([["new", "w1", "w2"]] * 9, threads=1)
    assert 0 <= loaded.stability("new") <= 1
    assert np.allclose(loaded["w150"], model["w150"], atol=1e-3)


def test_what_needs_several_runs_or_one(lines, model, tmp_path):
    with pytest.raises(ValueError, match="runs=5"):
        fastw2v.train(lines, **OPTIONS).stability("w7")
    with pytest.raises(KeyError, match="zebra"):
        model.stability("zebra")
    with pytest.raises(ValueError, match="single run"):
        fastw2v.train(lines, runs=2, checkpoint=tmp_path / "c.fw2v")
