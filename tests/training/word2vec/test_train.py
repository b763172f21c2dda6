"""`train` as users call it."""

import os
import subprocess
import sys

import numpy as np
import pytest

import fastw2v
from fastw2v._util import cgroups
from fastw2v._util.options import check_options
from fastw2v.training.word2vec import start
from fastw2v.training.word2vec.trainer import Trainer
from fastw2v.vectors.settings import SETTINGS, resolve
from tests.support.simulation import train_interleaved

MODES = [
    {"sg": sg, **loss}
    for sg in (0, 1)
    for loss in ({}, {"hs": 1, "negative": 0}, {"hs": 1}, {"softmax": True})
]
EXACT = {"min_count": 1, "sample": 0, "vector_size": 12, "epochs": 3}


def trained_words(corpus, **options):
    model = fastw2v.train(corpus, **EXACT | options)
    untrained = fastw2v.train(corpus, **EXACT | options | {"alpha": 1e-30})
    return model, {word for word in model if abs(model[word] - untrained[word]).max() > 1e-3}


@pytest.mark.parametrize("threads", [1, 16])
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_planted_topics_are_recovered(topics, purity, mode, threads):
    model = fastw2v.train(topics, threads=threads, **EXACT, **mode)
    assert purity(model) > 0.97
    assert model.vectors.flags.c_contiguous
    assert model.vectors.shape == (120, 12)


def test_gensim_reads_the_saved_file_back_exactly(topics, tmp_path):
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    model = fastw2v.train(topics, **EXACT)
    for name, binary in (("v.bin", True), ("v.txt", False)):
        model.save_word2vec_format(tmp_path / name)
        loaded = keyed.load_word2vec_format(tmp_path / name, binary=binary)
        assert loaded.index_to_key == model.words
        np.testing.assert_array_equal(loaded.vectors, model.vectors)


def test_every_kind_of_source_gives_the_same_vectors(foxes, tmp_path):
    lines = [" ".join(sentence) for sentence in foxes]
    path = tmp_path / "语料" / "données.txt"
    path.parent.mkdir()
    path.write_text("\n".join(lines), encoding="utf-8")
    expected = fastw2v.train(foxes, threads=1, **EXACT)
    for source in ((s for s in foxes), map(list, foxes), iter(foxes), lines, path, str(path)):
        model = fastw2v.train(source, threads=1, **EXACT)
        assert model.words == expected.words == ["fox", "red", "runs", "blue", "sits"]
        np.testing.assert_array_equal(model.vectors, expected.vectors)
    assert fastw2v.train(corpus_file=path).words == expected.words


def test_a_flat_list_of_words_is_refused():
    with pytest.raises(ValueError, match=r"\[words\]"):
        fastw2v.train(["the", "red", "fox", "runs", "far"] * 20)


def test_sentences_left_with_one_word_are_refused():
    with pytest.raises(ValueError, match=r"Nothing could be learnt.*min_count=2"):
        fastw2v.train([["a", f"rare{i}"] for i in range(9)], min_count=2)


@pytest.mark.parametrize("threads", [1, 2, 4, 16])
@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("a b " * 15_000 + "y z " * 50, 30_100),
        ("y z runs far\n" * 250, 1_000),
        (
            "a b c d e f g h i j\n" * 5_800 + "y z\n" * 1_000 + f"{'p' * 30} {'q' * 30}\n" * 2_000,
            64_000,
        ),
        ("y\u3000z\u00a0北京\u2009上海\n" * 50, 200),
    ],
    ids=["one long line", "short", "uneven", "wide spaces"],
)
def test_every_token_is_trained_once_an_epoch(tmp_path, text, tokens, threads):
    (tmp_path / "c.txt").write_text(text, encoding="utf-8")
    model, trained = trained_words(tmp_path / "c.txt", threads=threads)
    assert [epoch.tokens for epoch in model.history] == [tokens] * 3
    assert trained == set(model.words)


def test_a_long_token_list_is_trained_to_its_end():
    model, trained = trained_words([["a", "b"] * 5_000 + ["y", "z"] * 50])
    assert (model.history[0].tokens, trained) == (10_100, set("abyz"))


def test_vocabulary_policy():
    text = [list("aaabbccd")]
    assert fastw2v.train(text, min_count=2).words == ["a", "b", "c"]
    assert fastw2v.train(text, min_count=2).history[0].tokens == 7
    assert fastw2v.train(text, max_final_vocab=2).words == ["a"]
    assert fastw2v.train(text, min_count=3, names=["d"]).counts.tolist() == [3, 1]
    with pytest.raises(ValueError, match=r"min_count=5 removed both words.* count is 2\. Low"):
        fastw2v.train([["a", "b", "a"]], min_count=5)
    with pytest.raises(ValueError, match="Raise max_final_vocab"):
        fastw2v.train([["a", "b"]], max_final_vocab=1)


def test_missing_words_are_explained(foxes):
    model = fastw2v.train([*foxes, ["elk"]], min_count=2)
    with pytest.raises(KeyError, match="Did you mean 'fox'"):
        model["Fox"]
    with pytest.raises(KeyError, match="fewer than min_count=2 times were dropped"):
        model["elk"]


def test_loss_is_per_epoch_whatever_the_threads(topics):
    one = [epoch.loss for epoch in fastw2v.train(topics, threads=1, **EXACT).history]
    four = [epoch.loss for epoch in train_interleaved(topics, 4, **EXACT).history]
    assert one[0] > one[2] > 0
    assert four == pytest.approx(one, rel=0.1)


def test_the_rate_falls_once_over_the_run(foxes, monkeypatch):
    rates, train_chunks = [], Trainer.train_chunks

    def spy(self, pool, order, seed, *ends):
        rates.extend(ends)
        return train_chunks(self, pool, order, seed, *ends)

    monkeypatch.setattr(Trainer, "train_chunks", spy)
    fastw2v.train(foxes, alpha=0.04, min_alpha=0.01, epochs=3)
    assert rates == pytest.approx([0.04, 0.03, 0.03, 0.02, 0.02, 0.01])


def test_a_loop_that_lowers_the_rate_is_told_to_use_epochs(foxes):
    model = fastw2v.train(foxes, epochs=1)
    for step in range(1, 25):
        model.train(foxes, alpha=0.025 - step * 0.001)
    with pytest.raises(ValueError, match="one call with epochs=40"):
        model.train(foxes, alpha=0.025 - 25 * 0.001)


def unreadable():
    raise AssertionError("The corpus was read.")
    yield


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"hs": 0, "negative": 0}, ValueError, "negative to 1 or more"),
        ({"threads": 0}, ValueError, "threads must be.*-1 for all cores"),
        ({"threads": 10**6}, ValueError, "threads must be"),
        ({"epochs": 0}, ValueError, "epochs must be a whole number of 1 or more"),
        ({"window": 0}, ValueError, "window must be a whole number of 1 or more"),
        ({"window": 2.5}, ValueError, "window must be"),
        ({"vector_size": 10**9}, ValueError, "vector_size must be"),
        ({"sg": "cbow"}, ValueError, "sg must be"),
        ({"alpha": float("nan")}, ValueError, "alpha must be"),
        ({"sample": -1}, ValueError, "sample must be"),
        ({"alpha": 0.01, "min_alpha": 0.02}, ValueError, "min_alpha must be"),
        ({"softmax": True, "hs": 1}, ValueError, "softmax=True replaces"),
        ({"checkpoint": "no/such/folder/c.fw2v"}, OSError, "folder"),
        ({"size": 8, "iter": 2}, TypeError, "vector_size.*epochs"),
        ({"workers": 2}, TypeError, "threads"),
        ({"sentences": []}, TypeError, "corpus"),
        ({"windw": 3}, TypeError, "did you mean window"),
        ({"corpus_file": "c.txt"}, TypeError, "Pass the text once"),
    ],
)
def test_bad_settings_are_refused_before_reading(options, error, message):
    with pytest.raises(error, match=message):
        fastw2v.train(unreadable(), **options)


def test_a_corpus_takes_no_text_options(topics):
    with pytest.raises(TypeError, match="already cut"):
        fastw2v.train(topics, tokenizer="english")


@pytest.mark.parametrize("alpha", [10, 1000, 1e30, 1e300])
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_rate_too_high_is_an_error(kernel, foxes, mode, alpha):
    with pytest.raises(ValueError, match=r"too high\. Lower alpha"):
        fastw2v.train(foxes, alpha=alpha, **EXACT, **mode)


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize(
    "options", [{"window": 60, "epochs": 10}, {"cbow_mean": 0, "epochs": 30}], ids=str
)
def test_the_default_rate_learns_at_odd_settings(topics, purity, mode, options):
    # Forty sentences of a topic in a row, so that a wide window still has something to find.
    by_topic = sorted(list(topics)[:240], key=lambda sentence: sentence[0][:2])
    text = [[word for sentence in by_topic for word in sentence]]
    assert purity(fastw2v.train(text, min_count=1, sample=0, **options, **mode)) > 0.8


@pytest.mark.parametrize("options", [{}, {"window": 8, "alpha": 0.05}, {"negative": 15}], ids=str)
def test_a_refrain_does_not_overshoot(kernel, topics, options):
    for text in ([["a"] * 900 + ["b"] * 50], list(topics)[:500] + [["ha"] * 60] * 20):
        model = fastw2v.train(text, sample=0, vector_size=20, epochs=10, **options)
        assert np.linalg.norm(model.vectors, axis=1).max() < 15


def test_many_negatives_do_not_diverge_on_few_words(foxes):
    history = fastw2v.train(foxes, negative=100).history
    assert history[-1].loss < history[0].loss


def test_softmax_learns_a_page_and_refuses_a_large_vocabulary():
    page = [" ".join(f"w{i * i % 97}" for i in range(line, line + 15)) for line in range(20)]
    losses = [epoch.loss for epoch in fastw2v.train(page, softmax=True).history]
    assert losses[-1] < losses[len(losses) // 2] < losses[0]
    with pytest.raises(ValueError, match=r"at most 20,000 words.*negative sampling"):
        fastw2v.train([list(map(str, range(20_001)))], softmax=True, min_count=1)


def test_defaults_follow_the_size(foxes):
    model = fastw2v.train(foxes)
    assert (model.settings.min_count, model.settings["sample"]) == (1, 0)
    assert len(model.history) == model.settings.epochs >= 30
    huge = resolve(model._chosen, 2**33)
    assert (huge.min_count, huge.epochs, huge.sample) == (5, 3, 1e-4)


def test_one_thread_repeats_across_processes(tmp_path):
    script = (
        "import sys, fastw2v; text = [f'w{i % 13} w{i % 7} w{i % 5}' for i in range(99)];"
        "fastw2v.train(text, threads=1, hs=1).save_word2vec_format(sys.argv[1])"
    )
    for seed in "12":
        command = [sys.executable, "-c", script, tmp_path / f"{seed}.bin"]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    assert (tmp_path / "1.bin").read_bytes() == (tmp_path / "2.bin").read_bytes()


def test_words_and_starting_vectors_do_not_depend_on_threads(topics):
    one, many = (fastw2v.train(list(topics), threads=n, alpha=1e-30, **EXACT) for n in (1, 7))
    assert one.words == many.words
    np.testing.assert_array_equal(one.vectors, many.vectors)


def test_on_epoch_gets_a_model_that_stays_as_it_was(foxes, capsys):
    seen = []
    model = fastw2v.train(
        foxes, vector_size=16, epochs=3, progress=True, on_epoch=lambda *both: seen.append(both)
    )
    assert [record for _, record in seen] == model.history
    assert [len(earlier.history) for earlier, _ in seen] == [1, 2, 3]
    assert not np.array_equal(seen[0][0].vectors, model.vectors)
    np.testing.assert_array_equal(seen[2][0].vectors, model.vectors)
    assert "epoch 3.0/3" in capsys.readouterr().err


def test_a_model_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"2,000,000 words and 65,536 dimensions needs 1,5.*GB"):
        fastw2v.train([list(map(str, range(2_000_000)))], vector_size=65_536, min_count=1)


@pytest.mark.skipif(sys.platform != "linux", reason="control groups")
@pytest.mark.parametrize(
    ("membership", "file"),
    [("0::/pod/job", "pod/memory.max"), ("4:memory:/job", "memory/job/memory.limit_in_bytes")],
)
def test_a_containers_limit_counts(tmp_path, monkeypatch, membership, file):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text("50000000\n")
    (tmp_path / "membership").write_text(membership)
    monkeypatch.setattr(cgroups, "_ROOT", tmp_path)
    monkeypatch.setattr(cgroups, "_MEMBERSHIP", tmp_path / "membership")
    with pytest.raises(MemoryError, match="lower vector_size"):
        fastw2v.train([list(map(str, range(5_000)))], vector_size=1_000)


@pytest.mark.skipif(sys.platform != "linux", reason="control groups")
@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [2]),
        ("0::/", {"cpu.max": "max 100000"}, []),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "50", "cpu/cpu.cfs_period_us": "100"}, [1]),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, []),
    ],
)
def test_a_containers_quota_is_read_as_cores(tmp_path, monkeypatch, membership, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in (files | {"membership": membership}).items():
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cgroups, "_ROOT", tmp_path)
    monkeypatch.setattr(cgroups, "_MEMBERSHIP", tmp_path / "membership")
    assert cgroups.core_limits() == cores


def test_a_short_run_gets_a_head_start(topics, monkeypatch):
    short = {"sg": 0, "epochs": 1, "alpha": 0.003, "vector_size": 50, "threads": 1}
    ahead = fastw2v.train(topics, **short)
    monkeypatch.setattr(start, "head_start", lambda _: 0)
    assert ahead.history[0].loss < fastw2v.train(topics, **short).history[0].loss - 0.2


def test_only_a_short_run_from_nothing_starts_far_from_zero():
    def output_length(from_nothing=True, **given):
        settings = resolve(check_options(given, SETTINGS), 400_000)
        weights = start.RandomStart(500, settings, 1, from_nothing).floats()
        return np.linalg.norm(weights["outputs"], axis=1).mean()

    assert output_length(sg=0, epochs=5) == pytest.approx(1, rel=0.02)
    assert output_length() < 0.1
    assert output_length(from_nothing=False, sg=0, epochs=5) == 0
