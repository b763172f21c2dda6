"""Telling word2vec binary, word2vec text and headerless text apart, and reading them."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fastw2v._util.limits import MAX_DIMENSIONS, MAX_VOCABULARY, MAX_WORD_BYTES
from fastw2v.formats.binary_rows import read_binary_rows, split_rows
from fastw2v.formats.rows import FETCH_AGAIN, Header, Rows
from fastw2v.formats.text_rows import (
    MAX_LINE_BYTES,
    RowError,
    count_numbers,
    parse_row,
    read_text_rows,
)
from fastw2v.io.decoding import TextFile
from fastw2v.io.streams import Content
from fastw2v.vectors.vectors import Vectors

_HEAD_BYTES = 4096
_HEADER = re.compile(rb"\s*+(-?\d{1,99})[ \t]++(-?\d{1,99})[ \t]*+(?:\r*+\n|\r|\Z)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SAMPLE_ROWS = 8
# A file this small is read even if its header promises too much, to tell where it ends.
_QUICKLY_READ_BYTES = 4 << 20

_OTHER_FORMATS = {
    rb"\x80[\x02-\x05]": (
        "a Python pickle, such as gensim's save() writes. Opening one can run any code, so fastw2v "
        "does not. If you trust it, convert it with gensim: "
        "gensim.models.Word2Vec.load(path).wv.save_word2vec_format('vectors.bin', binary=True)"
    ),
    rb"\xba\x16\x4f\x2f": "a fastText model. Load the .vec file that comes with it",
    rb"\x93NUMPY": "a NumPy array, which has no words. Use fastw2v.Vectors(words, np.load(path))",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the real file with git lfs pull",
    rb"(?i)\s*<(!doctype html|html>)": f"a web page, so its download failed. {FETCH_AGAIN}",
    rb"([^\0]\0){4}|(\0[^\0]){4}": (
        "not a vector file, or is UTF-16 without a byte order mark. If so, pass "
        "encoding='utf-16-le' or 'utf-16-be'"
    ),
}


class _Layout(NamedTuple):
    header: Header | None
    dimensions: int
    is_binary: bool


def read_word2vec(
    content: Content, limit: int | None, binary: bool | None, encoding: str | None
) -> Vectors:
    content, encoding = _as_narrow(content, encoding)
    header_text = _take_header(content)
    header, dimensions, is_binary = _layout(content, header_text)
    if binary is not None and binary != is_binary and content.peek(1):
        raise ValueError(
            f"binary={binary} was passed, but {content.name} holds "
            f"{'binary' if is_binary else 'text'} vectors. Leave binary= out."
        )
    expected = _expected_rows(content, header, limit, is_binary) if header else 0
    rows = Rows(content.name, dimensions, limit, expected)
    if is_binary:
        read_binary_rows(content, rows, len(header_text))
    else:
        first_line = 1 + len(header_text.splitlines())
        blocks = _without_returns(content) if _ends_lines_with_return(content) else content
        read_text_rows(blocks, rows, header, first_line)
    return rows.finish(header, encoding)


def looks_like_vectors(content: Content) -> bool:
    """Tell vectors from the notes and licences that share an archive with them."""
    try:
        content = _as_narrow(content, None)[0]
        header, dimensions, _ = _layout(content, _take_header(content))
    except ValueError:
        return False
    return header is not None or (dimensions > 1 and all(_sample_rows(content, dimensions)))


def _as_narrow(content: Content, encoding: str | None) -> tuple[Content, str | None]:
    """Drop a byte order mark and turn UTF-16 or UTF-32 into UTF-8, so that a space is one byte."""
    if content.peek(3) == codecs.BOM_UTF8:
        content.read(3)
    elif encoding is None and content.peek(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        encoding = "utf-16"
    if encoding is None or not codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")):
        return content, encoding
    blocks = (text.encode() for text in TextFile(content, encoding).text())
    return Content(blocks, content.name, None), "utf-8"


def _take_header(content: Content) -> bytes:
    found = _HEADER.match(content.peek(_HEAD_BYTES))
    return content.read(found.end() if found else 0)


def _layout(content: Content, header_text: bytes) -> _Layout:
    if not header_text:
        return _Layout(None, _first_row_dimensions(content), is_binary=False)
    header = Header(*map(int, header_text.split()))
    if not (0 <= header.words <= MAX_VOCABULARY and 0 < header.dimensions <= MAX_DIMENSIONS):
        raise ValueError(
            f"The header of {content.name} promises {header.words:,} words of "
            f"{header.dimensions:,} dimensions, but the limits are {MAX_VOCABULARY:,} words and "
            f"1 to {MAX_DIMENSIONS:,} dimensions. {FETCH_AGAIN}."
        )
    return _Layout(header, header.dimensions, _is_binary(content, header.dimensions))


def _first_row_dimensions(content: Content) -> int:
    name, head = content.name, content.peek(_HEAD_BYTES)
    for magic, what in _OTHER_FORMATS.items():
        if re.match(magic, head):
            raise ValueError(f"{name} is {what}.")
    lines = _sample_lines(content, _HEAD_BYTES) or _sample_lines(content, MAX_LINE_BYTES)
    if not lines and content.peek(MAX_LINE_BYTES + 1)[MAX_LINE_BYTES:]:
        raise ValueError(
            f"{name} is not a vector file: its first line is over the limit of "
            f"{MAX_LINE_BYTES:,} bytes. Check the path."
        )
    if not lines:
        raise ValueError(f"{name} is empty. {FETCH_AGAIN}.")
    if not (dimensions := count_numbers(lines[0])):
        raise ValueError(
            f"{name} is not a vector file, or is cut short: line 1 is {lines[0][:60]!r}. It should "
            "be a header ('words dimensions'), or a word and its numbers with spaces or tabs "
            "between them, decimal points and no quotes. Remove any title, or fetch the file again."
        )
    if dimensions > MAX_DIMENSIONS:
        raise ValueError(
            f"{name}, line 1, has {dimensions:,} numbers, over the limit of {MAX_DIMENSIONS:,} "
            "dimensions. Put each word on a line of its own."
        )
    return dimensions


def _sample_size(dimensions: int) -> int:
    return MAX_WORD_BYTES + 60 * dimensions


def _sample_lines(content: Content, size: int) -> list[bytes]:
    """The first few lines that are not blank and end within `size` bytes."""
    sample = content.peek(size)
    lines = sample.split(b"\n" if b"\n" in sample[:-2] else b"\r", 50 * _SAMPLE_ROWS)
    if len(sample) == size or len(lines) > 50 * _SAMPLE_ROWS:
        lines.pop()
    return [line for line in lines if line.strip()][:_SAMPLE_ROWS]


def _sample_rows(content: Content, dimensions: int) -> Iterator[bool]:
    """Whether each of the first lines is a row of text."""
    for line in _sample_lines(content, _sample_size(dimensions)):
        try:
            yield bool(parse_row(line, dimensions))
        except RowError:
            yield False


def _is_binary(content: Content, dimensions: int) -> bool:
    are_text = _sample_rows(content, dimensions)
    # Raw bytes can spell one number by chance, but hardly two.
    if next(are_text, False) and (dimensions > 1 or all(are_text)):
        return False
    # Either binary, or text with a faulty first row: see what stands where the floats would.
    sample, width = content.peek(_HEAD_BYTES + 4 * dimensions), 4 * dimensions
    ends = [0, *split_rows(sample, dimensions)[1].tolist()]
    values = b"".join(sample[end - width : end] for end in ends[1:])
    values += sample[ends[-1] :].partition(b" ")[2]
    if len(values) < 8 and len(ends) > 1:
        return True
    spaces = len(values) - len(values.translate(None, b" \t\r\n"))
    others = len(values.translate(None, b" \t\r\n0123456789.,+-e"))
    is_readable = others <= 0.3 * len(values) or (values.isascii() and len(values) >= 16)
    is_spaced = 32 * spaces >= len(values) and others + spaces < len(values)
    return not (is_readable and is_spaced and not _CONTROL.search(values))


def _expected_rows(content: Content, header: Header, limit: int | None, is_binary: bool) -> int:
    """The rows to take memory for. A header is believed only as far as the file could hold it."""
    if content.size is None:
        # A compressed file's size is unknown, unless it turns out to be small.
        wanted = min(header.words, limit or header.words) * 4 * header.dimensions
        is_short = wanted > _QUICKLY_READ_BYTES > len(content.peek(_QUICKLY_READ_BYTES))
        return 0 if is_short else header.words
    most = content.size // (1 + header.dimensions * (4 if is_binary else 2))
    if most < min(header.words, limit or header.words) and content.size > _QUICKLY_READ_BYTES:
        raise ValueError(
            f"{content.name} is cut short: {header.words:,} rows promised, but it ends at byte "
            f"{content.size:,} and can hold at most {most:,}. {FETCH_AGAIN}, or load the rows "
            "that it has with limit=."
        )
    return min(header.words, most)


def _ends_lines_with_return(content: Content) -> bool:
    head = content.peek(MAX_WORD_BYTES)
    if b"\n" not in head and b"\r" not in head:
        head = content.peek(MAX_LINE_BYTES)
    return b"\r" in head and b"\n" not in head


def _without_returns(blocks: Iterable[bytes]) -> Iterator[bytes]:
    return (block.replace(b"\r", b"\n") for block in blocks)
