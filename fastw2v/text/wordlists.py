"""Stop words and jieba dictionaries."""

import os
import re
from pathlib import Path
from typing import Any

from fastw2v.io.decoding import read_lines

_BUILT_IN = ("english", "chinese")
_ENTRY = re.compile(r"(.+?)(?: (\d+)(?:\.0*)?)?(?: [a-z]+)?")
_MAX_FREQUENCY = 10**12


def _lines(source: Any, option: str) -> list[str]:
    if isinstance(source, str | os.PathLike):
        if not os.path.exists(source):
            raise FileNotFoundError(
                f"{option}={os.fspath(source)!r:.200} is not a file. Pass a path or a list"
                + (", or 'english' or 'chinese'." if option == "stopwords" else ".")
            )
        return read_lines(source)
    lines = list(source)
    for line in lines:
        if not isinstance(line, str):
            raise TypeError(f"{option} must hold strings, but one is {line!r:.80}. Remove it.")
    return lines


def read_stopwords(source: Any) -> frozenset[str]:
    """A built-in list, a list of words, or a file of words between spaces, commas or line ends."""
    if isinstance(source, str) and source.lower() in _BUILT_IN:
        source = Path(__file__).with_name(f"stopwords_{source.lower()}.txt")
    lines = _lines(source, "stopwords")
    if not isinstance(source, str | os.PathLike):
        return frozenset(lines)
    pieces = " ".join(lines).split()
    # A piece also stays as it is, since the list may hold punctuation.
    parts = (part.strip('"') for piece in pieces for part in re.split("[,;，、]", piece))
    return frozenset(pieces) | frozenset(filter(None, parts))


def read_user_dict(source: Any) -> tuple[tuple[str, int | None], ...]:
    """The words of a jieba dictionary, each with its frequency if it has one."""
    words: dict[str, int | None] = {}
    for line in _lines(source, "user_dict"):
        # A spreadsheet writes the same three fields between commas or semicolons.
        line = re.sub(r"[,;](?=\d*([,;][a-z]*)?\s*$)|[,;](?=[a-z]+\s*$)", " ", line)
        if entry := _ENTRY.fullmatch(" ".join(cell.strip('"') for cell in line.split())):
            words[entry[1]] = min(int(entry[2][:20]), _MAX_FREQUENCY) if entry[2] else None
    return tuple(words.items())
