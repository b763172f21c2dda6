"""Reading analogy questions and rated word pairs."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fastw2v.io import columns, delimited, tables

MAX_LINE_CHARACTERS = 100_000

_SEPARATORS = "\t;,| "
_COMMENT = re.compile(r'[\s"]*#+( |$)')
_NUMBER = re.compile(r"[-+]?(\d{1,30}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_DAMAGED_NUMBER = re.compile(r"(?i)^(-?inf|nan?|n/a|null|#n/a|#\S+[!?])$|\d[.,．]\d")
# What a header may call each kind of column.
_ANSWERS = ("target", "answer", "expected")
_WORD = re.compile(
    r"(word|w|term|concept|item|词语?)?[ _]?([a-d]|(?<=\D)[1-4])|" + "|".join(_ANSWERS)
)
_RATING = re.compile(
    r"(?!.*assoc|.*(\b|_)(sd|std|var))(.*(score|rating|similarity|relatedness|相似)|sim|human|mean|gold).*"
)
_GROUP = re.compile(r"relation|type|category|section|pos")
_ROW_NUMBER = re.compile(r"|id|index|no\.?|unnamed: 0|序号")
# The separator is told from this many lines.
_SAMPLE_LINES = 200

Rows = list[tuple[int, list[str]]]


class Analogies(NamedTuple):
    words: list[Sequence[str]]
    sections: dict[str, list[int]]


class WordPairs(NamedTuple):
    words: list[Sequence[str]]
    ratings: list[float]


class _Layout(NamedTuple):
    """Which columns hold what."""

    width: int
    words: list[int]
    rating: int | None = None
    section: int | None = None


def read_evaluation_set(
    path: str | os.PathLike[str], encoding: str | None
) -> Analogies | WordPairs:
    """Comments, blank rows and a title or header are skipped; any other odd line is an error."""
    name = os.fspath(path)
    rows = _read_rows(name, encoding)
    headings = [at for at, (_, cells) in enumerate(rows) if _is_heading(cells)]
    if headings:
        is_title = sum(len(cells) == 4 for _, cells in rows[: headings[0]]) < 2
        return _analogies(name, rows[headings[0] if is_title else 0 :], _Layout(4, [0, 1, 2, 3]))
    sizes = Counter(len(cells) for _, cells in reversed(rows) if len(cells) > 2).most_common(1)
    if not sizes:
        raise ValueError(
            f"{name} is not an evaluation set. Each line should hold an analogy of four words "
            "(man king woman queen), or two words and a rating (tiger cat 7.35)."
        )
    width = sizes[0][0]
    full = [cells for _, cells in rows if len(cells) == width]
    table = list(zip(*(full[1:] or full), strict=True))
    numeric = [at for at in range(width) if 2 * sum(map(_is_number, table[at])) >= len(table[at])]
    header, rows = _take_header(rows, width, numeric)
    # A comment needs no space after its "#" unless it could be a row, as "#tag word 5" is.
    rows = [row for row in rows if len(row[1]) == width or not row[1][0].startswith("#")]
    layout = _layout(name, header, [cells for _, cells in rows], width, numeric)
    if layout.rating is None:
        return _analogies(name, rows, layout)
    words: list[Sequence[str]] = [_words(name, line, cells, layout) for line, cells in rows]
    return WordPairs(words, [_rating(cells[layout.rating]) for _, cells in rows])


def _read_rows(name: str, encoding: str | None) -> Rows:
    lines = ["" if _COMMENT.match(line) else line for line in tables.read_as_lines(name, encoding)]
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise _odd_line(name, number, [line], f"at most {MAX_LINE_CHARACTERS:,} characters")
    sample = [line.strip() for line in lines if line.strip()][:_SAMPLE_LINES]
    # Spaces come last, as they also split a line that has a space after each comma.
    fits = {mark: sum(line.count(mark) > 1 for line in sample) for mark in _SEPARATORS}
    mark = next(mark for mark in _SEPARATORS if 2 * fits[mark] >= max(fits.values()))
    split = enumerate(map(str.split, lines), 1)
    rows = []
    for number, row in split if mark == " " else delimited.split_rows(lines, mark, name):
        cells = [cell.strip() for cell in row[: columns.width(row)]]
        # pandas numbers even an empty row.
        if cells and not (len(cells) == 1 < len(row) and cells[0].isdigit()):
            rows.append((number, cells))
    return rows


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _rating(cell: str) -> float:
    return float(cell.replace(",", "."))


def _is_heading(cells: list[str]) -> bool:
    """As ": capitals" is, and ":) happy 7.5" is not."""
    return cells[0] == ":" or (cells[0].startswith(":") and len(cells) < 3)


def _take_header(rows: Rows, width: int, numeric: list[int]) -> tuple[list[str], Rows]:
    """The header's labels, if there is one, and the rows below it and any title."""
    for at, (_, cells) in enumerate(rows[: columns.HEAD_ROWS]):
        labels = [columns.fold(cell).lstrip("#") for cell in cells]
        if labels[not labels[0] :] == [str(n) for n in range(width - (not labels[0]))]:
            return [], rows[at + 1 :]  # How pandas heads columns that have no names.
        has_numbers = any(map(_is_number, cells[:4]))
        if not has_numbers and sum(bool(_WORD.fullmatch(label)) for label in labels) in (2, 4):
            return labels, rows[at + 1 :]
        if len(cells) == width and all(_is_number(cells[column]) for column in numeric):
            # Below a header, an odd line is damaged data.
            above = [n for n in range(at)[-2:] if len(rows[n][1]) == width]
            if not above:
                return [], rows[at:]
            if any(_DAMAGED_NUMBER.search(rows[above[0]][1][column]) for column in numeric):
                return [], rows[above[0] :]
            return [columns.fold(cell) for cell in rows[above[0]][1]], rows[above[0] + 1 :]
    return [], rows


def _layout(
    name: str, header: list[str], rows: list[list[str]], width: int, numeric: list[int]
) -> _Layout:
    """By the header's names, or else by the columns' content where that leaves one choice."""

    def named(pattern: re.Pattern[str]) -> list[int]:
        return [at for at, label in enumerate(header) if pattern.fullmatch(label)]

    def variety(at: int) -> int:
        return len({cells[at] for cells in rows if at < len(cells)})

    is_numbered = (
        width > 3 and all(cells[0].isdigit() for cells in rows) and variety(0) == len(rows)
    )
    others = {*named(_ROW_NUMBER), *named(_GROUP), *([0] if is_numbered else [])}
    free = [at for at in range(width) if at not in others]
    # In the order of their numbers or letters, and the answer last.
    words = sorted(named(_WORD), key=lambda at: (header[at] in _ANSWERS, header[at][-1]))
    if len(words) not in (2, 4):
        words = [at for at in free if at not in numeric]
    if len(free) == 3 and len(words) < 2:  # Numbers can be words too, as a graph's nodes are.
        words = free[:2]
    ratings = [at for at in numeric if at in free and at not in words]
    ratings = [at for at in ratings if at in named(_RATING)] or ratings
    if len(ratings) > 2 and all(_is_mean(cells, ratings) for cells in rows):
        ratings = ratings[:1]
    if (
        ratings
        and not header
        and all(variety(at) <= min(map(variety, words[:2])) for at in words[2:])
    ):
        words = words[:2]  # Further columns of text repeat themselves, as tags do.
    width = max(width, len(header))
    if rows and len(words) == 2 and len(ratings) == 1:
        return _Layout(width, words, rating=ratings[0])
    if rows and len(words) == 4 and (not ratings or set(words) == set(named(_WORD))):
        return _Layout(width, words, section=next(iter(named(_GROUP)), None))
    raise ValueError(
        f"The columns of {name} cannot be told apart. Give it a header that names word1, word2 and "
        "one score for rated pairs, or word1 to word4 for analogies."
    )


def _is_mean(cells: list[str], ratings: list[int]) -> bool:
    """Whether the first rating is the mean of the others, which are then each rater's."""
    if len(cells) <= ratings[-1] or not all(_is_number(cells[at]) for at in ratings):
        return False
    mean, *others = (_rating(cells[at]) for at in ratings)
    return abs(mean - sum(others) / len(others)) < 0.06  # It may be rounded to one decimal.


def _words(name: str, line: int, cells: list[str], layout: _Layout) -> list[str]:
    """A row's words, once the row is known to be whole."""
    padded = cells + [""] * layout.width
    words = [padded[at] for at in layout.words]
    if layout.rating is None:
        if not all(words) or len(cells) > layout.width:
            raise _odd_line(name, line, cells, "four words or a ': section' heading")
        return words
    # A decimal comma between commas makes one cell too many.
    is_split = len(cells) > layout.width and cells[layout.rating + 1].isdigit()
    if not all(words) or is_split or not _is_number(padded[layout.rating]):
        raise _odd_line(name, line, cells, "two words and a rating, like the other lines")
    return words


def _analogies(name: str, rows: Rows, layout: _Layout) -> Analogies:
    found = Analogies([], {})
    section = None
    for line, cells in rows:
        if _is_heading(cells):
            section = " ".join(cells).strip(":" + _SEPARATORS)
        elif len(cells) == layout.width or not cells[0].startswith("#"):
            words = _words(name, line, cells, layout)
            if layout.section is not None:
                section = "".join(cells[layout.section : layout.section + 1]) or None
            if section is not None:
                found.sections.setdefault(section, []).append(len(found.words))
            found.words.append(words)
    if not found.words:
        raise ValueError(f"{name} has headings but no analogies. Add lines of four words.")
    return found


def _odd_line(name: str, number: int, cells: list[str], expected: str) -> ValueError:
    return ValueError(
        f"{name}, line {number:,}: expected {expected}, but found {' '.join(cells)!r:.80}. Correct "
        "the line, or start it with # and a space to skip it."
    )
