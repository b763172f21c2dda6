"""The rows of a word2vec, fastText or GloVe text file: a word and its numbers on each line."""

import re
import struct
from collections.abc import Iterable, Iterator

import numpy as np
import orjson

from fastw2v.formats.word2vec.rows import ESCAPED, Header, Rows

MAX_LINE_BYTES = 4 << 20
_TAIL_BYTES = 2_000

_NUMBER = re.compile(rb"(?i)[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|nan|inf|infinity)")
_BLANK_LINES = re.compile(rb"\s*\n")
_RETURN, _SPACE, _COMMA, _OPEN, _CLOSE, _U, _L = b"\r ,[]ul"
_SPACE_TO_COMMA = np.uint8(_COMMA - _SPACE)


class RowError(ValueError):
    """What is wrong with a line; the reader adds the place."""


def count_numbers(line: bytes) -> int:
    """How many numbers follow the word that starts `line`."""
    word, _, rest = line.partition(b"\t")
    # In "cat 0.5<tab>0.25" the tab parts two numbers; in "Route 9<tab>0.5 0.25" it ends the word.
    is_between_numbers = re.search(rb" -?\d*\.\d\S* *\Z", word) and b" " not in rest.strip()
    fields = (
        rest.split()
        if word.strip() and rest.strip() and not is_between_numbers
        else line.split()[1:]
    )
    is_number = (bool(_NUMBER.fullmatch(field)) for field in reversed(fields))
    return next((count for count, found in enumerate(is_number) if not found), len(fields))


def parse_row(line: bytes, dimensions: int) -> tuple[bytes, list[float]]:
    """Read a line in any spacing and any spelling of numbers. The word may hold spaces."""
    word, _, rest = line.partition(b"\t")
    if len(numbers := rest.split()) == dimensions and all(map(_NUMBER.fullmatch, numbers)):
        return word.strip(b" ") or word, list(map(float, numbers))
    fields = line.rsplit(None, dimensions)
    if len(fields) == dimensions and line[:1].isspace():  # The word is whitespace, or nothing.
        word, numbers = line[: len(line) - len(line.lstrip()) - 1], fields
    else:
        word, numbers = fields[0].lstrip(b" "), fields[1:]
    # Between tabs, a word of several parts is a column too many. A number among a word's parts is
    # one too many, or a second row on the line.
    has_columns = b"\t" in word.strip() and b"\t" in line.strip().removeprefix(word.strip())
    later_parts = word.split()[0 if word[:1] == b"\t" else 1 :]
    if len(numbers) == dimensions and not (has_columns or any(map(_NUMBER.fullmatch, later_parts))):
        try:
            if b"_" not in b"".join(numbers):
                return word, list(map(float, numbers))
        except ValueError:
            pass
    fields = line.split()
    if odd := next((field for field in fields[1:] if not _NUMBER.fullmatch(field)), None):
        raise RowError(f"{_shown(odd)} is not a number")
    raise RowError(f"{_shown(fields[0])} has {len(fields) - 1:,} numbers, not {dimensions:,}")


def read_text_rows(blocks: Iterable[bytes], rows: Rows, header: Header | None, line: int) -> None:
    """Add rows until the limit or the end. `line` is the number of the first line."""
    earlier = b""
    for data, is_finished in _whole_lines(blocks):
        words: list[str] = []
        values = bytearray()
        line, problem = _parse_lines(data, rows, line, words, values)
        rows.add(words, np.frombuffer(values, np.float32).reshape(-1, rows.dimensions))
        place = f"{rows.name}, line {line:,}"
        if problem is not None and header and rows.count >= header.words:
            return rows.warn(f"{place}: {problem}. The text after the promised rows was left out.")
        if problem is not None and not is_finished and isinstance(problem, RowError):
            raise ValueError(f"{place}: the file is cut short ({problem}). {rows.remedy()}")
        if problem is not None:
            suspect = "the header" if header else "the first line"
            also = f" or {suspect}" * isinstance(problem, RowError)
            raise ValueError(f"{place}: {problem}. Correct that line{also}.")
        if words and not is_finished and _ends_in_mid_number(earlier[-_TAIL_BYTES:] + data):
            raise ValueError(
                f"{rows.name}, line {line - 1:,}: the file is cut short inside its last number. "
                "Fetch it again or, if that number is right, end the line."
            )
        earlier = data
        if not rows.wanted:
            return


def _ends_in_mid_number(tail: bytes) -> bool:
    """Whether the last number of an unfinished line is one that the file's writer would not write.

    Programs write numbers of like length and size. People's short ones, as in 0.5, tell nothing.
    """
    *others, last = filter(_NUMBER.fullmatch, re.findall(rb"[ \t](\S+)", tail[-_TAIL_BYTES:]))
    if len(others) < 3 or tail[-2:-1].isspace():
        return False
    lengths = sorted(len(number.partition(b".")[2]) for number in others)
    shortest, usual, length = lengths[0], lengths[len(lengths) // 2], len(last.partition(b".")[2])
    if usual < 4:
        return False
    if length < shortest == lengths[-1] and len(others) >= 7:  # A fixed number of digits.
        return True
    # 4.5678e-7 without its exponent has the usual length, but is far too large.
    is_large = 10 > abs(float(last)) >= max(1, 3 * max(abs(float(number)) for number in others))
    return b"e" not in last.lower() and (is_large or length < min(shortest, usual - 3))


def _whole_lines(blocks: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Blocks that end with a newline, and whether that newline is the file's own."""
    rest = b""
    for block in blocks:
        if end := block.rfind(b"\n") + 1:
            yield b"".join([rest, memoryview(block)[:end]]), True
            rest = block[end:]
        elif len(rest := rest + block) > MAX_LINE_BYTES:
            yield rest + b"\n", True  # The parser refuses it, and knows the line's number.
            return
    if rest := rest.removesuffix(b"\x1a"):
        yield rest + b"\n", False


def _parse_lines(
    data: bytes, rows: Rows, line: int, words: list[str], values: bytearray
) -> tuple[int, ValueError | None]:
    """Append to `words` and `values`. Returns the line reached and what is wrong there."""
    # With commas for spaces and brackets around them, a usual row's numbers are a JSON list.
    # orjson reads that several times faster than NumPy reads the text.
    has_tabs = b"\t" in data
    codes = np.frombuffer(data.replace(b"\t", b" ") if has_tabs else data, np.uint8)
    listed = (codes + (codes == _SPACE).view(np.uint8) * _SPACE_TO_COMMA).data
    pack, loads = struct.Struct(f"={rows.dimensions}f").pack, orjson.loads
    start, wanted = 0, rows.wanted
    while start < len(data) and len(words) < wanted:
        end = stop = data.find(b"\n", start)
        if end - start > MAX_LINE_BYTES:
            return line, ValueError(f"the line is over the limit of {MAX_LINE_BYTES:,} bytes")
        if not has_tabs or (gap := data.find(b"\t", start, end)) < 0:
            gap = data.find(b" ", start, end)
        try:
            if gap < 0 or _has_json_only(data, gap, end):
                raise RowError
            stop -= data[stop - 1] == _RETURN
            stop -= data[stop - 1] == _SPACE
            listed[gap], listed[stop] = _OPEN, _CLOSE
            values += pack(*loads(listed[gap : stop + 1]))
            word = data[start:gap].strip(b" ") or data[start:gap]
        except (ValueError, OverflowError, struct.error):
            if blank := _BLANK_LINES.match(data, start):
                start, line = blank.end(), line + blank[0].count(b"\n")
                continue
            try:
                word, numbers = parse_row(data[start:end], rows.dimensions)
                values += _finite_float32(word, numbers)
            except ValueError as problem:
                return line, problem
        words.append(word.decode("utf-8", ESCAPED))
        start, line = end + 1, line + 1
    return line, None


def _has_json_only(data: bytes, start: int, end: int) -> bool:
    """Whether a comma, true or false is there, which JSON would let pass among numbers."""
    find = data.find
    return max(find(_COMMA, start, end), find(_U, start, end), find(_L, start, end)) >= 0


def _finite_float32(word: bytes, numbers: list[float]) -> bytes:
    with np.errstate(over="ignore"):
        vector = np.array(numbers, np.float32)
    if not np.isfinite(vector).all():
        raise ValueError(f"the vector of {_shown(word)} holds NaN or infinity")
    return vector.tobytes()


def _shown(field: bytes) -> str:
    return repr(field[:80].decode("utf-8", "replace"))
