from pathlib import Path

import numpy as np
import pytest

from fastw2v import Corpus, train
from fastw2v.corpus import spool
from fastw2v.io import container

VERSION_1 = Path(__file__).parent / "data" / "corpus-v1.fw2v"
SENTENCES = [["red_fox", "runs"], [], ["北京", "a b\n", "runs"]]


@pytest.mark.parametrize("spill_bytes", [4, 1 << 20])
def test_round_trip(tmp_path, monkeypatch, spill_bytes):
    monkeypatch.setattr(spool, "SPILL_BYTES", spill_bytes)
    corpus, path = Corpus(SENTENCES, stopwords=["the"]), tmp_path / "语料.dat"
    corpus.save(path)
    Corpus.load(path).save(path)
    for loaded in (Corpus.load(path), Corpus(str(path))):
        assert list(loaded) == SENTENCES
        assert loaded.pipeline == corpus.pipeline
        assert loaded.first_seen().tolist() == corpus.first_seen().tolist()
    with pytest.raises(ValueError, match="already cut into words"):
        Corpus(path, tokenizer="english")
    with pytest.raises(ValueError, match="already cut into words"):
        train(path, tokenizer="english")


def test_version_1_still_loads():
    corpus = Corpus.load(VERSION_1)
    assert list(corpus) == SENTENCES
    assert corpus.pipeline.tokenize("The Vixen") == ["red_fox"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ids", [1, 0, 2, 4, 0]),
        ("ids", [1, 0, 2, -1, 0]),
        ("ids", [0, 1, 2, 3, 0]),
        ("ids", [[1, 0, 2, 3, 0]]),
        ("offsets", []),
        ("offsets", [0, 3, 2, 5]),
        ("offsets", [0, 2, 2, 6]),
        ("counts", [1, 1, 1, 2]),
        ("counts", [2]),
        ("first_seen", [0, 0, 1, 2]),
        ("words", list(b"a\xffa\xffb\xffc\xff")),
    ],
)
def test_an_inconsistent_file_is_refused(tmp_path, name, values):
    kind, tensors, meta = container.read(VERSION_1)
    tensors[name] = np.array(values, tensors[name].dtype)
    container.write(tmp_path / "a.fw2v", kind, tensors, meta)
    with pytest.raises(ValueError, match=r"a\.fw2v is damaged"):
        Corpus.load(tmp_path / "a.fw2v")
