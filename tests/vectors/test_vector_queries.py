import copy
import json
import operator
import pickle
import random
import tracemalloc

import numpy as np
import pytest

from fastw2v import Vectors, _core
from fastw2v.vectors import search


@pytest.fixture
def vectors():
    rng = np.random.default_rng(0)
    matrix = rng.standard_normal((5000, 12)) * rng.uniform(0.1, 5, (5000, 1))
    return Vectors([f"w{row}" for row in range(5000)], matrix)


@pytest.fixture
def keyed(vectors):
    pytest.importorskip("gensim")
    return vectors.to_gensim()


def assert_same_ranking(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([s for _, s in theirs], rel=1e-4, abs=1e-5)


RAW = np.linspace(-1, 2, 12, dtype=np.float32)


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "w1"},
        {"positive": ["w1", "w2"], "negative": ["w3"], "topn": 25},
        {"negative": "w3"},
        {"positive": [("w1", 2.0), "w2"], "negative": [("w3", -0.5)]},
        {"positive": RAW},
        {"positive": [RAW, "w9"]},
        {"positive": "w4000", "restrict_vocab": 30},
        {"positive": "w1", "restrict_vocab": 4},
        {"positive": "w1", "topn": 0},
    ],
)
def test_most_similar_agrees_with_gensim(vectors, keyed, query):
    assert_same_ranking(vectors.most_similar(**query), keyed.most_similar(**query))


def test_other_queries_agree_with_gensim(vectors, keyed):
    query = {"positive": ["w1", "w2"], "negative": ["w3"]}
    assert_same_ranking(vectors.most_similar_cosmul(**query), keyed.most_similar_cosmul(**query))
    assert vectors.similarity("w1", "w2") == pytest.approx(keyed.similarity("w1", "w2"), abs=1e-6)
    assert vectors.doesnt_match(vectors.words[:9]) == keyed.doesnt_match(vectors.words[:9])
    scores = vectors.most_similar("w1", topn=None)
    assert scores == pytest.approx(keyed.most_similar("w1", topn=None), abs=1e-5)


def test_gensim_export_is_a_plain_independent_copy(vectors, keyed, tmp_path):
    keyed.save(str(tmp_path / "kv"))
    assert b"fastw2v" not in (tmp_path / "kv").read_bytes()
    assert not np.shares_memory(keyed.vectors, vectors.vectors)
    keyed.add_vectors(["new"], RAW[None])
    assert "new" not in vectors


@pytest.mark.parametrize("options", [{}, {"topn": 300}, {"topn": 0}, {"restrict_vocab": 3}])
def test_neighbors_equal_single_queries(vectors, options):
    asked = vectors.words[::701]
    for word, found in zip(asked, vectors.neighbors(asked, **options), strict=True):
        assert_same_ranking(found, vectors.most_similar(word, **options))
    assert vectors.neighbors([]) == []


def test_neighbors_when_every_tile_beats_the_last():
    angles = np.linspace(3, 0, 7000)
    vectors = Vectors(map(str, range(7000)), np.c_[np.cos(angles), np.sin(angles)])
    found = vectors.neighbors(["6999"], 40)[0]
    assert {word for word, _ in found} == set(map(str, range(6959, 6999)))


def test_neighbors_need_far_less_memory_than_all_scores():
    matrix = np.random.default_rng(0).standard_normal((40_000, 4))
    vectors = Vectors(map(str, range(40_000)), matrix)
    tracemalloc.start()
    vectors.neighbors(vectors.words[:2000], 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 2000 * 4 / 8


def test_answers_follow_edits_in_place(vectors):
    vectors.most_similar("w1")
    vectors.vectors[7] = vectors["w1"] / 1000
    assert vectors.most_similar("w1")[0] == ("w7", pytest.approx(1))
    kept = vectors.vectors
    vectors.most_similar("w1")
    kept *= np.random.default_rng(1).uniform(0.1, 9, (5000, 1))
    assert vectors.most_similar("w1")[0] == ("w7", pytest.approx(1))
    vectors.words = [word.upper() for word in vectors]
    assert vectors.most_similar("W1")[0][0] == "W7"


def test_answers_follow_one_row_edited_through_the_callers_matrix():
    matrix = np.random.default_rng(0).standard_normal((5000, 20), np.float32)
    vectors = Vectors(map(str, range(5000)), matrix)
    for row, ask in [(777, vectors.most_similar), (888, vectors.most_similar_cosmul)]:
        ask("0")
        matrix[777] = -matrix[0]
        matrix[row] = matrix[0] * 0.01
        assert ask("0")[0] == (str(row), pytest.approx(1, abs=1e-5))


@pytest.mark.parametrize("kernel", _core.kernel_names())
@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (5, 7), (16, 16), (37, 100), (19, 301)])
def test_every_kernel_finds_the_cosines(kernel, shape):
    rng = np.random.default_rng(0)
    exact = rng.standard_normal(shape) * 10.0 ** rng.integers(-30, 30, (shape[0], 1))
    query, found = search.unit(rng.standard_normal(shape[1])), np.empty(shape[0], np.float32)
    _core.find_cosines(kernel, exact.astype(np.float32), query, found)
    assert found == pytest.approx(exact @ query / np.linalg.norm(exact, axis=1), abs=1e-6)


def test_threads_give_the_same_scores(vectors, monkeypatch):
    alone = vectors.most_similar("w1", topn=None)
    monkeypatch.setattr(search, "_NUMBERS_PER_THREAD", 1000)
    monkeypatch.setattr(search, "usable_cores", lambda: 7)
    assert vectors.most_similar("w1", topn=None).tolist() == alone.tolist()


@pytest.mark.parametrize(
    "take", [copy.copy, copy.deepcopy, lambda v: pickle.loads(pickle.dumps(v))]
)
@pytest.mark.parametrize(
    "change",
    [
        lambda v: v.words.reverse(),
        lambda v: v.words.sort(),
        lambda v: v.words.pop(),
        lambda v: random.shuffle(v.words),
        lambda v: operator.iadd(v.words, ["c"]),
        lambda v: operator.setitem(v.index, "a", 0),
        lambda v: v.index.pop("a"),
        lambda v: v.counts.sort(),
    ],
)
def test_words_and_counts_cannot_be_changed_in_place(take, change):
    vectors = take(Vectors(["b", "a"], np.eye(2), [5, 3]))
    with pytest.raises((TypeError, ValueError), match=r"in place|read-only"):
        change(vectors)
    assert (vectors.words, vectors.index) == (["b", "a"], {"b": 0, "a": 1})
    assert vectors.counts.tolist() == [5, 3]


def test_words_are_a_list_of_their_own():
    words, counts = ["b", "a"], np.array([5, 3])
    vectors = Vectors(words, np.eye(2), counts)
    for other in (words, counts, vectors.words[:], vectors.words.copy()):
        other.sort()
    assert operator.add(vectors.words, ["c"]) == ["b", "a", "c"]
    assert json.dumps([vectors.words, vectors.index]) == '[["b", "a"], {"b": 0, "a": 1}]'
    with pytest.raises(ValueError, match="distinct"):
        vectors.words = ["a", "a"]
    with pytest.raises(ValueError, match="counts"):
        vectors.counts = [1]
    assert (vectors.words, vectors.counts.tolist()) == (["b", "a"], [5, 3])


def test_every_query_takes_a_word_as_it_is_typed():
    class Cleaning(Vectors):
        def _as_token(self, word):
            return word.lower().strip("<>")

    vectors = Cleaning(["a", "b", "c", "C"], [[1, 0], [1, 0.1], [0, 1], [0.1, 1]])
    assert [vectors.find(word) for word in "ACZ"] == ["a", "C", None]
    assert "A" not in vectors
    assert vectors["A"].tolist() == vectors[["A"]][0].tolist() == [1, 0]
    assert vectors.similarity("A", "B") == vectors.similarity("a", "b")
    assert vectors.most_similar("A") == vectors.most_similar("a")
    assert vectors.most_similar_cosmul("A") == vectors.most_similar_cosmul("a")
    assert vectors.neighbors(["A"]) == vectors.neighbors(["a"])
    assert vectors.doesnt_match(["c", "C", "A"]) == "A"
    assert vectors.embedding_matrix(["B", "A", "<b>"]).tolist() == [[0, 0], [1, 0], [0, 0]]


@pytest.mark.parametrize(("word", "error"), [(7, TypeError), (b"w1", TypeError), ("x", KeyError)])
def test_like_mistakes_raise_like_errors(vectors, word, error):
    for ask in (vectors.__getitem__, vectors.most_similar, vectors.most_similar_cosmul):
        with pytest.raises(error):
            ask(word)
    with pytest.raises(error):
        vectors.neighbors([word])
    with pytest.raises(error):
        vectors.similarity("w1", word)


def test_a_looked_up_vector_is_a_copy(vectors):
    vector = vectors["w1"]
    vector += 1
    assert vectors[["w1", "w2"]].tolist() == vectors.vectors[1:3].tolist()
    assert (vector != vectors["w1"]).all()


def test_zero_tiny_and_huge_vectors_have_right_cosines():
    vectors = Vectors([*"abcd"], [[3, 4], [0, 0], [3e-30, 4e-30], [4e30, 3e30]])
    expected = [("c", 1), ("d", 0.96), ("b", 0)]
    assert_same_ranking(vectors.most_similar("a"), expected)
    assert_same_ranking(vectors.neighbors(["a"])[0], expected)
    assert vectors.similarity("b", "b") == 0


def test_nan_is_named_and_never_ranked():
    with pytest.raises(ValueError, match=r"'b'.*NaN"):
        Vectors(["a", "b"], [[1, 2], [np.nan, 1]]).most_similar("a")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("Fox", "fox"), ("fxo", "fox"), ("New York", "new_york"), ("elefant", "elephant")],
)
def test_unknown_word_suggests_a_spelling(typed, meant):
    vectors = Vectors(["fox", "new_york", "elephant"], np.eye(3))
    with pytest.raises(KeyError, match=f"'{typed}'.*Did you mean '{meant}'") as caught:
        vectors[typed]
    assert caught.value.args == (vectors.why_missing(typed),)
    assert pickle.loads(pickle.dumps(caught.value)).args == caught.value.args


def test_doesnt_match_reports_unknown_words():
    vectors = Vectors([*"abc"], [[1, 0], [1, 0.1], [0, 1]])
    with pytest.warns(UserWarning, match="'zzz'"):
        assert vectors.doesnt_match(["a", "zzz", "c", "b"]) == "c"
    with pytest.raises(ValueError, match="'zzz'"):
        vectors.doesnt_match(["zzz"])


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({}, "positive or negative"),
        ({"positive": np.ones(3)}, "12 numbers"),
        ({"positive": np.full(12, np.nan)}, "NaN"),
        ({"positive": "w1", "topn": 2.5}, "topn"),
        ({"positive": "w1", "restrict_vocab": -1}, "restrict_vocab"),
    ],
)
def test_bad_queries(vectors, query, message):
    with pytest.raises(ValueError, match=message):
        vectors.most_similar(**query)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((["a", "a"], np.eye(2)), ValueError, "'a' is listed 2 times"),
        ((["a"], np.eye(2)), ValueError, "shape"),
        ((["a", "b"], np.eye(2), [1]), ValueError, "counts"),
        ((["a", 1], np.eye(2)), TypeError, "str"),
        (("ab", np.eye(2)), TypeError, "one string"),
    ],
)
def test_bad_construction(arguments, error, message):
    with pytest.raises(error, match=message):
        Vectors(*arguments)


def test_a_float32_matrix_is_not_copied():
    matrix = np.eye(2, dtype=np.float32)
    assert Vectors(["a", "b"], matrix).vectors is matrix


def test_embedding_matrix():
    vectors = Vectors(["a", "b"], [[1, 2], [3, 6]])
    index = {"b": 1, "new": 2, "a": 4}
    assert vectors.embedding_matrix(index).tolist() == [[0, 0], [3, 6], [0, 0], [0, 0], [1, 2]]
    assert vectors.embedding_matrix(["<pad>", "a"]).tolist() == [[0, 0], [1, 2]]
    assert vectors.embedding_matrix(index, unknown="mean")[2].tolist() == [2, 4]
    drawn = vectors.embedding_matrix({**index, "<pad>": 0}, unknown="random")
    assert drawn.any(axis=1).tolist() == [False, True, True, False, True]
    assert drawn.dtype == np.float32
    for bad, message in [({"a": 0}, "padding"), ({"a": -1}, "rows"), ({"a": 1, "b": 1}, "one row")]:
        with pytest.raises(ValueError, match=message):
            vectors.embedding_matrix(bad)
