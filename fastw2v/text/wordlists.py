"""Files that list words: the one reader, and stop words and jieba dictionaries on top of it."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from fastw2v._util.options import is_whole
from fastw2v.io import columns, delimited, tables

_BUILT_IN = ("english", "chinese")
_ENTRY = re.compile(r"(.+?)(?: (\d+)(?:\.0*)?)?(?: [a-z]+)?")
_MAX_FREQUENCY = 10**12
# "#", "C#", "#tag", "#tag 100" and "#tag #other" are words.
_COMMENT = re.compile(
    r'^[\s"]*(#+|//) .*\w.*|^\s*#[^\s,;]+ +[^\W\d].*|^\s*##.*\w.*|\s(#|//) .*\w.*'
)
_CODE_FENCE = re.compile(r"```\w*\s*")  # Around a list that was copied from a page or a chat.
# What may follow a stop word: a comment in Snowball's style, or a count.
_REMARK = re.compile(r"(^|\s)\|.*\w.*|(?<=\w)\s+\|\s*$|(?<=[^\W\d])[\t,; ]+\d+\s*$")
_PRINTED = re.compile(r"""\s*(\w+ *= *)?[\[{]\s*[\[{]?\s*["'][^"'\n]+["']\s*[,:]""")
# Labels of columns that only describe an entry.
_DESCRIPTION = (
    r"|id|no\.?|index|count|freq\w*|group|faction|type|category|role|gender|notes?|tag|pos"
    r"|lexicon|language|source|序号|阵营|类别|备注|词性"
)
_TITLE_ROWS = 5


class Headings(NamedTuple):
    """Patterns for a header: over the words, and over the other columns that are wanted."""

    main: str
    more: str | None = None


_STOP_WORDS = Headings(r"(stop[ _]?)?words?|停用词")
_USER_WORDS = Headings(r"words?|terms?|词语?|词汇|词条", r"freq\w*|count|词频|频率")


def read_entries(
    path: str | os.PathLike[str], encoding: str | None, headings: Headings
) -> list[str]:
    """One line for each entry, without comments or a header.

    The entries of JSON, and the wanted cells of a table with a header, get tabs between them.
    """
    name = os.fspath(path)
    lines = tables.read_as_lines(path, encoding)
    if (entries := _printed_entries("\n".join(lines), headings)) is not None:
        return entries
    lines = [_COMMENT.sub("", line) if "#" in line or "//" in line else line for line in lines]
    lines = [line for line in lines if line.strip() and not _CODE_FENCE.fullmatch(line)]
    if _PRINTED.match(text := "\n".join(lines)):
        if (entries := _printed_entries(text, headings)) is not None:
            return entries
        raise ValueError(
            f"{name} starts like JSON, but is not one whole list of words. Repair it, or write "
            "one entry on each line."
        )
    for number, line in enumerate(lines[:_TITLE_ROWS]):
        separator = next((mark for mark in "\t,;，|" if mark in line), " ")
        labels = [columns.fold(cell.strip('" ')) for cell in line.strip(" ").split(separator)]
        if (main := _main_column(labels, headings, separator)) is None:
            continue
        if separator != " ":
            rows = [row for _, row in delimited.split_rows(lines[number + 1 :], separator, name)]
            return _wanted_cells(rows, labels, main, headings, name)
        if number == 0 and len(lines) > 1:
            return lines[1:]
    return lines


def _main_column(labels: list[str], headings: Headings, separator: str) -> int | None:
    """Where the words are, if these labels are a header and not just words."""
    if labels == ["", "0"]:  # How pandas heads a column that has no name.
        return 1
    main = next((at for at, x in enumerate(labels) if re.fullmatch(headings.main, x)), None)
    known = "|".join([headings.main, headings.more or "", _DESCRIPTION])
    may_have_others = main is not None and headings.more and separator != " "
    checked = labels[:main] if may_have_others else labels
    return main if all(re.fullmatch(known, label) for label in checked) else None


def _printed_entries(text: str, headings: Headings) -> list[str] | None:
    """The entries of a file that is one JSON value, or a list or set as Python prints it."""
    listed = re.sub(r"(?s)^\{(.*)\}$", r"[\1]", re.sub(r"^\w+ *= *", "", text).strip())
    if (words := columns.parse_list(listed)) is not None:
        return [word + "\t" for word in words]
    data = None
    with suppress(ValueError, RecursionError):
        data = json.loads(text)
    if isinstance(data, dict) and headings.more:
        data = [[key, *(more if isinstance(more, list) else [more])] for key, more in data.items()]
    if isinstance(data, list) and not any(isinstance(row, dict) for row in data):
        return [tables.tab_line(row if isinstance(row, list) else [row]) + "\t" for row in data]
    return None


def _wanted_cells(
    rows: list[list[str]], labels: list[str], main: int, headings: Headings, name: str
) -> list[str]:
    more = [
        at
        for at, label in enumerate(labels)
        if headings.more and re.fullmatch(headings.more, label)
    ]
    for at, label in enumerate(labels if headings.more and not more else []):
        values = [row[at] for row in rows if at < len(row) and re.search(r"[^\W\d]", row[at])]
        is_varied = len(set(values)) == len(values) > 0  # Unlike a group's name or a tag.
        if at > main and is_varied and not re.fullmatch(_DESCRIPTION, label):
            raise ValueError(
                f"{name} has a column {label!r}, which may or may not belong to the list. Head it "
                "'aliases' if it holds other names; otherwise remove it."
            )
    entries = []
    for row in rows:
        if main < len(row) and columns.fold(row[main]) not in ("", labels[main]):
            # The last column may run on, as aliases do.
            cells = [cell for at, cell in enumerate(row) if at in more or at >= len(labels)]
            parts = [
                part
                for cell in cells
                for part in columns.parse_list(cell) or re.split("[,;|，；、]", cell)
            ]
            entries.append(tables.tab_line([row[main], *parts]) + "\t")
    return entries


def _lines(source: Any, option: str, encoding: str | None, headings: Headings) -> list[str]:
    if isinstance(source, str | os.PathLike):
        if not os.path.exists(source):
            raise FileNotFoundError(
                f"{option}={os.fspath(source)!r:.200} is not a file. Pass a path or a list"
                + (", or 'english' or 'chinese'." if option == "stopwords" else ".")
            )
        return read_entries(source, encoding, headings)
    lines = [str(line) if is_whole(line) else line for line in source]
    for line in lines:
        if not isinstance(line, str):
            raise TypeError(f"{option} must hold str or int, but one is {line!r:.80}. Remove it.")
    return lines


def read_stopwords(source: Any, encoding: str | None = None) -> frozenset[str]:
    """A built-in list, a list of words, or a file of words between spaces, commas or line ends."""
    if isinstance(source, str) and source.lower() in _BUILT_IN:
        source, encoding = Path(__file__).with_name(f"stopwords_{source.lower()}.txt"), "utf-8"
    lines = _lines(source, "stopwords", encoding, _STOP_WORDS)
    if not isinstance(source, str | os.PathLike):
        return frozenset(lines)
    words = set()
    for piece in " ".join(_REMARK.sub("", line) for line in lines).split():
        if re.search(r"\w", piece):
            words |= {
                re.sub(r"""^(["'])(.+)\1$""", r"\2", part)
                for part in re.split("[,;|，；、]", piece)
            }
        else:  # The list may hold punctuation.
            words.add(piece)
    return frozenset(words - {""})


def read_user_dict(source: Any, encoding: str | None = None) -> tuple[tuple[str, int | None], ...]:
    """The words of a jieba dictionary, each with its frequency if it has one."""
    words: dict[str, int | None] = {}
    for line in _lines(source, "user_dict", encoding, _USER_WORDS):
        # A spreadsheet writes the same three fields between commas or semicolons.
        line = re.sub(
            r"[,;](?=\d*([,;][a-z]*)?\s*$)|[,;](?=[a-z]+\s*$)", " ", line.replace('"', "")
        )
        if entry := _ENTRY.fullmatch(" ".join(line.split())):
            words[entry[1]] = min(int(entry[2][:20]), _MAX_FREQUENCY) if entry[2] else None
    return tuple(words.items())
