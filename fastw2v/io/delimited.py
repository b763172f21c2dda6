"""Tables of text, with commas, tabs, semicolons or bars between the cells."""

import importlib.util
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from fastw2v.io import columns
from fastw2v.io.columns import Column, Row
from fastw2v.io.decoding import TextFile

MAX_CELL_CHARACTERS = 1 << 26
SEPARATORS = ",\t;|"

_SUFFIX = re.compile(r"\.[ct]sv(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_LABEL = re.compile(r"(?!\d)[\w/#%()（）:.-]{1,40}( [\w/#%()（）-]{1,20}){0,2}(?<!\.)")
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")
# How a word processor starts the paragraphs of a list, before a tab.
_LIST_MARK = re.compile(r"\(?\w{1,3}[.)、]|[-–•*]|")
_HEAD_CHARACTERS = 1 << 15


def _own_csv() -> Any:
    """A second copy of Python's CSV parser, whose limit on a cell is not the whole process's.

    pandas is optional, and cannot take a stray quote as text in one row and as quoting in the next.
    It would save 0.1 s on a 10 MB table, but takes 0.4 s to import.
    """
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_CELL_CHARACTERS)
    return module


_csv = _own_csv()


def split_rows(lines: Iterable[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its line. Quotes that enclose no cell are part of the text."""
    lines = iter(lines)
    again: Iterator[str] = iter(())
    taken: list[str] = []
    number, size = 1, 0

    def feed() -> Iterator[str]:
        for line in chain(again, lines):
            taken.append(line)
            yield line.rstrip(" ") + "\n"  # Spaces after a last quoted cell would be an error.

    while True:
        try:
            for row in _csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if separator == "\t" and _swallows_tabs(row, taken, size):
                    break
                yield number, row
                number, size = number + len(taken), len(row) or size
                taken.clear()
            else:
                return
        except _csv.Error as error:
            # Only tab-separated files and plain lists are written without any quoting.
            if separator != "\t" and size != 1 and taken[0].count('"') % 2:
                raise _bad_row(name, number, separator, str(error)) from None
        yield number, taken[0].split(separator)
        number, again = number + 1, iter([*taken[1:], *again])
        taken.clear()


def _swallows_tabs(row: Row, lines: list[str], size: int) -> bool:
    """Whether two stray quotes have joined what are whole cells or rows as they stand."""
    if len(lines) == 1:
        return len(row) < size == lines[0].count("\t") + 1
    tabs = lines[0].count("\t")
    return tabs >= max(1, size - 1) and any(line.count("\t") >= tabs for line in lines[1:])


def _bad_row(name: str, line: int, separator: str, reason: str) -> ValueError:
    return ValueError(
        f"{name}, line {line:,}, is not a valid row ({reason}). A cell that holds "
        f'{separator!r} or " must be in double quotes, with each " inside it doubled.'
    )


def _first_rows(text: str, separator: str, count: int | None = columns.HEAD_ROWS) -> list[Row]:
    rows: list[Row] = []
    lines = text.split("\n") if count is None else text[:_HEAD_CHARACTERS].split("\n", 10 * count)
    if len(lines) > 1 and count and (len(text) > _HEAD_CHARACTERS or "\n" in lines[-1]):
        lines.pop()
    with suppress(ValueError):  # The text may end inside a cell.
        rows.extend(row for _, row in islice(split_rows(lines, separator, ""), count))
    return rows


def _regular(rows: list[Row]) -> list[Row]:
    """The rows that have the commonest number of cells above one."""
    sizes = Counter(len(row) for row in rows if len(row) > 1).most_common(1)
    return [row for row in rows if sizes and len(row) == sizes[0][0] and columns.width(row)]


def matches(file: TextFile) -> bool:
    if _SUFFIX.search(file.name):
        return True
    return any(_is_table(file.start, mark) for mark in SEPARATORS if mark in file.start)


def _is_table(start: str, separator: str) -> bool:
    """Verse can have as many commas in every line, but not columns of different kinds."""
    lines = (line for line in start.split("\n", columns.HEAD_ROWS)[:-1] if separator in line)
    if separator != "\t" and not any(_are_labels(line.split(separator)) for line in lines):
        return False  # Spares most prose the parsing.
    rows = [row for row in _regular(_first_rows(start, separator)) if columns.width(row) > 1]
    if len(rows) < 3:
        return False
    header, body = rows[0], rows[1:]
    cells = [[cell.strip() for cell in column] for column in zip(*body, strict=True)]
    lengths = [len("".join(column).encode()) / len(body) for column in cells]
    has_ids = separator == "\t" and any(0 < 3 * n <= max(lengths) >= 12 for n in lengths)
    if len(cells) == 2 and all(map(_LIST_MARK.fullmatch, cells[0])):
        return False
    has_numbers = any(
        any(column) and all(map(_NUMBER.fullmatch, filter(None, column))) for column in cells
    )
    has_texts = f"{header[0]}{separator} " not in start and any(  # Not spaced as a sentence is.
        length >= max(10, 2 * len(label.encode()))
        for label, length in zip(header, lengths, strict=True)
    )
    has_header = header not in body and _are_labels(header) and (has_numbers or has_texts)
    if not (has_ids or has_header):
        return False
    # A book's list of contents is a table too, but prose follows it.
    rows = _first_rows(start, separator, None)
    rows = rows[rows.index(header) :]
    return _characters(_regular(rows)) >= 0.95 * _characters(rows)


def _are_labels(cells: Row) -> bool:
    return all(_LABEL.fullmatch(cell.strip('" ')) for cell in cells if cell)


def _characters(rows: list[Row]) -> int:
    return sum(map(len, chain.from_iterable(rows)))


def read_column(file: TextFile, column: Column | None) -> Iterator[str]:
    if not file.start.strip():
        return iter(())
    heads = {mark: _first_rows(file.start, mark) for mark in SEPARATORS}
    places = {mark: columns.locate(head, column, file.name) for mark, head in heads.items()}

    def fit(mark: str) -> tuple[int, int, bool]:
        """A header that the separator splits counts most. For one column, that leaves the comma."""
        place = places[mark]
        if place and place[0]:
            return columns.width(heads[mark][place[0] - 1]), 0, False
        regular = len(_regular(heads[mark]))
        return 0, regular, regular > 0 and mark == "\t"  # Texts hold commas, but seldom tabs.

    separator = max(SEPARATORS, key=fit)
    head, place = heads[separator], places[separator]
    if place is None:
        is_regular = 2 * len(_regular(head)) > sum(map(bool, head))
        names = columns.likely_header(head) if is_regular else file.start.strip().split("\n")[:1]
        raise columns.missing_column(file.name, names, column)
    skipped, position = place
    header = head[skipped - 1] if skipped else None
    rows = islice(split_rows(file.lines(), separator, file.name), skipped, None)
    size = len(header or columns.likely_header(head))
    return columns.cells_below(_no_wider(rows, size, separator, file.name), position, header)


def _no_wider(
    rows: Iterable[tuple[int, Row]], size: int, separator: str, name: str
) -> Iterator[Row]:
    for line, row in rows:
        if len(row) > size == 1:  # In a single column, commas need no quotes.
            row = [f"{separator} ".join(map(str.strip, row[: columns.width(row)]))]
        elif len(row) > size and columns.width(row) > size:
            reason = f"it has {len(row)} cells, but the header has {size}"
            raise _bad_row(name, line, separator, reason)
        yield row
