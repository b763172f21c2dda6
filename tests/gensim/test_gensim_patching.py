import copy
import pickle
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest

gensim = pytest.importorskip("gensim")

import fastw2v  # noqa: E402
import fastw2v.gensim  # noqa: E402

TEXT = [["red", "fox", "runs"], ["blue", "fox", "sits"]] * 20
SMALL = {"Word2Vec": {"vector_size": 4}, "FastText": {"vector_size": 4, "bucket": 100}}
PLAIN = {name: getattr(gensim.models, name) for name in SMALL}
IMPORTS = ["from gensim.models import {}", "from gensim.models.{1} import {0}"]


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    made = []

    def make(code):
        made.append(f"client_{len(made)}")
        (tmp_path / f"{made[-1]}.py").write_text(code)
        sys.path_importer_cache.pop(str(tmp_path), None)
        return import_module(made[-1])

    yield make
    for name in made:
        del sys.modules[name]


@pytest.mark.parametrize("line", [*IMPORTS, "from gensim.models.{1} import *"])
@pytest.mark.parametrize("name", SMALL)
def test_each_import_gets_ours_until_the_block_ends(name, line, client):
    ours, code = getattr(fastw2v.gensim, name), line.format(name, name.lower())
    modules = [gensim.models, getattr(gensim.models, name.lower()), client(code)]
    with fastw2v.gensim.patch():
        modules.append(client(code))
        with fastw2v.gensim.patch():
            pass
        assert {getattr(module, name) for module in modules} == {ours}
    assert {getattr(module, name) for module in modules} == {PLAIN[name]}
    assert getattr(fastw2v.gensim, name) is ours


def test_models_are_saved_and_loaded_under_it(tmp_path):
    with fastw2v.gensim.patch():
        for name, settings in SMALL.items():
            kind = getattr(gensim.models, name)
            for number, model in enumerate([kind(TEXT, **settings), PLAIN[name](TEXT, **settings)]):
                model.save(path := str(tmp_path / f"{name}-{number}"))
                for twin in (kind.load(path), pickle.loads(pickle.dumps(model))):
                    assert type(twin) is kind
                    np.testing.assert_array_equal(twin.wv["fox"], model.wv["fox"])
                assert kind.load(path).train(TEXT, total_examples=40, epochs=1)[1] == 120
                assert type(copy.copy(model)) is type(model)
    code = (
        "import sys, pathlib, gensim.models as m; sys.modules['fastw2v'] = None\n"
        "for path in pathlib.Path(sys.argv[1]).iterdir():\n"
        "    print(getattr(m, path.name[:-2]).load(str(path)).wv.index_to_key[0])"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True)
    assert printed.split() == ["fox"] * 2 * len(SMALL)


def test_modules_that_only_pass_a_class_on_give_ours(client):
    with fastw2v.gensim.patch():
        module = client("from gensim.models.doc2vec import Word2Vec")
        assert module.Word2Vec is fastw2v.gensim.Word2Vec
    assert module.Word2Vec is gensim.models.doc2vec.Word2Vec is PLAIN["Word2Vec"]


def test_a_facebook_file_loads_as_ours(tmp_path):
    path, module = str(tmp_path / "a.bin"), gensim.models.fasttext
    with fastw2v.gensim.patch():
        module.save_facebook_model(module.FastText(TEXT, **SMALL["FastText"]), path)
        assert type(module.load_facebook_model(path)) is fastw2v.gensim.FastText
    assert type(module.load_facebook_model(path)) is PLAIN["FastText"]


@pytest.mark.parametrize("name", PLAIN)
def test_training_saving_and_loading_survive_a_plain_assignment(name, tmp_path, monkeypatch):
    ours, module = getattr(fastw2v.gensim, name), getattr(gensim.models, name.lower())
    monkeypatch.setattr(module, name, ours)
    model = ours(TEXT, **SMALL[name])
    model.train(TEXT, total_examples=len(TEXT), epochs=1)
    model.save(tmp_path / "a")
    np.testing.assert_array_equal(ours.load(tmp_path / "a").wv["fox"], model.wv["fox"])
    assert getattr(module, name) is ours


def test_other_models_are_left_alone(tmp_path):
    documents = [gensim.models.doc2vec.TaggedDocument(words, [0]) for words in TEXT]
    with fastw2v.gensim.patch():
        assert type(fastw2v.train(TEXT).to_gensim()) is PLAIN["Word2Vec"]
        gensim.models.Doc2Vec(documents, vector_size=4, epochs=1).save(str(tmp_path / "d"))
        assert len(gensim.models.Doc2Vec.load(str(tmp_path / "d")).dv) == 1


@pytest.mark.parametrize(
    ("name", "real"),
    [
        ("callbacks", "gensim.models.callbacks"),
        ("keyedvectors", "gensim.models.keyedvectors"),
        ("models.phrases", "gensim.models.phrases"),
        ("utils", "gensim.utils"),
        ("test.utils", "gensim.test.utils"),
        ("models", "fastw2v.gensim"),
        ("models.word2vec", "fastw2v.gensim.word2vec"),
    ],
)
def test_submodules_are_gensims_own(name, real):
    module = import_module(f"fastw2v.gensim.{name}")
    assert module is import_module(real)
    assert module.__spec__.name == real


def test_submodules_are_attributes_too():
    assert fastw2v.gensim.matutils is gensim.matutils


def test_an_unknown_submodule_is_not_found():
    with pytest.raises(ModuleNotFoundError, match=r"fastw2v\.gensim\.nothing"):
        import_module("fastw2v.gensim.nothing")
