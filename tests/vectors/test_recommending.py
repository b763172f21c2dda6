import numpy as np
import pytest

import fastw2v
from fastw2v import Vectors
from fastw2v.vectors import search

IDS = [int(n) for n in np.random.default_rng(0).integers(-(2**63), 2**63, 297)] + [0, 1, 2]
MATRIX = np.random.default_rng(1).standard_normal((300, 8)).astype(np.float32)


@pytest.fixture(params=[int, str])
def vectors(request, monkeypatch):
    monkeypatch.setattr(search, "_SEARCH_ROWS", 64)
    monkeypatch.setattr(search, "_SEARCH_QUERIES", 4)
    return Vectors(map(request.param, IDS), MATRIX)


def words_of(ranking):
    return [word for word, _ in ranking]


@pytest.mark.parametrize("method", ["most_similar", "most_similar_cosmul"])
@pytest.mark.parametrize("size", [0, 5, 250])
def test_among_and_exclude_filter_the_full_ranking(vectors, method, size):
    ask, words = getattr(vectors, method), vectors.words
    unknown = type(words[0])(77)
    among, exclude = [*words[size:0:-1], unknown, *words[:size]], {*words[::3], unknown}
    full = ask(words[:2], topn=300)
    expected = [(w, s) for w, s in full if w in among and w not in exclude and w in words[:200]]
    limits = {"among": iter(among), "exclude": exclude, "restrict_vocab": 200}
    found = ask(words[:2], **limits)
    assert words_of(found) == words_of(expected[:10])
    assert dict(found) == pytest.approx(dict(expected[:10]), abs=1e-6)
    assert words_of(ask(words[:2], exclude=full[0][0])) == words_of(full[1:11])
    assert np.isfinite(ask(words[0], topn=None, among=words[5:7])).nonzero()[0].tolist() == [5, 6]


@pytest.mark.parametrize("limits", [{}, {"among": slice(1, 300, 2)}, {"exclude": slice(4, 300)}])
def test_neighbors_answers_as_most_similar_does(vectors, limits):
    words = vectors.words
    limits = {name: words[part] for name, part in limits.items()}
    queries = [words[0], MATRIX[3], words[:150], (words[1], words[299]), [(words[2], -0.5)]]
    queries += [[MATRIX[4], words[5]], np.array(words[-2:]), *words[60:70]]
    for query, found in zip(queries, vectors.neighbors(queries, 7, **limits), strict=True):
        expected = vectors.most_similar(query, topn=7, **limits)
        assert words_of(found) == words_of(expected)
        assert dict(found) == pytest.approx(dict(expected), abs=1e-5)


def test_arrays_are_vectors_or_baskets_by_their_type():
    vectors = Vectors(np.array([5, 0, 1, 9], np.uint8), [[1, 0], [1, 0.1], [0, 1], [0.1, 1]])
    assert vectors.words == [5, 0, 1, 9]
    assert vectors.most_similar([0, 1], topn=9)[0][0] == 9
    assert vectors.most_similar([0.0, 1.0])[0][0] == 1
    assert [near[0][0] for near in vectors.neighbors(np.eye(2))] == [5, 1]
    assert [near[0][0] for near in vectors.neighbors(np.array([[0, 1], [5, 5]]))] == [9, 0]
    assert [near[0][0] for near in vectors.neighbors(np.array([5, 1]))] == [0, 9]
    assert vectors.neighbors([]) == []


def test_a_query_of_the_wrong_shape_is_never_guessed_at(vectors):
    words = vectors.words
    with pytest.raises(ValueError, match="use neighbors"):
        vectors.most_similar([words[:2]])
    with pytest.raises(ValueError, match="Query 1, counted from 0, is empty"):
        vectors.neighbors([words[:2], []])
    with pytest.raises(TypeError, match="For a mask"):
        vectors.most_similar(words[0], among=np.ones(300, bool))
    with pytest.raises(TypeError, match=r"\(word, 0\)"):
        vectors.neighbors(words[:2], exclude=[words[2:4], words[4:6]])
    best, *rest = vectors.most_similar(words[0])
    found = vectors.neighbors([[words[0], (best[0], 0)]], 9)[0]
    assert words_of(found) == words_of(rest)


def test_queries_may_be_columns_and_tables(vectors):
    pd, pa, pl = map(pytest.importorskip, ("pandas", "pyarrow", "polars"))
    baskets = [vectors.words[:3], vectors.words[3:6]]
    columns = pd.Series(baskets), pa.chunked_array([baskets]), pl.Series(baskets)
    for given in (*columns, pd.DataFrame(baskets), pl.DataFrame(baskets, orient="row")):
        assert vectors.neighbors(given) == vectors.neighbors(baskets)
    for column in columns:
        np.testing.assert_array_equal(vectors[column[0]], MATRIX[:3])
    np.testing.assert_array_equal(vectors[np.array(vectors.words[0])], MATRIX[0])


def test_integers_are_words_and_never_rows():
    vectors = Vectors([7, 0], np.eye(2))
    assert vectors[0].tolist() == vectors[np.int32(0)].tolist() == [0, 1]
    assert (7 in vectors, 1 in vectors, "7" in vectors) == (True, False, False)
    assert vectors.embedding_matrix({7: 2, 3: 1}).tolist() == [[0, 0], [0, 0], [1, 0]]
    with pytest.raises(KeyError, match="1 is not in the vocabulary"):
        vectors[1]
    with pytest.raises(KeyError, match="Ask for 7, without quotes"):
        vectors["7"]
    with pytest.raises(TypeError, match="words are integers"):
        vectors.most_similar(7, among=["0"])
    with pytest.raises(TypeError, match="ask for '7'"):
        Vectors(["7", "0"], np.eye(2))[7]
    with pytest.raises(ValueError, match="int64"):
        Vectors([2**63, 0], np.eye(2))


@pytest.mark.parametrize(
    "settings", [{}, {"sg": 0}, {"hs": 1, "negative": 0}, {"softmax": True}], ids=str
)
def test_predict_gives_the_chances_in_the_text(settings):
    random = np.random.default_rng(0)
    partners = random.choice([1, 2, 3], 6_000, p=[0.6, 0.3, 0.1])
    pairs = np.column_stack([np.zeros_like(partners), partners])
    sessions = random.permutation(np.vstack([pairs, random.integers(4, 30, (6_000, 2))]))
    model = fastw2v.train(sessions, sample=0, epochs=10, vector_size=16, threads=1, **settings)
    ranking = model.predict(0, topn=100)
    assert dict(ranking[:3]) == pytest.approx({1: 0.6, 2: 0.3, 3: 0.1}, abs=0.04)
    assert len(ranking) == 29
    assert sum(dict(ranking).values()) == pytest.approx(1)
    assert model.predict([0], among=[0, 2, 3], exclude=[3]) == [ranking[1]]
    with pytest.warns(UserWarning, match="99 is not in"):
        assert model.predict([0, 99]) == ranking[:10]
    if model.settings.hs:
        with pytest.raises(ValueError, match="no output rows"):
            model.output_vectors  # noqa: B018
    else:
        assert model.output_vectors.shape == model.vectors.shape


def test_the_evidence_of_a_basket_adds_up():
    sessions = np.random.default_rng(0).integers(4, 30, (3_000, 2)).tolist()
    sessions += [[0, 2]] * 300 + [[1, 2]] * 300 + [[0, 3]] * 100 + [[1, 3]] * 100
    model = fastw2v.train(sessions, sample=0, epochs=40, vector_size=16, threads=1)
    alone, together = (dict(model.predict(basket))[2] for basket in (0, [0, 1]))
    assert 0.5 < alone < together
