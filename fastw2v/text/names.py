"""Lists of names, each with its aliases."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from fastw2v._util.options import is_whole
from fastw2v.io.delimited import split_rows
from fastw2v.text.characters import HAN, KANA, SOUTHEAST_ASIAN
from fastw2v.text.wordlists import Headings, read_entries

_HEADINGS = Headings(
    r"((main|full|canonical|character)[ _]?)?names?|characters?|person|entity|word"
    r"|姓名|人名|名字|名[称稱]|人物|角色|本名|主名",
    r"(alias(es)?|(nick|other|alt\w*)[ _]?names?|aka|variants?|synonyms?"
    r"|[别別][名称稱]|[昵暱][称稱]|[绰綽]?[号號]|字)[ _]?\d*",
)
# These patterns are compiled on first use, as each takes milliseconds.
_UNSPACED = f"[{HAN}{KANA}{SOUTHEAST_ASIAN}]"
_GAP = rf"(?<={_UNSPACED})[\s,;:，；：、]+|[\s,;，；：、](?={_UNSPACED})"
# The end of a line of a jieba dictionary. Without Chinese before it, only a noun's tag shows it.
_JIEBA_END = (
    rf"((?<={_UNSPACED})[\s,;]+(\d+[\s,;]+[A-Za-z]{{1,5}}|n[a-z]{{0,3}}|[a-z])"
    r"|(?<=\S)[\s,;]+\d+[\s,;]+(n[a-z]{0,3}|eng))[\s,;]*$"
)
_LIST_MARK = re.compile(r"^\s*([-*•]\s|\d{1,4}([.)]\s|、))")
_FREQUENCY = re.compile(r"0|[1-9]\d*(\.\d+)?")


def is_auto(names: object) -> bool:
    """Whether the names are left to be found. A file of that name is "./auto"."""
    return isinstance(names, str) and names == "auto"


def read_names(source: Any, encoding: str | None = None) -> dict[str, list[str]]:
    """Each main name with its aliases, as written, from a file, a list or a mapping.

    An item of a list is one name, or a list of a name and its aliases.
    """
    rows: Iterable[Any]
    if isinstance(source, str | os.PathLike):
        lines = read_entries(source, encoding, _HEADINGS)
        rows = [row for line in lines if (row := _split(line, os.fspath(source)))]
        if not rows:
            raise ValueError(f"{os.fspath(source)} has no names. Check that it is the right file.")
    elif isinstance(source, Mapping):
        rows = [[name, *_as_row(aliases)] for name, aliases in source.items()]
    else:
        rows = map(_as_row, source)
    spellings: dict[str, dict[str, None]] = {}
    for given in rows:
        row = [str(name) if is_whole(name) else name for name in given]
        for name in row:
            if not isinstance(name, str):
                raise TypeError(f"Names must be str or int, but one is {name!r:.80}. Remove it.")
        if cells := [" ".join(name.split()) for name in row if name.strip()]:
            spellings.setdefault(cells[0], {}).update(dict.fromkeys(cells))
    return {name: list(written)[1:] for name, written in spellings.items()}


def _split(line: str, file: str) -> list[str]:
    """A line's cells: between tabs if it has any, else between commas, semicolons or bars."""
    line = re.sub(_JIEBA_END, "", _LIST_MARK.sub("", line))
    separator = "\t" if "\t" in line else ","
    if separator == ",":  # The marks inside a quoted name stay.
        line = re.sub(r'("[^"]*")|[;|，；、]', lambda found: found[1] or ",", line)
    is_quoted = '"' in line and line.count('"') % 2 == 0
    cells = next(split_rows([line], separator, file))[1] if is_quoted else line.split(separator)
    names = [name.strip() for cell in cells for name in re.split(_GAP, cell) if name.strip()]
    return names[:1] + [alias for alias in names[1:] if not _FREQUENCY.fullmatch(alias)]


def _as_row(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
