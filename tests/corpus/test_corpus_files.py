import bz2
import gzip
import io
import lzma
import pickle
import sys
from pathlib import Path

import pytest
from xopen import xopen

import fastw2v
from fastw2v import Corpus
from fastw2v.corpus.dividing import shares
from fastw2v.io import compression, decoding
from fastw2v.text.pipeline import Pipeline

TEXT = "北京 上海\n北京 广州\n"
SENTENCES = [["北京", "上海"], ["北京", "广州"]]


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n\n"])
def test_encodings_and_line_ends(encoding, line_end):
    content = TEXT.replace("\n", line_end).encode(encoding)
    assert list(Corpus(write("a.txt", content))) == SENTENCES
    assert " ".join(decoding.read_lines("a.txt")).split() == TEXT.split()


def test_western_text_with_a_long_ascii_start():
    content = ("plain words\n" * 30_000 + "le café est fermé à côté\n").encode("cp1252")
    assert "fermé" in Corpus(write("a.txt", content)).words


def test_an_earlier_encoding_does_not_garble_later_utf8():
    first = Corpus(write("a.txt", "café noir".encode("cp1252")), encoding="cp1252")
    assert Corpus.read(write("b.txt", "café noir"), first.pipeline).words == first.words


def test_damaged_utf8_is_not_taken_for_another_encoding():
    write("a.txt", "the café is closed\n".encode() * 3 + b"the caf\xe9 is open\n")
    with pytest.raises(ValueError, match="line 4, has bytes that are not valid utf-8"):
        Corpus("a.txt")


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_content_decides_the_compression(compress):
    packed = compress(TEXT.encode("gbk"))
    assert list(Corpus(write("corpus.dat", packed))) == SENTENCES
    with pytest.raises(ValueError, match=r"cut\.dat is cut short"):
        Corpus(write("cut.dat", packed[:-9]))


def test_zstandard_and_a_misleading_name():
    with xopen("a.zst", "wb", threads=0) as file:
        file.write(TEXT.encode())
    assert list(Corpus("a.zst")) == list(Corpus(write("plain.gz", TEXT))) == SENTENCES


def test_expansion_is_limited(monkeypatch):
    monkeypatch.setattr(compression, "FREE_EXPANSION_BYTES", 1 << 20)
    with pytest.raises(ValueError, match="expands to over 1,000 times"):
        Corpus(write("a.bz2", bz2.compress(b" " * 3_000_000)))


def test_streams(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT.encode()))))
    for source in ("-", io.BytesIO(TEXT.encode("gbk")), io.StringIO(TEXT)):
        assert list(Corpus(source)) == SENTENCES


def test_folders_globs_and_lists():
    write("语料/données.txt", "a b")
    write("语料/sub/z [1].txt", "c d".encode("utf-16"))
    for hidden in (".DS_Store", ".git/config", "Thumbs.db", "~$draft.docx"):
        write(f"语料/{hidden}", b"\0\1")
    files = ["语料/données.txt", "语料/sub/z [1].txt"]
    for source in ("语料", Path("语料"), "语料/**", "语料/**/*.txt", map(Path, files)):
        assert list(Corpus(source)) == [["a", "b"], ["c", "d"]]


@pytest.mark.parametrize(
    "content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), b"%PDF-1.4 a"]
)
def test_a_file_that_is_not_text_is_named(content):
    write("books/a.txt", "a b")
    write("books/cover.dat", content)
    with pytest.raises(ValueError, match=r"cover\.dat.* not text"):
        Corpus("books")


def test_missing_paths():
    write("a.txt", "a b")
    with pytest.raises(FileNotFoundError, match=r"b\.txt"):
        Corpus([Path("a.txt"), Path("b.txt")])
    with pytest.raises(FileNotFoundError, match=r"\[text\]"):
        Corpus("the red fox runs? " * 500)


def test_a_string_in_a_list_never_opens_a_file():
    write("reports/a.txt", "secret")
    write("b.txt", "hidden")
    for texts in (["reports"], ("b.txt", "reports")):
        with pytest.raises(ValueError, match=r"map\(Path, "):
            Corpus(texts)
        assert Corpus(iter([*texts, "a b"]), tokenizer="whitespace").words == [*texts, "a", "b"]
    for texts in (["b.txt", "a b"], ["*.txt", "c d.txt"], ["-", "a b"]):
        assert list(Corpus(texts, tokenizer="whitespace")) == [text.split() for text in texts]
    mixed = Corpus(["reports", Path("b.txt"), "b.txt too"], tokenizer="whitespace")
    assert list(mixed) == [["reports"], ["hidden"], ["b.txt", "too"]]


@pytest.mark.parametrize("size", [2, 20])
@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.bin", "v.txt.gz", "v.bin.gz", "v.fw2v"])
def test_a_folders_own_results_are_not_text(name, size):
    write("d/walks.txt", "17 4\n4 17 9 2.5\n" * 9)
    words = Corpus("d").words
    for _ in range(2):
        fastw2v.train("d", vector_size=size, epochs=1, checkpoint="d/run.fw2v").save(f"d/{name}")
    assert Corpus("d").words == Corpus("d/*").words == words


@pytest.mark.parametrize("name", ["map.png", "map.svg"])
def test_a_folders_plots_are_not_text(name):
    pytest.importorskip("matplotlib")
    write("d/a.txt", "red fox\nblue owl\n" * 9)
    fastw2v.plot(fastw2v.train("d", epochs=1), path=f"d/{name}")
    assert Corpus("d").words == ["red", "fox", "blue", "owl"]


def test_a_table_among_texts_is_named_with_a_way_around_it():
    write("d/a.txt", "red fox\n")
    write("d/info.csv", "name,year\na,1900\n")
    with pytest.raises(ValueError, match=r"info\.csv is a table.*\*\*/\*\.txt"):
        Corpus("d")
    assert Corpus("d/**/*.txt").words == ["red", "fox"]


@pytest.mark.parametrize("n", [1, 3, 7])
def test_shares_cover_the_text_once(n):
    lines = [f"北京 line {number} ends" for number in range(900)]
    write("texts/a.txt", "\r\n".join(lines).encode("gbk"))
    write("texts/b.gz", gzip.compress(b"packed text"))
    write("endless.txt", " ".join(lines) + "\n")

    def read_all(source):
        parts = pickle.loads(pickle.dumps(shares(source, n)))
        assert len(parts) == n
        return [Corpus.read(part, Pipeline(), check=False) for part in parts]

    assert sorted(s for part in read_all("texts") for s in part) == sorted(Corpus("texts"))
    assert [s for part in read_all(iter(lines)) for s in part] == list(Corpus(lines))
    parts = read_all("endless.txt")
    assert sorted(w for part in parts for s in part for w in s) == sorted(" ".join(lines).split())
    assert max(len(part.ids) for part in parts) < 1.1 * 3600 / n
