"""Options as type checkers, notebooks and older files meet them."""

import inspect
import os
import re
from pathlib import Path

import pytest

import fastw2v
from fastw2v._util.options import FLAG, Option
from fastw2v.vectors.count_settings import GLOVE_SETTINGS, LSA_SETTINGS
from fastw2v.vectors.settings import SETTINGS

TEXT = ["red fox runs", "blue fox sits"] * 20
SAMPLE = """
from pathlib import Path
import fastw2v
from fastw2v.sklearn import Word2VecVectorizer

def report(model: fastw2v.Model, record: fastw2v.Epoch) -> None: ...

model: fastw2v.Model = fastw2v.train("c.txt", window=3, sg=0, sample=0, on_epoch=report)
fastw2v.train(corpus_file="c.txt", initial=model, names={"a": ["b"]}, checkpoint=Path("run"))
model.train(["a b"], epochs=None, tokenizer=str.split)
glove: fastw2v.GloveVectors = fastw2v.train_glove("c.txt", x_max=10, checkpoint="run")
lsa: fastw2v.LsaVectors = fastw2v.train_lsa("c.txt", weighting="log", stopwords="english")
Word2VecVectorizer(weighting="tfidf", window=3, tokenizer="english")
fastw2v.load("m.fw2v").train("c.txt", epochs=1)
word: str = model.most_similar("king")[0][0]
score: str = model.most_similar("king")[0][1]  # wrong
fastw2v.train("c.txt", windw=3)  # wrong
fastw2v.train("c.txt", epochs="ten")  # wrong
fastw2v.train("c.txt", initial=3)  # wrong
model.train("c.txt", windw=3)  # wrong
model.train("c.txt", initial=model)  # wrong
fastw2v.train_glove("c.txt", negative=5)  # wrong
fastw2v.train_lsa("c.txt", weighting="pmi")  # wrong
fastw2v.cooccurrence("c.txt", window="5")  # wrong
fastw2v.Corpus("c.txt", tokeniser="english")  # wrong
Word2VecVectorizer(epochs="ten")  # wrong
"""


def test_mypy_rejects_just_the_wrong_calls(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.chdir(tmp_path)
    home = Path(fastw2v.__file__).parents[1]
    flags = ["--follow-imports=silent", "--ignore-missing-imports", f"--cache-dir={os.devnull}"]
    if home.name != "site-packages":
        monkeypatch.setenv("MYPYPATH", str(home))
        flags.append("--no-site-packages")  # Reading the libraries would take most of the time.
    report = api.run([*flags, "-c", SAMPLE])[0]
    wrong = {n for n, line in enumerate(SAMPLE.split("\n"), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"<string>:(\d+): error", report))) == wrong, report


def test_the_signature_lists_the_options():
    assert {*SETTINGS, "tokenizer", "checkpoint"} < set(inspect.signature(fastw2v.train).parameters)


@pytest.mark.parametrize(
    ("train", "table"),
    [
        (fastw2v.train, SETTINGS),
        (fastw2v.train_glove, GLOVE_SETTINGS),
        (fastw2v.train_lsa, LSA_SETTINGS),
    ],
)
def test_a_model_opens_without_a_later_setting(train, table, tmp_path, monkeypatch):
    model = train(TEXT)
    model.save(tmp_path / "old.fw2v")
    monkeypatch.setitem(table, "automatic", Option(None, FLAG, "", before=False))
    monkeypatch.setitem(table, "now_on", Option(True, FLAG, "", before=False))
    monkeypatch.setitem(table, "still_on", Option(True, FLAG, ""))
    later = {"automatic": False, "now_on": False, "still_on": True}
    assert fastw2v.load(tmp_path / "old.fw2v").settings == {**model.settings, **later}


def test_a_checkpoint_resumes_without_a_later_setting(tmp_path):
    model = fastw2v.train(TEXT, checkpoint=(path := tmp_path / "run.fw2v"))
    older = fastw2v.load(path)
    older.settings = fastw2v.Settings({k: v for k, v in model.settings.items() if k != "softmax"})
    older.save(path)
    assert fastw2v.train(TEXT, checkpoint=path).history == model.history
    with pytest.raises(ValueError, match="softmax=False, not True"):
        fastw2v.train(TEXT, checkpoint=path, softmax=True)


def test_gensims_vectors_serve_as_a_start():
    pytest.importorskip("gensim")
    first = fastw2v.train(TEXT, vector_size=4)
    for initial in (first.to_gensim(), first.to_gensim().wv):
        assert (fastw2v.train(["owl fox"], initial=initial)["red"] == first["red"]).all()
    with pytest.raises(TypeError, match="initial is of type int"):
        fastw2v.train(TEXT, initial=3)


def test_a_model_shows_its_tokenizer_and_takes_words_as_typed():
    model = fastw2v.train(["The Fox runs."] * 9, tokenizer="english", names={"fox": ["vixen"]})
    assert repr(model) == "<Model: 3 words, 100 dimensions, tokenizer='english'>"
    assert model.similarity("Vixen", "FOX") == pytest.approx(1)
