import io
import os
import re

import pytest

from fastw2v import Corpus
from fastw2v.io import streams
from fastw2v.io.decoding import read_lines

RUSSIAN = "вечером мы долго шли домой через поле и говорили о будущей жизни\n"
CHINESE = "我们 今天 去 北京 看 长城 那里 的 风景 很 好\n"
FRENCH = "le café est fermé à côté de la gare depuis cet été\n"


def read(content, **options):
    return list(Corpus(io.BytesIO(content), **{"tokenizer": "whitespace", **options}))


def sentences(text):
    return [line.split() for line in text.splitlines()]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        (RUSSIAN, "utf-32"),
        ("나는 오늘 친구와 함께 학교에 가서 공부를 했다\n", "euc-kr"),
        ("wczoraj późnym wieczorem poszliśmy z żoną na długą przechadzkę\n", "cp1250"),
        ("我們 今日 去 香港 睇 戲 佢哋 嘅 電影 好 好睇\n", "big5hkscs"),
        ("私 は 今日 学校 へ 行き ました\n", "shift_jis"),
        ("私 は 今日 学校 へ 行き ました\n", "iso2022_jp"),
        (FRENCH, "cp1252"),
        (FRENCH, "utf-16-le"),
    ],
)
def test_encodings_are_detected(text, encoding):
    assert read((text * 20).encode(encoding)) == sentences(text * 20)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_encoding_is_told_where_ascii_ends(monkeypatch, encoding):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 1001)
    text = "plain words\n" * 500 + FRENCH * 100
    assert read(text.encode(encoding)) == sentences(text)


def test_damage_that_hides_the_encoding_asks_for_it():
    content = CHINESE.encode("gbk") + b"\xb0\n" + CHINESE.encode("gbk") * 500
    with pytest.raises(ValueError, match=r"cannot be told.*encoding="):
        read(content)
    with pytest.warns(UserWarning, match="Dropped 1 stray byte .* line 2"):
        assert read(content, encoding="gbk") == sentences(CHINESE * 501)


@pytest.mark.parametrize("tokenizer", ["whitespace", str.split])
@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize(
    ("middle", "end"),
    [(b"", b"\0" * 5000), (b"", b"\xe5"), (b"", b"\xe5\0\0"), (b"\xff\0\xff", b"")],
    ids=["padding", "half", "both", "strays"],
)
def test_a_few_stray_bytes_are_dropped_and_counted(tokenizer, encoding, middle, end):
    half = CHINESE.encode(encoding) * 300
    with pytest.warns(UserWarning, match=f"Dropped {len(middle + end):,} stray") as caught:
        assert read(half + middle + half + end, tokenizer=tokenizer) == sentences(CHINESE * 600)
    assert len(caught) == 1


@pytest.mark.parametrize("stray", [b"\xff\xfe", b"\x81", b"\xe2\x80"])
def test_stray_bytes_in_ascii_are_no_letters(stray):
    half = b"the red fox runs\n" * 100
    with pytest.warns(UserWarning, match="line 101"):
        assert read(half + stray + half) == read(half + half)
    assert read(half + b"the caf\xe9 is open")[-1] == ["the", "café", "is", "open"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bad", [b"\xff", b"\0", b"\xe5\x8c"])
def test_many_bad_bytes_name_the_line(monkeypatch, line_end, bad):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 1001)
    with pytest.raises(ValueError, match=r"line 501, has bytes.*encoding="):
        read(f"café noir{line_end}".encode() * 500 + (b"caf" + bad) * 99)


@pytest.mark.parametrize("keeps_time", [False, True])
def test_a_file_rewritten_while_it_is_read(tmp_path, monkeypatch, keeps_time):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 4096)
    path = tmp_path / "a.txt"
    path.write_bytes(b"red fox\n" * 50_000)
    os.utime(path, (0, 0))
    pending = [b"big cat\n" * 50_000]

    def rewrite(text):
        if pending:
            path.write_bytes(pending.pop())
            if keeps_time:
                os.utime(path, (0, 0))
        return text.split()

    with pytest.raises(OSError, match=re.escape("a.txt changed while it was being read")):
        Corpus(path, tokenizer=rewrite)


def test_korean_among_long_lines_of_markup():
    line = '<a href="' + "http://example.org/page/" * 40 + '"> 오늘 학교에 갔다 </a>\n'
    assert read((line * 20).encode("euc-kr")) == sentences(line * 20)


@pytest.mark.parametrize("text", ["诸葛亮 孔明\n", "孙权 周瑜\n", "张辽 文远\n", "马超 孟起\n"])
def test_a_few_chinese_words_are_never_misread(text):
    try:
        words = read(text.encode("gbk"))
    except ValueError:
        words = read(text.encode("gbk"), encoding="gbk")
    assert words == sentences(text)


@pytest.mark.parametrize("size", range(1, 8))
def test_any_line_end_may_fall_between_blocks(tmp_path, monkeypatch, size):
    (path := tmp_path / "a.txt").write_bytes("a\r\nb\rc\n\r\nd\r\r\né\r".encode())
    monkeypatch.setattr(streams, "BLOCK_BYTES", size)
    assert read_lines(path, "utf-8") == ["a", "b", "c", "", "d", "", "é"]
