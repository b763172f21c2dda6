import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import fastw2v
from fastw2v import Vectors
from fastw2v.sklearn import Word2VecVectorizer
from fastw2v.text.options import TEXT_OPTIONS
from fastw2v.text.pipeline import FILE_OPTIONS
from fastw2v.vectors.settings import SETTINGS

VECTORS = Vectors(["red", "fox", "owl"], [[3, 0], [0, 6], [3, 3]])
TOPICS = [["goal", "team", "match", "coach"], ["bank", "loan", "rate", "stock"]]


def test_one_mean_for_each_text():
    texts = ["", "red fox fox", None, "yak", ["red", "yak"], float("nan"), "red\nfox", [], " "]
    rows = Word2VecVectorizer(VECTORS).fit_transform(texts)
    zero = [0, 0]
    assert rows.tolist() == [zero, [1, 4], zero, zero, [3, 0], zero, [1.5, 3], zero, zero]
    assert rows.dtype == np.float32


@pytest.mark.parametrize("texts", [[], [""], [None, None], ["yak"]])
def test_nothing_known(texts):
    rows = Word2VecVectorizer(VECTORS, weighting="tfidf").fit(["red"]).transform(texts)
    assert rows.shape == (len(texts), 2)
    assert not rows.any()


def test_missing_cells_keep_their_rows():
    pandas = pytest.importorskip("pandas")
    column = pandas.Series(["我去北京", float("nan"), None, "他去上海"], index=[7, 5, 3, 1])
    vectorizer = Word2VecVectorizer(tokenizer="rjieba", min_count=1, threads=1)
    assert vectorizer.fit_transform(column).any(axis=1).tolist() == [True, False, False, True]
    assert set(vectorizer.vectors_.words) == {"我", "他", "去", "北京", "上海"}


def test_tfidf_matches_scikit_learn():
    seen, new = ["red fox fox", "red", "", "red yak"], ["fox fox red yak", "owl red"]
    reference = TfidfVectorizer(vocabulary=VECTORS.words, norm="l1").fit(seen)
    rows = Word2VecVectorizer(VECTORS, weighting="tfidf").fit(seen).transform(new)
    np.testing.assert_allclose(rows, reference.transform(new) @ VECTORS.vectors, rtol=1e-6)


def test_plain_vectors_meet_prose_in_their_own_case():
    prose = ["Red, Fox!", "Red fox, red Fox."] * 5
    assert Word2VecVectorizer(VECTORS).fit_transform(prose)[0].tolist() == [1.5, 3]
    cased = Vectors(["Red", "red"], [[1, 0], [0, 1]])
    assert Word2VecVectorizer(cased).fit(prose).transform(["Red"]).tolist() == [[1, 0]]


def test_a_misspelt_parameter_is_refused():
    with pytest.raises(TypeError, match="did you mean window="):
        Word2VecVectorizer(windw=3)


def test_training_the_model_further_does_not_misplace_the_weights():
    texts = ["red fox", "red owl", "red"]
    model = fastw2v.train(texts)
    vectorizer = Word2VecVectorizer(model, weighting="tfidf")
    before = vectorizer.fit_transform(texts)
    model.train(["yak owl"] * 9)
    np.testing.assert_array_equal(vectorizer.transform(texts), before)


def test_normalize():
    rows = Word2VecVectorizer(VECTORS, normalize=True).fit_transform(["red red", ""])
    assert rows.tolist() == [[1, 0], [0, 0]]


def test_a_very_long_text_loses_no_precision():
    rows = Word2VecVectorizer(Vectors(["a"], [[0.1]])).fit_transform(["a " * 1_000_000])
    assert rows[0, 0] == pytest.approx(0.1, rel=1e-6)


def test_texts_are_never_file_names(tmp_path):
    (tmp_path / "a.txt").write_text("red fox\nred\n")
    rows = Word2VecVectorizer(VECTORS).fit(["red"]).transform([str(tmp_path / "a.txt")])
    assert rows.tolist() == [[0, 0]]


def test_training_matches_train_and_reads_a_generator_once(topical_lines):
    lines, settings = topical_lines(TOPICS, 40), {"vector_size": 8, "epochs": 3, "threads": 1}
    vectorizer = Word2VecVectorizer(**settings)
    rows = vectorizer.fit_transform(iter(lines))
    assert np.array_equal(vectorizer.vectors_.vectors, fastw2v.train(lines, **settings).vectors)
    assert np.array_equal(rows, vectorizer.transform(lines))


@pytest.mark.parametrize("weighting", ["mean", "tfidf"])
def test_a_model_brings_its_text_options_and_pickles(tmp_path, weighting):
    text = ["The fox saw New York."] * 20
    model = fastw2v.train(text, tokenizer="english", names=["New York"], stopwords=["the"])
    model.save(tmp_path / "m.fw2v")
    fitted = Word2VecVectorizer(tmp_path / "m.fw2v", weighting=weighting).fit(text)
    (tmp_path / "m.fw2v").unlink()
    row = pickle.loads(pickle.dumps(fitted)).transform(["NEW YORK!"])[0]
    np.testing.assert_allclose(row, model["new_york"], rtol=1e-6)


def test_every_setting_and_text_option_is_a_parameter():
    assert {*SETTINGS, *TEXT_OPTIONS} - FILE_OPTIONS < set(Word2VecVectorizer().get_params())


def test_clone_shares_given_vectors_and_forgets_the_fit():
    fitted = Word2VecVectorizer(VECTORS, stopwords=["red"]).fit(["red fox"])
    twin = clone(fitted)
    assert twin.get_params() == fitted.get_params()
    assert twin.vectors is VECTORS
    with pytest.raises(NotFittedError):
        twin.transform(["fox"])


def test_grid_search(topical_lines):
    steps = [("words", Word2VecVectorizer(threads=1)), ("labels", LogisticRegression())]
    grid = {"words__vector_size": [4, 8], "words__weighting": ["mean", "tfidf"]}
    search = GridSearchCV(Pipeline(steps), grid, cv=2, error_score="raise")
    search.fit(topical_lines(TOPICS, 60), [0, 1] * 30)
    assert search.predict(["coach team", "loan"]).tolist() == [0, 1]
    size = search.best_params_["words__vector_size"]
    assert search.best_estimator_["words"].vectors_.vector_size == size


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_column_transformer_and_pandas_output(column):
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"text": ["red fox", None], "stars": [1, 5]}, index=[9, 4])
    columns = make_column_transformer((Word2VecVectorizer(VECTORS), column))
    result = columns.set_output(transform="pandas").fit_transform(table)
    assert result.to_numpy().tolist() == [[1.5, 3], [0, 0]]
    assert list(result.index) == [9, 4]
    with pytest.raises(ValueError, match="2 columns"):
        Word2VecVectorizer(VECTORS).fit(table)


@pytest.mark.parametrize(
    ("options", "texts", "error", "message"),
    [
        ({}, "red fox", TypeError, r"\[text\]"),
        ({}, ["red", 5], TypeError, "Item 1 of X"),
        ({"tokenizer": "whitespace"}, ["Red, Fox!"], ValueError, "No word.*tokenizer="),
        (
            {"tokenizer": "whitespace"},
            ["我们今天去北京看长城。", "red"] * 5 + ["他们明天去上海看外滩。"],
            ValueError,
            "jieba",
        ),
        ({"epochs": 3}, ["red"], ValueError, "epochs cannot apply"),
        ({"weighting": "sum"}, ["red"], ValueError, "tfidf"),
    ],
)
def test_bad_calls(options, texts, error, message):
    with pytest.raises(error, match=message):
        Word2VecVectorizer(VECTORS, **options).fit(texts)
