"""Telling word2vec binary, word2vec text and headerless text apart, and reading them."""

import codecs
import re
from collections.abc import Iterable, Iterator

from fastw2v._util.limits import MAX_DIMENSIONS, MAX_VOCABULARY, MAX_WORD_BYTES
from fastw2v.formats.format import Request
from fastw2v.formats.word2vec.binary_rows import read_binary_rows, split_rows
from fastw2v.formats.word2vec.rows import FETCH_AGAIN, Header, Rows
from fastw2v.formats.word2vec.text_rows import (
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
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_SPARSE_ROW = re.compile(rb"(?m)^\S*+(?:[ \t]++\d++:[-+.\de]++)(?:[ \t]++\d++:[-+.\d]|\s*$)")
_FRACTION = re.compile(rb"(?i)-?(\d*\.\d+(e[-+]?\d+)?|\d+e-\d+)")
_SAMPLE_LINES = 400
_SAMPLE_BYTES = 1 << 18
# A file this small is read even if its header promises too much, to tell where it ends.
_QUICKLY_READ_BYTES = 4 << 20

_PICKLE = "a Python pickle. Opening one can run any code, so fastw2v does not. If you trust it, "
_CONVERT = (
    "convert it with gensim: gensim.models.{}.save_word2vec_format('vectors.bin', binary=True)"
)
_OTHER_FORMATS = {
    rb"(?s)\x80[\x02-\x05].{,12}gensim\.models\.(keyedvectors|fasttext.{,4}FastTextKeyed)": (
        _PICKLE + _CONVERT.format("KeyedVectors.load(path)")
    ),
    rb"(?s)\x80[\x02-\x05].{,12}gensim": _PICKLE + _CONVERT.format("Word2Vec.load(path).wv"),
    rb"\x80[\x02-\x05]": (
        _PICKLE + "open it yourself, and pass on gensim's object or fastw2v.Vectors(words, matrix)"
    ),
    rb"\x93NUMPY": "a NumPy array, which has no words. Use fastw2v.Vectors(words, np.load(path))",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the real file with git lfs pull",
    rb"(?i)\s*<(!doctype html|html>)": f"a web page, so its download failed. {FETCH_AGAIN}",
    rb"([^\0]\0){4}|(\0[^\0]){4}": (
        "not a vector file, or is UTF-16 without a byte order mark. If so, pass "
        "encoding='utf-16-le' or 'utf-16-be'"
    ),
}


def read(content: Content, request: Request) -> Vectors:
    content, encoding = _as_narrow(content, request.encoding)
    header_text = _take_header(content)
    header, dimensions = _shape(content, header_text)
    is_binary = header is not None and _is_binary(content, dimensions)
    if request.binary not in (None, is_binary) and content.peek(1):
        raise ValueError(
            f"binary={request.binary} was passed, but {content.name} holds "
            f"{'binary' if is_binary else 'text'} vectors. Leave binary= out."
        )
    # Text in another layout is not measured against its header: its first line tells the fault.
    expected = 0
    if header and (is_binary or next(_sample_rows(content, dimensions), False)):
        expected = _expected_rows(content, header, request.limit, is_binary)
    rows = Rows(content.name, dimensions, request, expected)
    if is_binary:
        read_binary_rows(content, rows, len(header_text))
    else:
        first_line = 1 + len(header_text.splitlines())
        read_text_rows(_with_newlines(content), rows, header, first_line)
    return rows.finish(header, encoding)


def has_header(content: Content) -> bool:
    return bool(_HEADER.match(content.peek(_HEAD_BYTES)))


def looks_like_vectors(content: Content) -> bool:
    """Tell vectors from the notes and licences that share an archive with them."""
    try:
        content = _as_narrow(Content([content.peek(_SAMPLE_BYTES)], content.name, None), None)[0]
        header, dimensions = _shape(content, _take_header(content))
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


def _shape(content: Content, header_text: bytes) -> tuple[Header | None, int]:
    """The header, if there is one, and the dimensions."""
    head = content.peek(_HEAD_BYTES)
    if _SPARSE_ROW.search(head) and not _CONTROL.search(head):
        raise ValueError(
            f"{content.name} holds sparse vectors, as index:value pairs, which fastw2v does not "
            "read. Use a dense file, with every number of each word."
        )
    if not header_text:
        return None, _first_row_dimensions(content)
    header = Header(*map(int, header_text.split()))
    if not (0 <= header.words <= MAX_VOCABULARY and 0 < header.dimensions <= MAX_DIMENSIONS):
        raise ValueError(
            f"The header of {content.name} promises {header.words:,} words of "
            f"{header.dimensions:,} dimensions, but the limits are {MAX_VOCABULARY:,} words and "
            f"1 to {MAX_DIMENSIONS:,} dimensions. Check that this is a vector file."
        )
    return header, header.dimensions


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
            f"{name} is not a vector file: line 1 is {lines[0][:60]!r}. It should "
            "be a header ('words dimensions'), or a word and its numbers with spaces or tabs "
            "between them, decimal points and no quotes. Remove any title, or check the path."
        )
    if dimensions > MAX_DIMENSIONS:
        raise ValueError(
            f"{name}, line 1, has {dimensions:,} numbers, over the limit of {MAX_DIMENSIONS:,} "
            "dimensions. Put each word on a line of its own."
        )
    rows = _sample_lines(content, _sample_size(dimensions))
    if _are_values(row.split(None, 1)[0] for row in rows):
        raise ValueError(
            f"{name} has numbers but no words. Read them with NumPy and use fastw2v.Vectors(words, "
            "matrix), or, if the first column is the words, add the header 'words dimensions'."
        )
    return dimensions


def _are_values(fields: Iterable[bytes]) -> bool:
    """Whole numbers alone are taken for names, as of a graph's nodes."""
    others = [field for field in fields if not field.lstrip(b"-").isdigit()]
    return bool(others) and all(map(_FRACTION.fullmatch, others))


def _sample_size(dimensions: int) -> int:
    return MAX_WORD_BYTES + 60 * dimensions


def _sample_lines(content: Content, size: int) -> list[bytes]:
    """The first few lines that are not blank and end within `size` bytes."""
    sample = content.peek(size)
    lines = sample.split(b"\n" if b"\n" in sample[:-2] else b"\r", _SAMPLE_LINES)
    if len(sample) == size or len(lines) > _SAMPLE_LINES:
        lines.pop()
    return [line for line in lines if line.strip()]


def _sample_rows(content: Content, dimensions: int) -> Iterator[bool]:
    """Whether each of the first lines is a row of text."""
    for line in _sample_lines(content, _sample_size(dimensions))[:8]:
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
    labels, ends = split_rows(sample, dimensions)
    # The last byte of a float from 0.002 to 512 is one that is rare in text.
    last_bytes = b"".join(sample[end - width + 3 : end : 4] for end in ends)
    ordinary = sum(0x3B <= byte & 0x7F <= 0x43 for byte in last_bytes)
    if _CONTROL.search(sample) or 2 * ordinary > len(last_bytes):
        return True
    # A few unusual floats: the rows line up, with or without newlines, and are not UTF-8.
    text = codecs.utf_8_decode(sample, "replace", len(sample) < _HEAD_BYTES)[0]
    is_lined_up = {label.rfind(b"\n") for label in labels[1:]} in ({0}, {-1}, set())
    return is_lined_up and "\ufffd" in text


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


def _with_newlines(content: Content) -> Iterable[bytes]:
    """Old Macs end a line with a carriage return alone."""
    if b"\n" in content.peek(MAX_WORD_BYTES) or b"\n" in content.peek(MAX_LINE_BYTES):
        return content
    return (block.replace(b"\r", b"\n") for block in content)
