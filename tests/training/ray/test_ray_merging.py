"""Workers and their merges, called directly in one process."""

from itertools import pairwise

import numpy as np
import pytest

import fastw2v
from fastw2v.text.pipeline import Pipeline
from fastw2v.training.epochs import Totals
from fastw2v.training.ray import connection, shares
from fastw2v.training.ray.driver import round_bounds
from fastw2v.training.ray.merging import Merger, apply, changed_rows
from fastw2v.training.ray.worker import Round, Start, Worker
from fastw2v.training.vocabulary import select_vocabulary
from fastw2v.training.word2vec.ngram_rows import lay_out
from fastw2v.training.word2vec.start import RandomStart
from fastw2v.vectors.settings import SETTINGS, resolve

DEFAULTS = {name: option.default for name, option in SETTINGS.items()}
SUBWORDS = {"subwords": True, "min_n": 2, "max_n": 4, "bucket": 1000}


def topics():
    draws = np.random.default_rng(0).zipf(1.3, (4000, 20)) % 20
    return fastw2v.Corpus([[f"{i % 10}_{w}" for w in row] for i, row in enumerate(draws)])


@pytest.mark.parametrize(
    "mode",
    [
        {},
        {"sg": 0},
        {"sg": 0, "cbow_mean": 0},
        {"hs": 1, "negative": 0},
        {"softmax": True},
        SUBWORDS,
        SUBWORDS | {"sg": 0},
    ],
    ids=str,
)
def test_eight_replicas_learn_as_one_process_does(mode):
    corpus, chosen = topics(), {"vector_size": 16, "epochs": 4, "sample": 0, **mode}
    parts, workers = shares.divide(corpus, Pipeline(), 8), [Worker(1) for _ in range(8)]
    text = shares.SharedText(map(Worker.count, workers, parts))
    settings, vocabulary = resolve(DEFAULTS | chosen, 80_000), select_vocabulary(text, 1)
    rows = lay_out(vocabulary, settings, None, []).parts if settings.subwords else None
    start = Start(
        RandomStart(200, settings, 1, True, rows).floats(), vocabulary.counts, settings, 8
    )
    for at, worker in enumerate(workers):
        worker.begin(start, at, parts[at], "", vocabulary.rows[text.places[at]])
    merged = []
    for epoch in range(4):
        reports = []
        for bounds in pairwise(round_bounds(8, 10, epoch == 0)):
            stretch = Round(epoch, *bounds, (epoch,))
            done, *sent = zip(*(w.train(stretch, *merged) for w in workers), strict=True)
            merged = [w.merge(stretch, *rows) for w, rows in zip(workers, sent, strict=True)]
            reports += [totals for totals, _ in done]
        totals = Totals.sum(reports)
        assert totals.tokens == 80_000
    alone = fastw2v.train(corpus, threads=1, **chosen).history[-1].loss
    assert totals.loss / totals.predictions < 1.1 * alone


def test_rare_rows_are_summed_and_settled_ones_averaged():
    settings = resolve(DEFAULTS | {"vector_size": 2, "sample": 0, "ns_exponent": 1}, 10**6)
    base = RandomStart(3, settings, 1, True).floats()
    base["inputs"][:, :2], base["outputs"][:, :2] = 0, (1, 0)
    replica = base.aligned_copy()
    replica["inputs"][[0, 2], :2] = 1
    [sent] = changed_rows(replica, base, 1)
    assert (sent["inputs"].numbers.tolist(), sent["outputs"].numbers.tolist()) == ([0, 2], [])
    merger = Merger(np.array([10**9, 10, 1]), settings)
    apply(merger.merge([sent] * 4, base, replica, 1e-5), base)
    # Nothing curves the loss along the second axis, as no output row has a part in it.
    assert base["inputs"][:, :2] == pytest.approx(np.array([[1, 4], [0, 0], [4, 4]]), abs=0.03)


def test_a_worker_needs_its_cpus_on_one_node():
    assert connection.threads_for([16, 6, 0], 4, None) == 5
    with pytest.raises(ValueError, match="room for 2 such workers"):
        connection.threads_for([16, 6, 6], 3, 8)


def test_a_replacement_refuses_a_changed_text(tmp_path):
    (path := tmp_path / "text").write_text("red fox runs")
    [share] = shares.divide(path, Pipeline(), 1)
    fingerprint = Worker(1).count(share).fingerprint
    path.write_text("red owl runs")
    with pytest.raises(ValueError, match="text changed"):
        Worker(1).begin(None, 0, share, fingerprint, None)
    path.write_text("shorter")
    with pytest.raises(FileNotFoundError, match="another file"):
        Worker(1).count(share)
