import pickle
import tracemalloc

import numpy as np
import pytest

from fastw2v import Vectors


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
    for _ in range(2):  # The second call uses cached lengths.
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
