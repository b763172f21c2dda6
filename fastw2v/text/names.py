"""Lists of names, each with its aliases."""

import csv
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from fastw2v.io.decoding import read_lines


def read_names(source: Any) -> dict[str, list[str]]:
    """Each main name with its aliases, as written, from a file, a list or a mapping.

    A file has one entity a line, split at tabs if the line has any, else at commas or
    semicolons, else at spaces. An item of a list is one name, or a list of a name and its aliases.
    """
    rows: Iterable[Any]
    if isinstance(source, str | os.PathLike):
        rows = [_split(line) for line in read_lines(source) if line.strip()]
        if not rows:
            raise ValueError(f"{os.fspath(source)} has no names. Check that it is the right file.")
    elif isinstance(source, Mapping):
        rows = [[name, *_as_row(aliases)] for name, aliases in source.items()]
    else:
        rows = map(_as_row, source)
    names: dict[str, list[str]] = {}
    for row in rows:
        for name in row:
            if not isinstance(name, str):
                raise TypeError(f"Names must be strings, but one is {name!r:.80}. Remove it.")
        if cells := [" ".join(name.split()) for name in row if name.strip()]:
            known = names.get(cells[0], [])
            names[cells[0]] = list(dict.fromkeys([cells[0], *known, *cells[1:]]))[1:]
    return names


def _split(line: str) -> list[str]:
    if "\t" not in line:
        is_chinese = re.search("[\u3400-\u9fff]", line)  # Then no name has a space.
        line = re.sub("[，；、;,]", " " if is_chinese else ",", line)
    separator = next((mark for mark in "\t," if mark in line), " ")
    line = re.sub(r"[^\S\t]", " ", line)
    if '"' not in line or len(line) > csv.field_size_limit():
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _as_row(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
