import os
import pickle
from pathlib import Path

import numpy as np
import pytest

from fastw2v import Vectors, load
from fastw2v.formats.accepting import as_vectors
from fastw2v.io.inputs import Inputs

SMALL = Vectors(["a", "b", "c"], np.eye(3))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("v.bin", "v.fw2v", "v.fw2v.gz"):
        SMALL.save(name)


def assert_refused(write, path):
    before = Path(path).read_bytes()
    with pytest.raises(ValueError, match="also an input"):
        write(path)
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize("make", [os.link, os.symlink, os.rename])
def test_an_input_is_known_under_any_name(make):
    loaded = pickle.loads(pickle.dumps(load("v.bin")))
    make("v.bin", "other.bin")
    assert_refused(loaded.save, "other.bin")
    assert_refused(loaded.save_word2vec_format, Path("other.bin").absolute())


def test_an_input_is_known_from_another_folder_and_after_an_edit(monkeypatch):
    loaded = load("v.bin")
    Vectors(["new"], [[1]]).save("v.bin")
    os.mkdir("inner")
    monkeypatch.chdir("inner")
    assert_refused(loaded.save, "../v.bin")
    for _ in range(2):
        loaded.save("v.bin")


@pytest.mark.parametrize("name", ["v.fw2v", "v.fw2v.gz"])
def test_only_a_whole_native_file_may_be_saved_over_itself(name):
    loaded = load(name)
    assert_refused(loaded.save_word2vec_format, name)
    assert_refused(load(name, limit=2).save, name)
    assert_refused(Inputs.of(loaded).check_output, name)
    loaded.words = ["x", "y", "z"]
    for _ in range(2):
        loaded.save(name)
    assert load(name).words == ["x", "y", "z"]


def test_paths_and_open_files_are_inputs_but_words_are_not():
    with open("v.bin") as file:
        for source in ("v.bin", [Path("v.bin")], file):
            assert_refused(Inputs.of(None, source).check_output, "v.bin")
    assert Inputs.of(["v.bin"], "no such file", "\0", 7) == Inputs()


def test_every_kind_of_vectors_is_accepted():
    model = pytest.importorskip("gensim.models").Word2Vec([["a", "b", "a"]], min_count=1)
    assert as_vectors(SMALL) is SMALL
    assert as_vectors("v.bin").words == as_vectors(Path("v.fw2v")).words == SMALL.words
    for theirs in (model, model.wv):
        assert as_vectors(theirs)["b"].tolist() == model.wv["b"].tolist()
    with pytest.raises(TypeError, match="initial is of type ndarray"):
        as_vectors(np.eye(2), "initial")
