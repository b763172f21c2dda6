"""Training further: more text, starting vectors, checkpoints, and gensim."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import fastw2v

EXACT = {"min_count": 1, "sample": 0, "vector_size": 12, "epochs": 4, "threads": 1}
OWLS = [["owl", "fox"]] * 50


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize("mode", [{}, {"hs": 1}, {"hs": 1, "negative": 0}, {"softmax": True}])
def test_a_loaded_model_learns_new_words(foxes, tmp_path, mode, mmap):
    first = fastw2v.train(foxes, **EXACT, **mode)
    first.save(tmp_path / "m.fw2v")
    model = fastw2v.load(tmp_path / "m.fw2v", mmap=mmap)
    assert (model.settings, model.history) == (first.settings, first.history)
    untrained = fastw2v.load(tmp_path / "m.fw2v").train(OWLS, alpha=1e-30)
    assert model.train(OWLS) is model
    assert model.words[:2] == ["fox", "owl"]
    assert model.counts.tolist() == [90, 50, 20, 20, 20, 20]
    assert len(model.history) == 8
    np.testing.assert_array_equal(model["red"], first["red"])
    np.testing.assert_array_equal(untrained["fox"], first["fox"])
    assert (model["owl"] != untrained["owl"]).all()


def test_output_weights_carry_over_but_not_into_another_tree(foxes):
    first = fastw2v.train(foxes, hs=1, **EXACT)
    same = pickle.loads(pickle.dumps(first)).train(foxes, alpha=1e-30)
    np.testing.assert_allclose(same._weights["nodes"], first._weights["nodes"], atol=1e-20)
    other = pickle.loads(pickle.dumps(first)).train(OWLS, alpha=1e-30)
    assert abs(other._weights["nodes"]).max() < 1e-20
    rows = [other.index[word] for word in first.words]
    np.testing.assert_array_equal(other._weights["outputs"][rows], first._weights["outputs"])


def test_more_text_is_cut_and_sized_as_it_should_be(topics):
    model = fastw2v.train(["The Fox doesn't run."] * 5, tokenizer="english", vector_size=4)
    many_epochs = model.settings.epochs
    assert "owl" in model.train(["An Owl, a FOX!"] * 3)
    assert model.tokenize("Owls don't") == ["owls", "do", "not"]
    assert model.train(list(topics) * 3, sample=1e-6).settings.epochs < many_epochs


def test_a_failed_call_leaves_the_model_as_it_was(foxes):
    model = fastw2v.train(foxes, **EXACT)
    before = model.vectors.copy()
    with pytest.raises(ValueError, match="too high"):
        model.train(OWLS, alpha=1000)
    with pytest.raises(ValueError, match="Leave vector_size out"):
        model.train(OWLS, vector_size=5)
    np.testing.assert_array_equal(model.vectors, before)
    assert len(model.history) == 4


@pytest.mark.parametrize("mode", [{}, {"hs": 1}, {"ns_exponent": -1}])
def test_a_bare_vector_file_serves_as_a_start(foxes, tmp_path, mode):
    first = fastw2v.train(foxes, **EXACT)
    first.save(tmp_path / "v.bin")
    for initial in (tmp_path / "v.bin", first):
        model = fastw2v.train(OWLS, initial=initial, **mode)
        assert set(model.words) == {*first.words, "owl"}
        np.testing.assert_array_equal(model["red"], first["red"])
        assert (model["fox"] != first["fox"]).all()


class Interrupted(Exception):
    pass


def stop_after_two(model, epoch):
    if epoch.epoch % 4 == 2:
        raise Interrupted


@pytest.mark.parametrize("continued", [False, True])
def test_a_resumed_run_equals_an_unbroken_one(topics, foxes, tmp_path, continued):
    def train(**options):
        if continued:
            return fastw2v.train(foxes, hs=1, **EXACT).train(topics, threads=1, **options)
        return fastw2v.train(topics, hs=1, **EXACT, **options)

    path, epochs = tmp_path / "run.fw2v", []
    with pytest.raises(Interrupted):
        train(checkpoint=path, on_epoch=stop_after_two)
    assert len(fastw2v.load(path).history) % 4 == 2
    resumed = train(checkpoint=path, on_epoch=lambda _, epoch: epochs.append(epoch))
    assert len(epochs) == 2
    np.testing.assert_array_equal(resumed.vectors, train().vectors)
    np.testing.assert_array_equal(train(checkpoint=path).vectors, resumed.vectors)


def test_another_runs_checkpoint_is_refused_and_untouched(foxes, tmp_path):
    path = tmp_path / "run.fw2v"
    model = fastw2v.train(foxes, checkpoint=path, **EXACT)
    saved = path.read_bytes()
    for text, options, message in [
        (foxes[::-1], {}, "another corpus"),
        (foxes, {"seed": 2}, "seed=1, not 2"),
        (foxes, {"initial": model}, "other starting vectors"),
    ]:
        with pytest.raises(ValueError, match=message):
            fastw2v.train(text, checkpoint=path, **EXACT | options)
    assert path.read_bytes() == saved
    for other in (tmp_path / "m.fw2v", tmp_path / "m.txt"):
        model.save(other)
        saved = other.read_bytes()
        with pytest.raises(ValueError, match="not a checkpoint"):
            fastw2v.train(foxes, checkpoint=other, **EXACT)
        assert other.read_bytes() == saved


def test_a_model_of_format_version_1_opens_whole_and_trains_on():
    data = Path(__file__).parent / "data"
    model, plain = fastw2v.load(data / "model-v1.fw2v"), fastw2v.load(data / "model-v1.txt")
    assert model.words == plain.words
    np.testing.assert_array_equal(model.vectors, plain.vectors)
    assert (model.settings.hs, model.settings.window, len(model.history)) == (True, 2, 2)
    assert set(model._weights) == {"outputs", "nodes"}
    assert model.tokenize("The Vixen runs") == ["fox", "runs"]
    assert "owl" in model.train(["Owl and fox"])


def pair_likelihood(model, first, second):
    """As gensim's `score`, which however leaves out the nodes that are surest of a wrong turn."""
    total = 0
    for context, centre in ((first, second), (second, first)):
        nodes, bits = (model.wv.get_vecattr(centre, name) for name in ("point", "code"))
        margins = model.syn1[nodes] @ model.wv[context] * (1 - 2.0 * bits)
        total -= np.logaddexp(0, -margins).sum()
    return total


@pytest.mark.parametrize("mode", [{}, {"hs": 1, "negative": 0}, {"sg": 0, "hs": 1}, {"softmax": 1}])
def test_gensim_saves_loads_and_trains_an_export(topics, purity, tmp_path, mode):
    word2vec = pytest.importorskip("gensim.models").Word2Vec
    model = fastw2v.train(topics, **EXACT, **mode)
    model.to_gensim().save(str(tmp_path / "g.model"))
    assert b"fastw2v" not in (tmp_path / "g.model").read_bytes()
    exported = word2vec.load(str(tmp_path / "g.model"))
    np.testing.assert_array_equal(exported.wv.vectors, model.vectors)
    if model.settings.hs and model.settings.sg:
        # Within a topic, words are drawn independently.
        counts = {w: n for w, n in zip(model.words, model.counts, strict=True) if w[:3] == "t0w"}
        chance = counts["t0w0"] * counts["t0w1"] / sum(counts.values()) ** 2
        (score,) = exported.score([["t0w0", "t0w1"]], total_sentences=1)
        assert score == pytest.approx(np.log(chance), abs=0.3)
        alike, mixed = (pair_likelihood(exported, "t0w0", word) for word in ("t0w1", "t1w1"))
        assert alike == pytest.approx(score, abs=0.1)
        assert alike > mixed + 5
    text = [*list(topics)[:500], *[["t0w0", "t0new", "t0w1"]] * 20]
    exported.build_vocab(text, update=True)
    exported.train(text, total_examples=exported.corpus_count, epochs=1)
    assert (exported.wv["t0w0"] != model["t0w0"]).any()
    assert purity(fastw2v.Vectors(exported.wv.index_to_key, exported.wv.vectors)) > 0.9
