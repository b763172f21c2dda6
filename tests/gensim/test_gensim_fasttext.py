"""What gensim's own tests of `FastText` do not ask of ours."""

import numpy as np
import pytest

gensim = pytest.importorskip("gensim")

import fastw2v  # noqa: E402
from fastw2v.gensim import FastText  # noqa: E402

TEXT = [["red", "fox", "runs", "</s>"], ["blue", "foxes", "sit", "на", "中文"]] * 30
SMALL = {"vector_size": 8, "bucket": 500, "min_n": 1, "workers": 1, "sample": 0}
WORDS = ["fox", "foxes", "中文", "foxy", "中"]


def test_the_start_and_the_composed_vectors_are_gensims():
    ours, theirs = FastText(**SMALL), gensim.models.FastText(**SMALL)
    for model in (ours, theirs):
        model.build_vocab(TEXT)
    assert type(ours.wv) is type(theirs.wv)
    assert vars(ours.wv).keys() == vars(theirs.wv).keys()
    assert list(map(list, ours.wv.buckets_word)) == list(map(list, theirs.wv.buckets_word))
    ours.train(TEXT, total_examples=60, epochs=3)
    assert not np.allclose(ours.wv["foxy"], theirs.wv["foxy"], atol=1e-3)
    composed = ours.wv.vectors
    ours.wv.adjust_vectors()
    np.testing.assert_allclose(composed, ours.wv.vectors, atol=1e-6)


@pytest.mark.parametrize("locked", ["vectors_vocab", "vectors_ngrams"])
def test_each_lock_holds_only_its_own_rows(locked):
    model = FastText(TEXT, **SMALL)
    before = {name: getattr(model.wv, name).copy() for name in ("vectors_vocab", "vectors_ngrams")}
    getattr(model.wv, f"{locked}_lockf")[:] = 0
    model.train(TEXT, total_examples=60, epochs=1)
    assert [name for name, was in before.items() if (getattr(model.wv, name) == was).all()] == [
        locked
    ]


def test_a_misspelt_argument_is_named():
    with pytest.raises(TypeError, match="did you mean min_n"):
        FastText(minn=2)


def test_our_functions_take_its_unseen_words():
    model = FastText(TEXT, **SMALL)
    assert fastw2v.cluster(model, WORDS, k=2).missing == {}


def test_a_model_with_subwords_becomes_gensims_fasttext(tmp_path):
    model = fastw2v.train(TEXT[1::2], subwords=True, bucket=500, vector_size=8)
    model.to_gensim().save(path := str(tmp_path / "model"))
    loaded = gensim.models.FastText.load(path)
    assert type(loaded) is gensim.models.FastText
    np.testing.assert_allclose(loaded.wv[WORDS], model[WORDS], atol=1e-6)
    assert loaded.train(TEXT, total_examples=60, epochs=1)[0]
