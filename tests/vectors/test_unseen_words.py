"""Everything that takes a word takes an unseen one, if the vectors have subwords."""

import numpy as np
import pytest

import fastw2v
from fastw2v.sklearn import Word2VecVectorizer
from tests.support.fasttext_files import FastTextFile

FILE = FastTextFile(["cat", "dog", "cats", "dogs", "fox", "bird"], min_n=4, bucket=500, width=8)
UNSEEN = ["catt", "doggy", "foxes"]
TOO_SHORT = "x"  # It has no n-gram of four characters.


@pytest.fixture(params=[False, True], ids=["read", "mapped"])
def model(tmp_path, request):
    (tmp_path / "model.bin").write_bytes(bytes(FILE))
    return fastw2v.load(tmp_path / "model.bin", mmap=request.param)


@pytest.fixture
def spelt_out():
    """Plain vectors in which the unseen words are ordinary ones, after the others."""
    words = FILE.words + UNSEEN
    return fastw2v.Vectors(words, [FILE.vector(word) for word in words])


def words_of(ranking):
    return [word for word, _ in ranking]


def test_queries(model, spelt_out):
    assert "catt" not in model
    assert model.find("catt") is None
    assert model.similarity("catt", "dog") == pytest.approx(spelt_out.similarity("catt", "dog"))
    for query in ("most_similar", "most_similar_cosmul"):
        expected = getattr(spelt_out, query)(["catt", "dog"], ["foxes"], restrict_vocab=6)
        assert words_of(getattr(model, query)(["catt", "dog"], ["foxes"])) == words_of(expected)
    expected = spelt_out.neighbors(UNSEEN, restrict_vocab=6)
    assert list(map(words_of, model.neighbors(UNSEEN))) == list(map(words_of, expected))
    assert model.doesnt_match(UNSEEN) == spelt_out.doesnt_match(UNSEEN)


def test_a_word_without_ngrams_is_zero_and_has_no_neighbours(model):
    assert not model[TOO_SHORT].any()
    with pytest.raises(KeyError, match="has no trained n-gram"):
        model.most_similar(TOO_SHORT)


def test_an_embedding_matrix(model, spelt_out):
    index = ["<pad>", "<unk>", "cat", *UNSEEN, TOO_SHORT]
    np.testing.assert_allclose(
        model.embedding_matrix(index), spelt_out.embedding_matrix(index), 1e-5
    )
    filled = model.embedding_matrix(index, unknown="mean")
    np.testing.assert_allclose(filled[3:6], spelt_out[UNSEEN], 1e-5)
    assert filled[1].any()
    assert (filled[1] == filled[-1]).all()


def test_evaluation(model, spelt_out, tmp_path):
    (pairs := tmp_path / "pairs").write_text("Catt dog 1\ndoggy foxes 2\ncat bird 4\nx cat 3\n")
    result = fastw2v.evaluate(model, pairs, restrict_vocab=2)
    assert result.scored == 3
    assert result.pearson == pytest.approx(fastw2v.evaluate(spelt_out, pairs).pearson, abs=1e-5)
    answer = model.most_similar(["cats", "doggy"], ["catt"])[0][0]
    (questions := tmp_path / "q").write_text(f": s\ncatt cats doggy {answer}\ncat cats fox foxes\n")
    result = fastw2v.evaluate(model, questions)
    assert (result.score, result.scored, result.total) == (1, 1, 2)
    assert fastw2v.evaluate(model, questions, restrict_vocab=5).scored == 0


def test_the_vectorizer(model, spelt_out):
    texts = ["cat catt catt x", "doggy catt", "x", "dog"]
    for weighting in ("mean", "tfidf"):
        ours, plain = (Word2VecVectorizer(v, weighting=weighting) for v in (model, spelt_out))
        asked = [*texts, "foxes cat"]
        expected = plain.fit(texts).transform(asked)
        np.testing.assert_allclose(ours.fit(texts).transform(asked), expected, atol=1e-6)


def test_clusters_and_plots(model, spelt_out):
    words = ["cat", "dog", *UNSEEN]
    clusters = fastw2v.cluster(model, [*words, TOO_SHORT], k=2)
    assert list(clusters.missing) == [TOO_SHORT]
    assert clusters.groups == fastw2v.cluster(spelt_out, words, k=2).groups
    pytest.importorskip("matplotlib")
    assert {text.get_text() for text in fastw2v.plot(model, words).axes[0].texts} == set(words)


def test_aligning_turns_the_subwords_too(tmp_path):
    (tmp_path / "model.bin").write_bytes(bytes(file := FastTextFile(list("abcdefgh"), width=2)))
    model = fastw2v.load(tmp_path / "model.bin")
    turned = fastw2v.align(model, fastw2v.Vectors(model.words, model.vectors[:, ::-1]))
    np.testing.assert_allclose(turned["abc"], file.vector("abc")[::-1], atol=1e-5)


def test_vectors_of_another_width_lose_their_subwords(model):
    model.vectors = model.vectors[:, :3]
    with pytest.raises(KeyError):
        model["catt"]
