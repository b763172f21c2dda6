"""What all the analysis functions take, and the files that they must leave alone."""

import os
from pathlib import Path

import pytest

import fastw2v

CALLS = {
    "cluster": lambda vectors, words: fastw2v.cluster(vectors, words, 2).labels,
    "plot": lambda vectors, words: len(fastw2v.plot(vectors, words, k=1).axes[0].texts),
    "projector": lambda vectors, words: (
        fastw2v.export_projector(vectors, "logs", words) or Path("logs/vectors.tsv").read_text()
    ),
    "evaluate": lambda vectors, _: fastw2v.evaluate(vectors, "pairs.txt").score,
}


@pytest.fixture(autouse=True)
def folder(planted, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    planted().save("v.bin")
    Path("pairs.txt").write_text("a0 a1 9\na0 b0 2\nb0 c0 1\n")
    Path("names.txt").write_text("a0\na1\nb0\n")


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_kind_of_vectors_gives_the_same(planted, call):
    pytest.importorskip("gensim")
    expected = call(planted(), "names.txt")
    for vectors in ("v.bin", Path("v.bin"), planted().to_gensim()):
        assert call(vectors, "names.txt") == expected


@pytest.mark.parametrize("call", [*CALLS.values(), fastw2v.plot_loss], ids=[*CALLS, "loss"])
def test_like_mistakes_raise_like_errors(planted, call):
    with pytest.raises(TypeError, match=r"ndarray.*Vectors\(words, matrix\)"):
        call(planted().vectors, None)
    with pytest.raises(FileNotFoundError):
        call("none.bin", None)


@pytest.mark.parametrize("name", ["cluster", "plot", "projector"])
@pytest.mark.parametrize(
    "words",
    [{"A": ["a0", "a1"], "B": ["b0", "b1"]}, {"a0": ["a1"], "b0": []}, [["a0", "a1"], ["b0"]]],
)
def test_separate_words_are_not_aliases(planted, name, words):
    with pytest.raises(ValueError, match="'a0', 'a1' are separate words"):
        CALLS[name](planted(), words)


@pytest.mark.parametrize("source", ["names.txt", "v.bin"])
@pytest.mark.parametrize(
    ("target", "write"),
    [
        ("out.csv", lambda v: fastw2v.cluster(v, "names.txt").save("out.csv")),
        ("out.png", lambda v: fastw2v.plot(v, "names.txt", "out.png")),
        ("out.html", lambda v: fastw2v.plot(v, fastw2v.cluster(v, "names.txt"), "out.html")),
        ("metadata.tsv", lambda v: fastw2v.export_projector(v, ".", "names.txt")),
        ("vectors.tsv", lambda v: fastw2v.export_projector(v, ".", Path("names.txt"))),
    ],
)
def test_no_input_is_overwritten(source, target, write):
    os.link(source, target)
    for vectors in ("v.bin", fastw2v.load("v.bin")):
        with pytest.raises(ValueError, match="also an input"):
            write(vectors)
    assert os.path.samefile(source, target)


def test_the_training_text_is_not_overwritten():
    Path("text.txt").write_text("red fox runs\nblue fox sits\n" * 20)
    os.link("text.txt", "loss.png")
    model = fastw2v.train("text.txt", epochs=1)
    with pytest.raises(ValueError, match="also an input"):
        fastw2v.cluster(model, k=2).save("text.txt")
    with pytest.raises(ValueError, match="also an input"):
        fastw2v.plot_loss(model, "loss.png")


def test_evaluation_spells_words_as_the_model_does():
    lines = ["The cats saw New York, and dogs saw the cat."] * 20
    model = fastw2v.train(lines, tokenizer="english", lemmatize=True, names={"New York": ["NYC"]})
    Path("pairs.txt").write_text("Cats\tdogs\t9\nNYC\tcat\t2\nNew York\tdog\t1\nelk\tcat\t3\n")
    assert fastw2v.evaluate(model, "pairs.txt").scored == 3
    Path("questions.txt").write_text("cat cats dog dogs\nthe cats and dogs\n")
    assert fastw2v.evaluate(model, "questions.txt").scored == 1
