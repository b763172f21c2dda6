"""Telling tables from prose, and reading a column of CSV, TSV or JSON Lines."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from fastw2v.io import columns
from fastw2v.io.columns import Column, Row

MAX_CELL_CHARACTERS = 1 << 26
HEAD_BYTES = 1 << 17

_SEPARATORS = ",\t;|"
_SUFFIX = re.compile(r"\.(csv|tsv|jsonl?|ndjson)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_LABEL = re.compile(r"(?!\d+$)[\w/#%()（）:.-]{1,40}( [\w/#%()（）-]{1,20}){0,2}(?<!\.)")
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")
_HEAD_CHARACTERS = 1 << 15
_HEAD_RECORDS = 1_000


class _Layout(NamedTuple):
    separator: str
    quoting: Any
    rows: list[Row]


def _reader(lines: Iterable[str], separator: str, quoting: Any) -> Any:
    # Spaces after a last quoted cell would be an error.
    lines = (line.rstrip(" ") + "\n" for line in lines)
    return csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )


def _layouts(head: str) -> list[_Layout]:
    """The first rows under each separator, the most regular reading first."""
    lines = head[:_HEAD_CHARACTERS].lstrip("\n").split("\n", 10 * columns.HEAD_ROWS)
    if len(lines) > 1 and (len(head) > _HEAD_CHARACTERS or "\n" in lines[-1]):
        lines.pop()
    layouts = []
    for separator in _SEPARATORS:
        if separator != "," and separator not in head:
            continue
        rows: list[Row] = []
        quoting: Any = csv.QUOTE_MINIMAL
        try:
            rows.extend(islice(_reader(lines, separator, quoting), columns.HEAD_ROWS))
        except csv.Error as error:
            # Tab-separated files and plain lists are often written without any quoting.
            is_unquoted = separator == "\t" or all(len(row) < 2 for row in rows[:1])
            if is_unquoted and ("end of data" not in str(error) or len(head) <= _HEAD_CHARACTERS):
                plain = list(islice(_reader(lines, separator, csv.QUOTE_NONE), columns.HEAD_ROWS))
                if separator == "\t" or not rows[:1] or rows[0] == plain[0]:
                    rows, quoting = plain, csv.QUOTE_NONE
        layouts.append(_Layout(separator, quoting, rows))
    return sorted(layouts, key=lambda layout: -len(_regular_rows(layout.rows)))


def _regular_rows(rows: list[Row]) -> list[Row]:
    """The rows that have the commonest number of cells above one."""
    sizes = Counter(len(row) for row in rows if len(row) > 1).most_common(1)
    return [row for row in rows if sizes and len(row) == sizes[0][0] and columns.width(row)]


def is_table(name: str, head: str) -> bool:
    """Whether the file's name or its first lines show that it is a table."""
    head = head.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if _SUFFIX.search(name) or _JSON.match(head):
        return bool(head.strip())
    if not any(separator in head for separator in _SEPARATORS):
        return False
    return any(_looks_tabular(layout, head) for layout in _layouts(head))


def _looks_tabular(layout: _Layout, head: str) -> bool:
    """Prose and verse can have as many commas in every line, but not columns of different kinds."""
    rows = _regular_rows(layout.rows)
    filled = [row for row in layout.rows if columns.width(row)]
    if len(rows) < 3 or len(rows) < 0.9 * len(filled[filled.index(rows[0]) :]):
        return False
    while len(rows) > 3 and columns.width(rows[0]) == 1:  # A title, padded by a spreadsheet.
        rows = rows[1:]
    header, body = rows[0], rows[1:]
    cells = [[row[at].strip() for row in body if row[at].strip()] for at in range(len(header))]
    numeric = [bool(column) and all(map(_NUMBER.fullmatch, column)) for column in cells]
    lengths = [sum(len(cell.encode()) for cell in column) / len(body) for column in cells]
    has_labels = any(
        0 < 3 * len(set(column)) <= len(column)
        for column in cells
        if all(len(cell) < 12 for cell in column)
    )
    if layout.separator == "\t" and max(lengths) >= (
        12 if any(numeric) else 24 if has_labels else math.inf
    ):
        return True  # Ids or labels beside texts, even without a header.
    labels = [cell.strip() for cell in header]
    if header in body or not all(map(_LABEL.fullmatch, labels[not labels[0] :])):
        return False
    if re.search(r"\d,\d", layout.separator.join(header)):  # 1,000
        return False
    if any(numeric):
        return True
    if f"{header[0]}{layout.separator} " in head:  # Spaced as in a sentence.
        return False
    is_longer = [
        length >= max(10, 2 * len(label.encode())) and len(label.split()) == 1
        for label, length in zip(labels, lengths, strict=True)
    ]
    return any(is_longer) and all(len(label) <= 20 for label in labels)


def split_lines(chunks: Iterable[str]) -> Iterator[str]:
    rest: list[str] = []
    for chunk in chunks:
        *lines, last = chunk.split("\n")
        if lines:
            lines[0] = "".join([*rest, lines[0]])
            rest.clear()
            yield from lines
        rest.append(last)
    if last := "".join(rest).removesuffix("\x1a"):
        yield last


def read_column(chunks: Iterable[str], name: str, column: Column | None) -> Iterator[Any]:
    """The cells of one column. If there is no such column, the error lists those there are."""
    chunks = iter(chunks)
    head = next(chunks, "")
    lines = split_lines(chain([head], chunks))
    if not head.strip():
        return iter(())
    if _JSON.match(head) or re.search(r"\.(nd)?jsonl?(\.\w+)?$", name, re.IGNORECASE):
        return record_column(_json_records(lines, name), name, column)
    layouts = _layouts(head)
    found = [
        (layout, *place)
        for layout in layouts
        if isinstance(column, str) and (place := columns.find_header(layout.rows, column, name))
    ]
    if found:
        layout, number, position = max(found, key=lambda f: columns.width(f[0].rows[f[1]]))
        header = layout.rows[number]
        if len(header) == 1:  # Of the separators, only a comma is protected by quotes.
            layout = next((other for other, *_ in found if other.separator == ","), layout)
        skipped = len(head) - len(head.lstrip("\n")) + number + 1
        rows = islice(_rows(lines, layout, skipped, len(header), name), skipped, None)
        return columns.cells_below(rows, position, header)
    layout = layouts[0]
    if column is None or (numbered := columns.position_of(column, layout.rows)) is None:
        is_regular = 2 * len(_regular_rows(layout.rows)) > sum(map(bool, layout.rows))
        names = columns.likely_header(layout.rows) if is_regular else [head.split("\n", 1)[0]]
        raise columns.missing_column(name, names, column)
    size = len(columns.likely_header(layout.rows))
    return columns.cells_below(_rows(lines, layout, 0, size, name), numbered, None)


def _rows(lines: Iterable[str], layout: _Layout, body: int, size: int, name: str) -> Iterator[Row]:
    # The csv module has one limit for the whole process, so it is raised and never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    reader = _reader(lines, layout.separator, layout.quoting)
    line = 1
    try:
        for number, row in enumerate(reader):
            if len(row) > size and number >= body:
                if size == 1:
                    row = [f"{layout.separator} ".join(row[: columns.width(row)])]
                elif columns.width(row) > size:
                    raise csv.Error(f"it has {len(row)} cells, but the header has {size}")
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{name}, line {line:,}, is not a valid row ({error}). A cell that holds "
            f'{layout.separator!r} or " must be in double quotes, with each " inside it doubled.'
        ) from None


def _json_records(lines: Iterable[str], name: str) -> Iterator[Mapping[str, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        record = None
        with suppress(ValueError, RecursionError):
            record = json.loads(line)
        if not isinstance(record, dict):
            raise ValueError(
                f"{name}, line {number:,}, is not a whole JSON object. JSON Lines has one object "
                "on each line: repair the line, or convert the file."
            )
        yield record


def record_column(records: Iterable[Any], name: str, column: Column | None) -> Iterator[Any]:
    """One field of each mapping. A record without the field is an empty text."""
    seen: dict[Any, None] = {}
    found = False
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise TypeError(
                f"column= needs a table or dicts, but item {number - 1:,} of {name} is of type "
                f"{type(record).__name__}. Leave column= out."
            )
        key = column
        if key not in record:
            keys = list(record)
            position = None if column is None else columns.match_column(keys, column, name)
            key = None if position is None else keys[position]
        if not (found := found or key is not None):
            seen |= dict.fromkeys(record)
            if column is None or number == _HEAD_RECORDS:
                break
        yield "" if key is None else columns.cell_text(record[key])
    if seen and not found:
        raise columns.missing_column(name, seen, column)
