"""Integer tokens stay integers, whatever is done with the result."""

import numpy as np
import pytest

import fastw2v

ITEMS = np.array([-(2**63), -5, 0, 1, 2, 3, 10, 11, 12, 2**53 + 1, 2**62, 2**63 - 1])
SESSIONS = ITEMS[
    np.random.default_rng(0).integers(6, size=(600, 8)) + np.arange(600)[:, None] % 2 * 6
]
GROUPS = [ITEMS[:6].tolist(), ITEMS[6:].tolist()]
SMALL = {"vector_size": 6, "threads": 1}


@pytest.fixture(scope="module")
def model():
    return fastw2v.train(SESSIONS, sample=0, **SMALL)


@pytest.mark.parametrize("method", ["train", "train_glove", "train_lsa"])
def test_each_method_trains_integers_as_it_trains_their_digits(method, tmp_path):
    train = getattr(fastw2v, method)
    train(SESSIONS, **SMALL).save(tmp_path / "m.fw2v")
    digits = train(SESSIONS.astype(str).tolist(), **SMALL)
    for options in ({}, {"mmap": True}, {"limit": 5}):
        loaded = fastw2v.load(tmp_path / "m.fw2v", **options)
        assert loaded.words == list(map(int, digits.words))[: options.get("limit")]
        np.testing.assert_array_equal(loaded.vectors, digits.vectors[: len(loaded)])


@pytest.mark.parametrize("name", ["m.bin", "m.txt"])
def test_word2vec_files_hold_digits_and_can_start_a_run(model, name, tmp_path):
    model.save(tmp_path / name)
    assert fastw2v.load(tmp_path / name).words == list(map(str, model.words))
    again = fastw2v.train([[1, 99]] * 9, initial=tmp_path / name, threads=1)
    assert set(again.words) == {*model.words, 99}
    np.testing.assert_allclose(again[2**62], model[2**62], atol=1e-3)


def test_training_on_and_resuming(tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    settings = {"epochs": 3, "checkpoint": tmp_path / "run.fw2v", **SMALL}
    with pytest.raises(KeyboardInterrupt):
        fastw2v.train(SESSIONS, on_epoch=stop, **settings)
    with pytest.raises(ValueError, match="another vocabulary"):
        fastw2v.train(SESSIONS.astype(str).tolist(), **settings)
    resumed = fastw2v.train(SESSIONS, **settings)
    assert set(resumed.train([[1, 99]] * 9).words) == {*ITEMS.tolist(), 99}
    with pytest.raises(TypeError, match=r"tokens are strings, but .* are integers"):
        resumed.train([["1", "99"]] * 9)


def test_names_keep_a_rare_item():
    assert 99 in fastw2v.train([*SESSIONS, [1, 99]], min_count=5, names=[99], **SMALL)


def test_clusters_and_their_tables(model, tmp_path):
    clusters = fastw2v.cluster(model, np.append(ITEMS, 99), k=2)
    assert sorted(map(sorted, clusters.groups)) == GROUPS
    assert list(clusters.missing) == [99]
    assert str(2**62) in repr(clusters)
    pandas = pytest.importorskip("pandas")
    assert sorted(clusters.to_frame()["word"]) == ITEMS.tolist()
    for name, read in (("c.csv", pandas.read_csv), ("c.xlsx", pandas.read_excel)):
        clusters.save(tmp_path / name)
        assert sorted(map(int, read(tmp_path / name, dtype=str)["word"])) == ITEMS.tolist()


@pytest.mark.parametrize("name", ["p.svg", "p.html"])
def test_plots_label_them(model, name, tmp_path):
    pytest.importorskip("matplotlib")
    fastw2v.plot(model, path=tmp_path / name)
    assert str(2**63 - 1) in (tmp_path / name).read_text(encoding="utf-8")


def test_gensim_gets_them_and_gives_them_back(model):
    pytest.importorskip("gensim")
    exported = model.to_gensim()
    assert exported.wv.index_to_key == model.words
    assert exported.wv.most_similar(0)[0][0] == model.most_similar(0)[0][0]
    assert sorted(map(sorted, fastw2v.cluster(exported, k=2).groups)) == GROUPS


def test_the_vectorizer_averages_baskets(model):
    from fastw2v.sklearn import Word2VecVectorizer

    plain = fastw2v.Vectors(model.words, model.vectors)
    vectorizer = Word2VecVectorizer(plain, normalize=False)
    means = vectorizer.fit_transform([[1, 2], [3, 99]])
    with pytest.raises(TypeError, match="X mixes integer tokens with strings"):
        vectorizer.transform(["1 2"])
    np.testing.assert_allclose(means, [model[[1, 2]].mean(axis=0), model[3]], atol=1e-6)
