"""Reading analogy questions and rated word pairs."""

import csv
import re
from collections.abc import Sequence
from os import PathLike
from typing import NamedTuple

from fastw2v.io.decoding import read_lines

MAX_LINE_CHARACTERS = 100_000

_SEPARATORS = "\t;,| "
_RATING = re.compile(r"[-+]?(\d{1,30}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
# The kind and the separator are told from this many lines.
_SAMPLE_LINES = 200

Lines = list[tuple[int, str]]


class Analogies(NamedTuple):
    words: list[Sequence[str]]
    sections: dict[str, list[int]]


class WordPairs(NamedTuple):
    words: list[Sequence[str]]
    ratings: list[float]


def read_evaluation_set(path: str | PathLike[str], encoding: str | None) -> Analogies | WordPairs:
    """Comments, blank rows and a title or header are skipped; any other odd line is an error."""
    lines = [
        (number, line.strip())
        for number, line in enumerate(read_lines(path, encoding), 1)
        if line.strip(_SEPARATORS + '"') and not line.lstrip(' "').startswith("#")
    ]
    for number, line in lines:
        if len(line) > MAX_LINE_CHARACTERS:
            raise _odd_line(path, number, line[:80], f"at most {MAX_LINE_CHARACTERS:,} characters")
    sample = [line for _, line in lines[:_SAMPLE_LINES]]
    pairs = {s: sum(_rating_column(_cells(line, s)) > 0 for line in sample) for s in _SEPARATORS}
    questions = {s: sum(len(_cells(line, s)) == 4 for line in sample) for s in _SEPARATORS}
    has_sections = any(line.startswith(":") for line in sample)
    if not has_sections and 2 * max(pairs.values()) > max(questions.values()):
        return _read_pairs(path, lines, _best_separator(pairs))
    if any(questions.values()):
        return _read_analogies(path, lines, _best_separator(questions))
    raise ValueError(
        f"{path} is not an evaluation set. Each line should hold an analogy of four words "
        "(man king woman queen), or two words and a rating (tiger cat 7.35)."
    )


def _best_separator(lines_read: dict[str, int]) -> str:
    """Spaces come last, as they also split a line that has a space after each comma."""
    return next(s for s in _SEPARATORS if 2 * lines_read[s] >= max(lines_read.values()))


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    try:
        cells = next(csv.reader([line.rstrip(separator)], delimiter=separator), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def _rating_column(cells: list[str]) -> int:
    """The first number after two words, or 0."""
    return next((at for at in range(2, len(cells)) if _RATING.fullmatch(cells[at])), 0)


def _read_pairs(path: str | PathLike[str], lines: Lines, separator: str) -> WordPairs:
    table = [(number, line, _cells(line, separator)) for number, line in lines]
    # The last rows show the shape of the data, which a title above may only resemble.
    shapes = [(len(cells), _rating_column(cells)) for *_, cells in table[-_SAMPLE_LINES:]]
    shapes = [shape for shape in reversed(shapes) if shape[1]] or [(3, 2)]
    width, column = max(shapes, key=shapes.count)
    start = next((at for at, row in enumerate(table) if _is_pair(row[2], width, column)), 0)
    if start > 1 and len(table[start - 2][2]) == width and len(table[start - 1][2]) >= column:
        start -= 1  # Below a header, an odd line is damaged data.
    for number, line, cells in table[start:]:
        if not _is_pair(cells, width, column):
            raise _odd_line(path, number, line, "two words and a rating, like the other lines")
    rows = [cells for *_, cells in table[start:]]
    first = int(column > 2 and all(cells[0].isdigit() for cells in rows))  # Row numbers.
    words: list[Sequence[str]] = [cells[first : first + 2] for cells in rows]
    return WordPairs(words, [float(cells[column].replace(",", ".")) for cells in rows])


def _is_pair(cells: list[str], width: int, column: int) -> bool:
    if len(cells) <= column or (len(cells) > width and cells[column + 1].isdigit()):
        return False  # The latter is a decimal comma between commas.
    return _RATING.fullmatch(cells[column]) is not None


def _read_analogies(path: str | PathLike[str], lines: Lines, separator: str) -> Analogies:
    found = Analogies([], {})
    headings = [at for at, (_, line) in enumerate(lines) if line.startswith(":")]
    if headings and sum(len(_cells(line, separator)) == 4 for _, line in lines[: headings[0]]) < 2:
        lines = lines[headings[0] :]  # What stands above is a title.
    section = None
    for number, line in lines:
        if line.startswith(":"):
            section = line.strip(":" + _SEPARATORS)
        elif len(cells := _cells(line, separator)) == 4:
            if section is not None:
                found.sections.setdefault(section, []).append(len(found.words))
            found.words.append(cells)
        elif found.words or section is not None:
            raise _odd_line(path, number, line, "four words or a ': section' heading")
    if not found.words:
        raise ValueError(f"{path} has headings but no analogies. Add lines of four words.")
    return found


def _odd_line(path: str | PathLike[str], number: int, line: str, expected: str) -> ValueError:
    return ValueError(
        f"{path}, line {number:,}: expected {expected}, but found {line!r:.80}. Correct the line, "
        "or start it with # to skip it."
    )
