import bz2
import gzip
import io
import lzma
import os
import pickle
import re
import subprocess
import sys
import tarfile
import threading
import zipfile

import numpy as np
import pytest

import fastw2v
from fastw2v.formats.word2vec import rows, text_rows
from fastw2v.io import compression, streams

PETS = {"cat": [0.5, 0.25], "dog": [1.5, 2.25]}
TEXT = b"2 2\ncat 0.5 0.25\ndog 1.5 2.25\n"


def as_binary(table, end=b"\n", promised=None):
    body = b"".join(
        (word if isinstance(word, bytes) else word.encode())
        + b" "
        + np.array(vector, "<f4").tobytes()
        + end
        for word, vector in table.items()
    )
    return b"%d %d\n" % (promised or len(table), len(next(iter(table.values())))) + body


def as_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def as_tar(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


@pytest.fixture
def load(tmp_path):
    def load(data, name="v", **options):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        loaded = fastw2v.load(tmp_path / name, **options)
        return dict(zip(loaded.words, loaded.vectors.tolist(), strict=True))

    return load


@pytest.mark.parametrize("name", ["v.bin", "v.txt", "v.gz"])
@pytest.mark.parametrize("data", [TEXT, TEXT[4:], as_binary(PETS), as_binary(PETS, b"")])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_content_decides_the_format(load, name, data, pack):
    assert load(pack(data), name) == PETS
    assert load(pack(data), name, limit=1) == {"cat": PETS["cat"]}


@pytest.mark.parametrize("data", [TEXT, TEXT[4:]], ids=["header", "headerless"])
@pytest.mark.parametrize(
    "change",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b" \r\n"),
        lambda data: data.replace(b"\n", b"  \t\n \n\n"),
        lambda data: data.replace(b" ", b"\t"),
        lambda data: data.replace(b" ", b"  "),
        lambda data: data.replace(b"0.5", b".5").replace(b"1.5", b"+15E-1"),
        lambda data: b"\n\n" + data.rstrip(),
    ],
)
def test_text_as_people_save_it(load, data, change):
    assert load(change(data)) == PETS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "3 2\n\xa0 1 2\na\u3000b 3 4\nx\u2028y 5 6\n",
            {"\xa0": [1, 2], "a\u3000b": [3, 4], "x\u2028y": [5, 6]},
        ),
        ("2 2\na 1 2\nb 3 4\n<unk> 2 3\n", {"a": [1, 2], "b": [3, 4], "<unk>": [2, 3]}),
        ("the 1 2\n. . . 3 4\n", {"the": [1, 2], ". . .": [3, 4]}),
        ("2 2\n. . . 3 4\n, 1 2\n", {". . .": [3, 4], ",": [1, 2]}),
        ("7 1 2\nnan 3 4\n", {"7": [1, 2], "nan": [3, 4]}),
        ("3 2\n 1 2\n  3 4\na\tb 5 6\n", {"": [1, 2], " ": [3, 4], "a\tb": [5, 6]}),
        ("2 1\na 1.25\nb 2.75\n", {"a": [1.25], "b": [2.75]}),
        ("0 3\n", {}),
        ("17 0.5 1.5\n4 2.5 0.25\n", {"17": [0.5, 1.5], "4": [2.5, 0.25]}),
        ("2 1\n0.5 1\n2.5 3\n", {"0.5": [1], "2.5": [3]}),
        ("0.5 1\nthe 3\n", {"0.5": [1], "the": [3]}),
        ("the\t1 2\nENTITY/Route 9\t3 4\n", {"the": [1, 2], "ENTITY/Route 9": [3, 4]}),
        ("Route 9\t1 2\nWeb 2.0\t.5 4\n", {"Route 9": [1, 2], "Web 2.0": [0.5, 4]}),
        ("Route 9\t1\t2\na b\t3\t4\n", {"Route 9": [1, 2], "a b": [3, 4]}),
        ("cat 0.5\t2\ndog 1.5\t4\n", {"cat": [0.5, 2], "dog": [1.5, 4]}),
        ("at 10:30 1 2\n", {"at 10:30": [1, 2]}),
    ],
)
def test_unusual_text(load, text, expected):
    assert load(text) == expected


@pytest.mark.parametrize("raw", [b"5\n\x80?" * 2, b"333?333?", b"\n\n\n?  \n?", b"1 2?\0\0\0\0"])
@pytest.mark.parametrize("end", [b"", b"\n"])
def test_floats_that_resemble_text(load, raw, end):
    table = dict.fromkeys("abc", np.frombuffer(raw, "<f4").tolist())
    assert load(as_binary(table, end)) == table


def test_words_cut_inside_a_character_keep_their_rows(load):
    table = {"中": [1], "中文".encode()[:5]: [2], "中北".encode()[:5]: [3], "ok": [4]}
    with pytest.warns(UserWarning, match="unreadable bytes in 2") as caught:
        loaded = load(as_binary(table))
    assert (loaded["中"], loaded["中\ufffd"], loaded["ok"], len(loaded)) == ([1], [2], [4], 4)
    assert caught[0].filename == __file__


def test_other_encodings(load):
    table = {word: [1, 2] for word in ["北京", "上海", "我们", "中国", "the"]}
    text = "".join(f"{word} 1 2\n" for word in table)
    assert load(text.encode("gbk")) == table
    assert load(as_binary({word.encode("gbk"): [1, 2] for word in table})) == table
    assert load(text.encode("big5", "replace"), encoding="big5", limit=1) == {"北京": [1, 2]}
    assert load(TEXT.decode().encode("utf-16-le"), encoding="utf-16-le") == PETS


def test_a_repeated_word_keeps_its_first_row(load, monkeypatch):
    with pytest.warns(UserWarning, match="repeats.*'a'"):
        assert load("3 1\na 1\na 2\nb 3\n") == {"a": [1], "b": [3]}
    monkeypatch.setattr(rows, "MAX_REPEATS", 5)
    with pytest.raises(ValueError, match="repeat"):
        load("a 1\n" * 10)


def test_notes_after_the_promised_rows(load):
    with pytest.warns(UserWarning, match="line 4"):
        assert load(TEXT + b"made on Monday\n") == PETS


FIVE = as_binary({word: [0.1, 0.2] for word in ["one", "two", "three", "four", "five"]})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("3 2\na 1 2\nb 3 4\n", "3 rows promised and 2 found.*again.*limit=2"),
        (as_binary(PETS, promised=3), "3 rows promised and 2 found"),
        ("2 3\ncat 1 2 3\ndog 0.4", "line 3.*cut short.*again"),
        ("2 3\ncat 0.", "cut short"),
        (as_binary(PETS)[:-3], "cut short in row 2, at byte 27.*again"),
        (gzip.compress(TEXT)[:-12], "cut short.*again"),
        (as_zip({"v": TEXT})[:-30], "cut short.*again"),
        (as_tar({"v": TEXT})[:-12], "cut short.*again"),
        (b"", "empty.*again"),
        ("2 2\na nan 1\nb 1 1\n", "line 2.*'a'.*NaN"),
        ("a 1 1\n\nb 1e39 1\n", "line 3.*'b'.*infinity"),
        (as_binary({"a": [1, 2], "b": [np.inf, 1]}), "row 2.*'b'"),
        ("2 2\na 1 2\nb 3 4 5\n", "line 3.*3 numbers, not 2"),
        ("2 2\na 1 2 b 3 4\n", "line 2"),
        ("2 3\ncat 0.125 0.25\ndog 0.125 0.25\n", "line 2.*2 numbers, not 3"),
        ("1 2\ncat 0.12345\n", "line 2.*1 numbers, not 2"),
        ("2 2\na 1 2\nb 3 x\n", "line 3.*'x' is not a number"),
        ("2 2\na 1 2\nb 3 true\n", "line 3.*'true' is not a number"),
        ("2 2\na 1 2\nb 3,4\n", "line 3.*'3,4' is not a number"),
        ("2 2\na 0,5 0,25\nb 1,5 2,25\n", "line 2.*'0,5' is not a number"),
        ("a\t1\t2\nb\tabout\t3\t4\n", "line 2.*'about' is not a number"),
        (FIVE[:22] + FIVE[23:], "damaged near row 3"),
        (FIVE.replace(b"5 2", b"5 1"), "damaged near row"),
        ("400000000 300\na 1\n", "line 2|cut short"),
        (gzip.compress(as_binary(PETS, promised=400_000_000)), "400,000,000 rows promised"),
        ("99999999999 300\n", "limits"),
        ("1 99999999\n", "limits"),
        ("-1 5\n", "limits"),
        ("x" * 70_000 + " 1 2\n", "65,535 bytes"),
        ("My vectors\n2 2\na 1 2\n", "title"),
        (pickle.dumps({"a": 1}), "pickle.*Vectors"),
        ("0.25\t-0.5\t0.75\n-0.125\t0.5\t1.5\n", "no words"),
        ("0 1e-3 2\n1.5e+00 1 2\n", "no words"),
        ("2 2\na 1 2\nb\t3 4 5\n", "line 3.*3 numbers, not 2"),
        (TEXT.decode().encode("utf-16-le"), "encoding="),
        ("<!DOCTYPE html>", "web page"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_damage_is_an_error_that_names_the_file(load, data, message):
    with pytest.raises(ValueError, match=message) as caught:
        load(data, "bad.vec")
    assert "bad.vec" in str(caught.value)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (TEXT, {"binary": True}, "binary=True.*text"),
        (as_binary(PETS), {"binary": False}, "binary=False.*binary"),
        (TEXT, {"mmap": True}, "fw2v"),
        (TEXT, {"member": "x"}, "not a zip"),
        (TEXT, {"limit": -1}, "limit"),
        (TEXT, {"encoding": "nope"}, "encoding"),
    ],
)
def test_options_that_do_not_fit(load, data, options, message):
    with pytest.raises(ValueError, match=message):
        load(data, **options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2 6\n山 0:0.5 4:1.25\n水 1:0.75\n", "sparse"),
        ("2 350000\na 7:0.5\nb 1:0.75\n", "sparse"),
        ("a 0:0.5 4:1.25\n", "sparse"),
        ("2 2\na [0.5, 1]\nb [1, 2.5]\n", "line 2.*not a number"),
        ("2 2\na,0.5,1.5\nb,1.5,2.5\n", "line 2.*0 numbers"),
        ("2 2\n山 很高很高的山\n水 很深很深的水\n", "line 2.*not a number"),
        ("1 2\n山 很高很高的山\n", "line 2.*not a number"),
        ("1 1\na high\n", "line 2.*not a number"),
        ("90000 300\n" + "word one;two;three\n" * 300_000, "line 2.*not a number"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_text_in_another_layout_is_not_called_damaged(load, text, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        load(text)
    assert not re.search("(?i)damaged|fetch|cut short", str(caught.value).rpartition("/v")[2])


@pytest.mark.parametrize("header", ["", "20 10\n"])
@pytest.mark.parametrize(
    ("spell", "last", "kept"),
    [
        (str, "4.5e-7", "4.5"),
        (str, "4.5123453e-7", "4.5123453"),
        (str, "-0.12345678", "-0.1"),
        (str, "-0.12345678", "-0"),
        ("{:.6f}".format, "0.123456", "0.12345"),
        ("{:.8e}".format, "1.23456789e-02", "1.23456789e-0"),
    ],
)
def test_a_file_cut_inside_its_last_number(load, header, spell, last, kept):
    matrix = np.random.default_rng(0).standard_normal((20, 10), np.float32) / 5
    lines = [" ".join([f"w{n}", *map(spell, row)]) for n, row in enumerate(matrix)]
    start = header + "\n".join(lines).rpartition(" ")[0] + " "
    assert load(start + last)["w19"][-1] == np.float32(last)
    assert load(start + kept + "\n")["w19"][-1] == np.float32(kept)
    with pytest.raises(ValueError, match="cut short inside its last number"):
        load(start + kept)


@pytest.mark.parametrize("is_model", [True, False])
def test_the_advice_for_gensims_pickles_works(tmp_path, monkeypatch, is_model):
    models = pytest.importorskip("gensim.models")
    monkeypatch.chdir(tmp_path)
    model = models.Word2Vec([["a", "b", "a"]], min_count=1, vector_size=2, workers=1)
    (model if is_model else model.wv).save("saved")
    with pytest.raises(ValueError, match="pickle") as caught:
        fastw2v.load("saved")
    eval(str(caught.value).partition("gensim.models.")[2][:-1], {**vars(models), "path": "saved"})
    assert fastw2v.load("vectors.bin").words == ["a", "b"]


def test_limit_stops_before_damage(load):
    assert load("9 2\na 1 2\nb 3 4\nc 5", limit=2) == {"a": [1, 2], "b": [3, 4]}
    assert load(as_binary(PETS)[:-3], limit=1) == {"cat": PETS["cat"]}
    assert load(TEXT, limit=99) == PETS


@pytest.mark.parametrize("pack", [as_zip, as_tar])
def test_archives(load, pack, monkeypatch):
    notes = {"README": b"Version 2\nRead me.\n", "__MACOSX/._v": b"\0\5\x16\7", "empty": b""}
    assert load(pack({**notes, "d/v.txt": TEXT})) == PETS
    assert load(pack({"v.bin.gz": gzip.compress(as_binary(PETS))})) == PETS
    several = pack({"d/a.txt": b"x 1 2\n", "d/b.txt": TEXT})
    assert load(several, member="b.txt") == load(several, member="d/b.txt") == PETS
    for options in ({}, {"member": "c.txt"}):
        with pytest.raises(ValueError, match=r"'d/a.txt', 'd/b.txt'") as caught:
            load(several, **options)
        assert "member=" in str(caught.value)
    with pytest.raises(ValueError, match="no vector file"):
        load(pack(notes))
    with pytest.raises(ValueError, match=r"^v in .*line 2.*NaN"):
        load(pack({"v": b"1 2\na nan 1\n"}))
    monkeypatch.setattr(streams, "MAX_MEMBERS", 1)
    with pytest.raises(ValueError, match="members"):
        load(several)


@pytest.mark.parametrize(
    "pack", [bz2.compress, lambda data: as_zip({"v": gzip.compress(data)})], ids=["bz2", "nested"]
)
def test_expansion_is_limited(load, pack, monkeypatch):
    monkeypatch.setattr(compression, "FREE_EXPANSION_BYTES", 1 << 20)
    with pytest.raises(ValueError, match="expands"):
        load(pack(TEXT + b"\n" * (3 << 20)))


@pytest.mark.parametrize("start", [b"", TEXT, as_binary(PETS)])
def test_an_endless_line_is_refused(load, start):
    with pytest.raises(ValueError, match="over the limit"):
        load(start.replace(b"2 2\n", b"3 2\n") + b"x" * 2 * text_rows.MAX_LINE_BYTES)


def test_a_header_too_large_for_its_file_is_refused_unread(load):
    with pytest.raises(ValueError, match=r"400,000,000 rows promised.*at most"):
        load(as_binary({"a": [0] * 300}, promised=400_000_000) + bytes(5 << 20))


@pytest.mark.parametrize("end", [b"", b"\n", None], ids=["bare", "newlines", "text"])
def test_rows_cross_block_boundaries(load, monkeypatch, end):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 997)
    table = {f"词{n}": [n, n / 4, -n] for n in range(12_000)}
    text = "".join(f"{word} {a} {b} {c}\r\n" for word, (a, b, c) in table.items())
    assert load(text if end is None else as_binary(table, end)) == table


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_loading_holds_the_matrix_once(tmp_path):
    matrix = np.ones((20_000, 1000), np.float32)
    fastw2v.Vectors(map(str, range(20_000)), matrix).save(tmp_path / "v.bin")
    script = (
        "import sys, fastw2v\n"
        "for limit in (1, None):\n"
        "    fastw2v.load(sys.argv[1], limit=limit)\n"
        "    print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peaks = subprocess.check_output([sys.executable, "-c", script, tmp_path / "v.bin"]).split()
    assert 0.8 < 1024 * (int(peaks[1]) - int(peaks[0])) / matrix.nbytes < 1.3


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=[gzip.compress(TEXT)])
    writer.start()
    assert fastw2v.load(pipe).words == ["cat", "dog"]
    writer.join()


@pytest.mark.parametrize("name", ["v.txt.gz", "v.bin.gz", "v.txt.xz"])
def test_a_limit_reads_the_whole_part_of_a_cut_download(tmp_path, name):
    matrix = np.random.default_rng(0).random((4_000, 10), np.float32)
    path = tmp_path / name
    fastw2v.Vectors([f"w{i}" for i in range(4_000)], matrix).save(path)
    path.write_bytes(path.read_bytes()[:-2_000])
    np.testing.assert_array_equal(fastw2v.load(path, limit=5).vectors, matrix[:5])
    with pytest.raises(ValueError, match="cut short"):
        fastw2v.load(path)
