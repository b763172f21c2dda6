"""The one way to read a table, whatever its format."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Protocol

from fastw2v.io import arrow, columns, delimited, json_lines, xlsx
from fastw2v.io.columns import Column
from fastw2v.io.decoding import TextFile, open_list


class Format(Protocol):
    """A module that reads one format. A binary one uses only `file.content` and `file.name`."""

    def matches(self, file: TextFile) -> bool:
        """Whether the file's name or first bytes show this format. It reads nothing."""

    def read_column(self, file: TextFile, column: Column | None) -> Iterator[Any]:
        """The column's cells. Without that column, `columns.missing_column` is raised."""


# The first that matches reads the file, so binary formats come before those of text.
FORMATS: list[Format] = [arrow, xlsx, json_lines, delimited]


def format_of(file: TextFile) -> Format | None:
    return next((kind for kind in FORMATS if kind.matches(file)), None)


def read_column(file: TextFile, column: Column | None, *, is_table: bool) -> Iterator[Any] | None:
    """One text or token list for each row. None for prose, unless the caller says `is_table`."""
    found = format_of(file) or (delimited if is_table else None)
    return found and columns.restore_lists(found.read_column(file, column), file.name)


def read_as_lines(path: str | os.PathLike[str], encoding: str | None) -> list[str]:
    """A small file's lines. The rows of a workbook or of JSON Lines get tabs between cells."""
    with open_list(path, encoding) as file:
        if xlsx.matches(file):
            return [tab_line(row) for row in chain.from_iterable(xlsx.sheets(file))]
        lines = list(file.lines())
    if sum(line.startswith('{"') and line.rstrip().endswith("}") for line in lines[:3]) < 2:
        return lines
    records = list(json_lines.records(lines, file.name))
    names = dict.fromkeys(chain.from_iterable(records))
    return [tab_line(names), *(tab_line(map(record.get, names)) for record in records)]


def tab_line(cells: Iterable[Any]) -> str:
    texts = (";".join(map(str, c)) if isinstance(c, list) else columns.cell_text(c) for c in cells)
    return "\t".join(" ".join(str(text).split()) for text in texts)
