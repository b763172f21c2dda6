import gzip

import numpy as np
import pytest

models = pytest.importorskip("gensim.models")

from fastw2v.gensim import Word2Vec, reading  # noqa: E402
from fastw2v.gensim.word2vec import LineSentence, PathLineSentences, Text8Corpus  # noqa: E402

S = [["red", "fox", "runs"], ["blue", "fox", "sits"]] * 20
SMALL = {"min_count": 1, "sample": 0, "workers": 1, "vector_size": 8}
TEXT = "a b c d e f g\n\nh\u3000i a\r\nb c  d e\n" * 3 + "y z"


def vectors(*args, **kwargs):
    return Word2Vec(*args, **SMALL, **kwargs).wv.vectors


def counts(model):
    return [(word, model.wv.get_vecattr(word, "count")) for word in model.wv.index_to_key]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "语料[1].csv").write_bytes(TEXT.encode())
    return tmp_path / "语料[1].csv"


@pytest.fixture
def readings(monkeypatch):
    calls, encode = [], reading.encode
    monkeypatch.setattr(reading, "encode", lambda *args: calls.append(1) or encode(*args))
    return calls


@pytest.mark.parametrize(
    "make",
    [
        LineSentence,
        Text8Corpus,
        lambda path: Text8Corpus(path, 4),
        lambda path: LineSentence(path, 3),
        lambda path: LineSentence(path, limit=3),
        lambda path: LineSentence(path, limit=0),
        lambda path: LineSentence(path, 2, 99),
        lambda path: PathLineSentences(str(path.parent), 5, 4),
    ],
)
def test_files_split_as_gensims_readers_do(path, make):
    (path.parent / "more.gz").write_bytes(gzip.compress(b"p q\nr s\n" * 3))
    text = reading.Reader().read(make(path), 1)
    sentences = np.split(np.array(text.words)[text.ids], text.offsets[1:])[:-1]
    assert [sentence.tolist() for sentence in sentences] == list(make(path))


@pytest.mark.parametrize(
    "options",
    [{}, {"sorted_vocab": 0}, {"max_vocab_size": 6}, {"max_final_vocab": 5}, {"null_word": 1}],
)
def test_the_vocabulary_is_gensims(path, options):
    ours, theirs = (
        kind(corpus_file=str(path), **SMALL, **options) for kind in (Word2Vec, models.Word2Vec)
    )
    assert counts(ours) == counts(theirs)
    assert ours.corpus_count == theirs.corpus_count
    assert ours.corpus_total_words == theirs.corpus_total_words


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    path = tmp_path / "text"
    path.write_bytes(f"北京 上海{newline}北京 广州{newline}成都 西安".encode(encoding))
    model = Word2Vec(LineSentence(path, limit=2), **SMALL)
    assert dict(counts(model)) == {"北京": 2, "上海": 1, "广州": 1}


def test_every_kind_of_corpus_gives_the_same_vectors(tmp_path):
    lines = [" ".join(sentence) for sentence in S]
    (tmp_path / "s.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    expected = vectors(S)
    for source in ((s for s in S), map(list, S), iter(S), lines, np.array(S), map(tuple, S)):
        assert np.array_equal(vectors(source), expected)
    assert np.array_equal(vectors(corpus_file=tmp_path / "s.gz"), expected)


def test_tokens_need_not_be_strings():
    model = Word2Vec([[70, "70", (1, 2)], [80, 70]] * 9, **SMALL)
    assert dict(counts(model)) == {70: 18, "70": 9, (1, 2): 9, 80: 9}
    assert model.train([[70, 80, 90]], total_examples=1, epochs=1) == (2, 3)


def test_a_file_is_read_again_only_when_it_has_changed(path, readings):
    model = Word2Vec(**SMALL)
    model.build_vocab(corpus_file=path)
    assert model.train(LineSentence(path), total_examples=10, epochs=2) == (88, 88)
    assert len(readings) == 1
    path.write_bytes(TEXT.replace("y z", "q r").encode())
    assert model.train(corpus_file=path, total_words=44, epochs=2) == (84, 88)
    assert len(readings) == 2


def test_a_list_is_read_once_a_call(readings):
    sentences = list(S)
    model = Word2Vec(sentences, **SMALL)
    sentences.append(["red", "fox"])
    assert model.train(sentences, total_examples=41, epochs=2) == (244, 244)
    assert len(readings) == 2


@pytest.mark.parametrize("parent", [LineSentence, list])
def test_other_iterables_are_read_in_each_epoch(path, parent):
    class Growing(parent):
        passes = 0

        def __iter__(self):
            self.passes += 1
            return iter([["red", "fox"]] * self.passes)

    model, source = Word2Vec(S, **SMALL), Growing(str(path))
    assert model.train(source, total_examples=1, epochs=3) == (12, 12)


def test_an_iterator_serves_build_vocab_and_train():
    model, source = Word2Vec(**SMALL), iter(S)
    model.build_vocab(source)
    model.train(source, total_examples=40, epochs=5)
    assert np.array_equal(model.wv.vectors, vectors(S))


def test_a_long_sentence_is_trained_whole():
    sentences = [["a", "b"] * 10_000 + ["y", "z"] * 50]
    model = Word2Vec(**SMALL | {"workers": 2})
    model.build_vocab(sentences)
    before = model.wv["z"].copy()
    assert model.train(sentences, total_examples=1, epochs=1) == (20_100, 20_100)
    assert not np.array_equal(model.wv["z"], before)


def test_corpora_that_teach_nothing_are_refused():
    class Wrapper:
        source = iter(S)

        def __iter__(self):
            return self.source

    for source, error, message in [
        (Wrapper(), ValueError, "used up"),
        (Wrapper.source, ValueError, "used up"),
        (["the", "red", "fox"] * 20, ValueError, r"\[words\]"),
        ("corpus.txt", TypeError, "corpus_file="),
        (["我们今天去北京看长城。"] * 20, ValueError, "unsegmented"),
        ([["a", "b"], None], TypeError, "Item 1 "),
        ([], RuntimeError, "no words"),
    ]:
        with pytest.raises(error, match=message):
            vectors(source)
    with pytest.raises(RuntimeError, match=r"min_count=5 .* top count is 2"):
        Word2Vec([["a", "b", "a"]])
