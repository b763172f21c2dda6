import numpy as np
import pytest

import fastw2v
from fastw2v import _core
from fastw2v.training.counts import glove
from fastw2v.training.counts.pairs import Band
from fastw2v.training.pool import Pool
from fastw2v.vectors.settings import Settings

S = [["red", "fox", "runs"], ["blue", "fox", "sits"]] * 20


def random_counts(words, density=0.5):
    rng = np.random.default_rng(0)
    return rng.uniform(0.2, 30, (words, words)) * (rng.random((words, words)) < density)


def make_band(first, counts):
    rows, columns = np.nonzero(counts)
    starts = rows.searchsorted(np.arange(len(counts) + 1))
    return Band(first, starts, columns.astype(np.int32), counts[rows, columns])


def make_trainer(counts, pool, kernel="portable", **changes):
    bands = [make_band(first, counts[first : first + 5]) for first in range(0, len(counts), 5)]
    values = {"vector_size": 8, "x_max": 10, "x_exponent": 0.75, "learning_rate": 0.05, "seed": 1}
    return glove.GloveTrainer(bands, Settings(values | changes), pool.threads, kernel)


def numpy_epochs(cells, vectors, biases, rate, epochs):
    """Stanford's arithmetic, in float64. Changes `vectors` and `biases`; returns each mean loss."""
    sums, bias_sums, losses = np.ones_like(vectors), np.ones_like(biases), np.zeros(epochs)
    for epoch in range(epochs):
        for word, context, log_count, weight in cells.tolist():
            both = [word, context]
            error = vectors[word] @ vectors[context] + biases[both].sum() - log_count
            losses[epoch] += weight * error**2 / 2
            steps = rate * np.clip(weight * error * vectors[[context, word]], -100, 100)
            vectors[both] -= steps / np.sqrt(sums[both])
            sums[both] += steps**2
            biases[both] -= weight * error / np.sqrt(bias_sums[both])
            bias_sums[both] += (weight * error) ** 2
    return losses / len(cells)


@pytest.mark.parametrize("kernel", fastw2v.kernels())
@pytest.mark.parametrize("width", [1, 7, 16, 50, 100])
def test_steps_equal_numpys(kernel, width):
    with Pool(1) as pool:
        trainer = make_trainer(random_counts(12), pool, kernel, vector_size=width)
        trainer.rows[:, :width] = np.random.default_rng(1).normal(0, 0.3, (24, width))
        vectors, biases = trainer.rows[:, :width].astype(float), trainer.biases[:, 0].astype(float)
        losses = [trainer.train_epoch(pool, [1]) for _ in range(3)]
    expected = numpy_epochs(trainer.tiles.cells, vectors, biases, 0.05, 3)
    np.testing.assert_allclose(losses, expected, rtol=1e-3)
    np.testing.assert_allclose(trainer.rows[:, :width], vectors, atol=5e-4)
    np.testing.assert_allclose(trainer.biases[:, 0], biases, atol=1e-3)
    np.testing.assert_allclose(trainer.vectors(), vectors[:12] + vectors[12:], atol=1e-3)


@pytest.mark.parametrize("kernel", fastw2v.kernels())
def test_gradients_are_clipped(kernel):
    with Pool(1) as pool:
        trainer = make_trainer(np.array([[20.0]]), pool, kernel, vector_size=2)
        trainer.rows[:, :2] = [[0.1, -0.1], [50, -50]]
        trainer.train_epoch(pool, [1])
    np.testing.assert_allclose(trainer.rows[0, :2], [0.1 - 5, -0.1 + 5], rtol=1e-3)


def test_tiles_hold_each_cell_once_and_neighbours_share_no_rows():
    counts = random_counts(403)
    with Pool(2) as pool:
        trainer = make_trainer(counts, pool, x_max=7, x_exponent=0.5)
    word_of = np.full(len(trainer.rows), -1)
    word_of[trainer.word_rows] = word_of[trainer.context_rows] = np.arange(403)
    cells = trainer.tiles.cells
    word, context, log_count, weight = (cells[name] for name in cells.dtype.names)
    rebuilt = np.zeros_like(counts)
    np.add.at(rebuilt, (word_of[word], word_of[context]), np.exp(log_count))
    np.testing.assert_allclose(rebuilt, counts, rtol=1e-5)
    np.testing.assert_allclose(weight, np.minimum(1, np.exp(log_count) / 7) ** 0.5, rtol=1e-5)

    order, starts = trainer.shuffle_tiles([1]), trainer.tiles.starts
    assert trainer.groups == 8
    assert sorted(order) == list(range(64))
    spans = [slice(starts[tile], starts[tile + 1]) for tile in order[:8]]
    rows = [{*word[span], *context[span]} for span in spans]
    assert len(set().union(*rows)) == sum(map(len, rows))


def test_the_start_and_the_loss_do_not_follow_the_threads():
    starts, losses = [], []
    for threads in (1, 4):
        with Pool(threads) as pool:
            trainer = make_trainer(random_counts(400), pool)
            starts.append(trainer.vectors())
            losses.append([trainer.train_epoch(pool, [1]) for _ in range(3)])
    assert trainer.workers == 4
    assert starts[0].tobytes() == starts[1].tobytes()
    np.testing.assert_allclose(*losses, rtol=0.03)


def test_history_has_one_falling_loss_for_each_epoch():
    history = fastw2v.train_glove(S, epochs=3).history
    assert [(epoch.epoch, epoch.tokens) for epoch in history] == [(1, 120), (2, 120), (3, 120)]
    assert history[0].loss > history[1].loss > history[2].loss > 0


@pytest.mark.parametrize("kernel", fastw2v.kernels())
@pytest.mark.parametrize("rate", [1e3, 1e6, 1e300])
@pytest.mark.parametrize("epochs", [1, 20])
def test_a_diverging_rate_is_an_error(kernel, rate, epochs, monkeypatch):
    monkeypatch.setenv("FASTW2V_KERNEL", kernel)
    with pytest.raises(ValueError, match=r"too high.*Lower learning_rate"):
        fastw2v.train_glove(S, learning_rate=rate, epochs=epochs)


def test_large_counts_are_not_taken_for_divergence():
    with Pool(1) as pool:
        trainer = make_trainer(np.array([[1e10, 1], [1, 1e9]]), pool)
        losses = [trainer.train_epoch(pool, [1]) for _ in range(100)]
    assert losses[0] > 100 > 1 > losses[-1]


@pytest.mark.parametrize("name", ["alpha", "eta"])
def test_stanfords_names_get_ours(name):
    with pytest.raises(TypeError, match=r"learning_rate=.*x_exponent="):
        fastw2v.train_glove(S, **{name: 0.75})


def test_progress_shows_the_loss(capsys):
    fastw2v.train_glove(S, epochs=2, progress=True)
    assert "loss" in capsys.readouterr().err


def test_shapes_are_checked_before_training():
    with Pool(1) as pool:
        trainer = make_trainer(random_counts(12), pool)
        with pytest.raises(ValueError, match="inconsistent"):
            trainer.tiles.train(
                "portable", trainer.rows, trainer.biases, 8, 0.1, _core.ChunkQueue(np.array([1]))
            )
        trainer.rows = trainer.rows[:-1]
        with pytest.raises(ValueError, match="inconsistent"):
            trainer.train_epoch(pool, [1])
