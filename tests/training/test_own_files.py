"""No trainer's result or checkpoint replaces a file that it was made from."""

import numpy as np
import pytest
from click.testing import CliRunner

import fastw2v
from fastw2v.cli import main

TEXT = "red fox runs\nblue fox sits\n" * 20
SMALL = {"vector_size": 3, "threads": 1}


@pytest.fixture
def text(tmp_path):
    (tmp_path / "texts").mkdir()
    (path := tmp_path / "texts" / "c.txt").write_text(TEXT)
    return path


@pytest.mark.parametrize("train", [fastw2v.train, fastw2v.train_glove, fastw2v.train_lsa])
def test_the_text_and_its_lists_are_kept(train, text, tmp_path):
    (stop := tmp_path / "stop.txt").write_text("blue")
    corpus = fastw2v.Corpus(text, stopwords=stop)
    for model in (train(text.parent, stopwords=stop, **SMALL), train(corpus, **SMALL)):
        for path in (text, stop):
            with pytest.raises(ValueError, match="also an input"):
                model.save(path)
    assert (text.read_text(), stop.read_text()) == (TEXT, "blue")


def test_a_snapshot_and_a_further_trained_model_keep_the_text(text):
    with pytest.raises(ValueError, match="also an input"):
        fastw2v.train(text, on_epoch=lambda model, _: model.save(text))
    with pytest.raises(ValueError, match="also an input"):
        fastw2v.train(text).train(["red owl"]).save(text)


@pytest.mark.parametrize("name", ["pre.bin", "pre.fw2v"])
def test_starting_vectors_are_kept(text, tmp_path, name):
    fastw2v.train(text, **SMALL).save(path := tmp_path / name)
    before = path.read_bytes()
    for initial in (path, str(path), fastw2v.load(path)):
        with pytest.raises(ValueError, match="also an input"):
            fastw2v.train(text, initial=initial).save(path)
        with pytest.raises(ValueError, match="also an input"):
            fastw2v.train(text, initial=initial, checkpoint=path)
    assert path.read_bytes() == before


def test_a_loaded_model_may_replace_itself(text, tmp_path):
    fastw2v.train(text, **SMALL).save(path := tmp_path / "m.fw2v")
    for word in ("owl", "yak"):
        fastw2v.load(path).train([f"red {word}"]).save(path)
    assert {"owl", "yak"} < set(fastw2v.load(path))


@pytest.mark.parametrize("train", [fastw2v.train, fastw2v.train_glove])
@pytest.mark.parametrize("name", ["run.fw2v", "run.txt"])
def test_a_checkpoint_beside_the_text_is_no_part_of_it(train, text, name):
    options = SMALL | {"epochs": 2, "checkpoint": text.parent / name}
    first = train(text.parent, **options)
    again = train(text.parent, **options, on_epoch=lambda *_: pytest.fail("It began again."))
    np.testing.assert_array_equal(again.vectors, first.vectors)


def test_other_results_and_lists_beside_the_text_are_no_part_of_it(text):
    pytest.importorskip("plotly")
    folder = text.parent
    model = fastw2v.train(folder, subwords=True, bucket=10, **SMALL)
    model.save_fasttext(folder / "model.bin")
    fastw2v.plot(model, ["red", "blue", "fox"], folder / "map.html")
    (names := folder / "names.txt").write_text("Harry Potter\n")
    assert list(fastw2v.Corpus(folder, names=names)) == list(fastw2v.Corpus(text))


def test_tokens_are_not_written_among_the_texts(text):
    output = text.parent / "tokens.txt"
    result = CliRunner().invoke(main, ["tokenize", str(text.parent), "-o", str(output)])
    assert "would become part of the text" in result.stderr
    assert not output.exists()


def test_the_file_of_gensims_reader_is_kept(text):
    readers = pytest.importorskip("gensim.models.word2vec")
    for reader in (readers.LineSentence, readers.Text8Corpus):
        with pytest.raises(ValueError, match="also an input"):
            fastw2v.train(reader(str(text)), **SMALL).save(text)


def test_a_corpus_cannot_be_relabelled_in_place(text):
    corpus = fastw2v.Corpus(text)
    with pytest.raises(TypeError, match="in place"):
        corpus.words.reverse()
    with pytest.raises(ValueError, match="read-only"):
        corpus.counts.sort()
