"""What GloVe, LSA and `cooccurrence` have in common with `train`."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import fastw2v
from fastw2v import _core
from fastw2v._util import limits
from fastw2v.training import pool

S = [["red", "fox", "runs"], ["blue", "fox", "sits"]] * 20
ROOT = Path(__file__).parents[3]

trainers = pytest.mark.parametrize("train", [fastw2v.train_glove, fastw2v.train_lsa])
methods = pytest.mark.parametrize(
    "method", [fastw2v.cooccurrence, fastw2v.train_glove, fastw2v.train_lsa]
)


def unread():
    pytest.fail("the text was read")
    yield


def two_topics(sentences):
    """With a stray word in each sentence: GloVe learns nothing from pairs that never meet."""
    draws = np.random.default_rng(0).integers(20, size=(sentences, 10))
    topics = ["aaaaaaaaab", "bbbbbbbbba"]
    return [
        [f"{t}{n}" for t, n in zip(topics[i % 2], draws[i], strict=True)] for i in range(sentences)
    ]


def run_python(*arguments, **variables):
    path = str(Path(fastw2v.__file__).parents[1])
    environment = os.environ | {"PYTHONPATH": path} | variables
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout


@trainers
@pytest.mark.parametrize("sentences", [30, 3_000])
def test_defaults_learn_from_a_page_and_from_more(train, sentences):
    vectors = train(two_topics(sentences))
    assert len(vectors) == 40
    right = [vectors.most_similar(word, topn=1)[0][0][0] == word[0] for word in vectors]
    assert np.mean(right) >= 0.8  # By chance, a half.


@trainers
def test_every_kind_of_source_gives_the_same_vectors(train, tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("\n".join(map(" ".join, S)))
    expected = train(S, threads=1).vectors.tobytes()
    for source in ((s for s in S), map(list, S), iter(S), path, fastw2v.Corpus(S)):
        assert train(source, threads=1).vectors.tobytes() == expected
    assert train(corpus_file=path, threads=1).vectors.tobytes() == expected


@trainers
def test_the_end_of_a_long_sentence_is_learnt(train):
    vectors = train([["a", "b"] * 5000 + ["y", "z"] * 50], vector_size=4)
    assert min(np.linalg.norm(vectors[word]) for word in "yz") > 0.5


@trainers
def test_saving_keeps_settings_history_and_tokenizer(train, tmp_path):
    vectors = train(["The red fox runs.", "A blue fox sits!"] * 5, tokenizer="english")
    vectors.save(tmp_path / "vectors.fw2v")
    loaded = fastw2v.load(tmp_path / "vectors.fw2v")
    assert type(loaded) is type(vectors)
    assert (loaded.settings, loaded.history) == (vectors.settings, vectors.history)
    assert loaded.vectors.tobytes() == vectors.vectors.tobytes()
    assert loaded.tokenize("Red Fox!") == ["red", "fox"]


@trainers
def test_missing_words_are_explained(train):
    vectors = train([*S, ["elk"]], min_count=2)
    with pytest.raises(KeyError, match="'fox'"):
        vectors["Fox"]
    with pytest.raises(KeyError, match="min_count=2"):
        vectors["elk"]


@methods
def test_texts_with_nothing_to_count_are_errors(method, tmp_path):
    with pytest.raises(ValueError, match=r"\[words\]"):
        method(["the", "red", "fox", "runs", "far"] * 20)
    with pytest.raises(ValueError, match=r"min_count=5 removed both words.*2.*Lower min_count"):
        method([["a", "b", "a"]], min_count=5)
    (tmp_path / "empty.txt").touch()
    with pytest.raises(ValueError, match="no words"):
        method(tmp_path / "empty.txt")


@trainers
def test_words_left_without_neighbours_are_an_error(train):
    with pytest.raises(ValueError, match=r"Nothing can be learnt.*min_count=2"):
        train([["a", "b"], ["a", "c"]], min_count=2)


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        *(
            (m, n, 0)
            for m in ("cooccurrence", "train_glove", "train_lsa")
            for n in ("window", "threads")
        ),
        *(("train_glove", n, 0) for n in ("epochs", "x_max", "learning_rate", "vector_size")),
        ("train_glove", "x_exponent", float("nan")),
        ("train_lsa", "weighting", "tfidf"),
        ("train_lsa", "power", -1),
    ],
)
def test_settings_are_checked_before_reading(method, name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        getattr(fastw2v, method)(unread(), **{name: value})


@methods
def test_misspelt_settings_are_errors(method):
    with pytest.raises(TypeError, match="did you mean window"):
        method(unread(), windw=3)


def test_old_names_get_ours():
    with pytest.raises(TypeError, match=r"vector_size.*epochs"):
        fastw2v.train_glove(unread(), size=8, iter=2)


@trainers
def test_a_model_too_large_is_refused(train, monkeypatch):
    monkeypatch.setattr(limits, "free_memory", lambda: 1_000_000)
    with pytest.raises(MemoryError, match="lower vector_size"):
        train([[f"w{i}" for i in range(3_000)]], vector_size=3_000)


def test_processes_with_one_thread_repeat_exactly():
    code = f"""
import fastw2v
for train in fastw2v.train_glove, fastw2v.train_lsa:
    result = train({S}, threads=1)
    print(result.words, result.vectors.tobytes().hex())
"""
    assert run_python("-c", code, PYTHONHASHSEED="1") == run_python("-c", code, PYTHONHASHSEED="2")


@pytest.mark.parametrize("waits", range(1, 7))
def test_ctrl_c_in_any_phase_of_glove_leaves_no_thread(waits, monkeypatch):
    calls = iter(range(waits - 1))

    def interrupt(self, share):
        if next(calls, None) is None:
            raise KeyboardInterrupt

    before = threading.active_count()
    monkeypatch.setattr(pool.Pool, "show", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fastw2v.train_glove(S, threads=2)
    assert threading.active_count() == before


def test_ctrl_c_in_the_svd_leaves_no_thread(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = threading.active_count()
    monkeypatch.setattr(_core, "multiply_sparse", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fastw2v.train_lsa([[f"w{i}" for i in range(5_000)]], threads=2)
    assert threading.active_count() == before


def test_the_example_prints_a_row_for_each_method(tmp_path):
    text, similar = tmp_path / "text.txt", tmp_path / "similar.tsv"
    text.write_text("\n".join(map(" ".join, two_topics(1_000))))
    similar.write_text("".join(f"a{i}\ta{i + 1}\t9\na{i}\tb{i}\t1\n" for i in range(10)))
    table = run_python(
        ROOT / "examples" / "compare_methods.py", text, similar, "--epochs=100"
    ).decode()
    scores = [float(row.split("|")[3].split()[0]) for row in table.splitlines()[2:]]
    assert len(scores) == 4
    assert min(scores) > 0.5
