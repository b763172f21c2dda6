"""Finding a named column in the first rows of a table."""

import numbers
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fastw2v.corpus.blocks import is_missing

Column = str | int
Row = Sequence[str]

# A header is looked for in this many rows.
HEAD_ROWS = 60
_SHOWN_COLUMNS = 40


def _fold(name: Any) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def match_column(names: Sequence[Any], column: Column, table: str) -> int | None:
    """The position of `column` among `names`, whatever its letter case and stray spaces."""
    wanted = _fold(column)
    near = [index for index, name in enumerate(names) if _fold(name) == wanted]
    found = [index for index in near if names[index] == column] or near
    if len(found) > 1:
        raise ValueError(f"{table} has {len(found)} columns named {column!r}. Rename all but one.")
    return found[0] if found else None


def width(row: Row) -> int:
    """The number of cells, without the blank ones at the end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def find_header(rows: Sequence[Row], column: Column, table: str) -> tuple[int, int] | None:
    """The row and position of a column's name. Only titles and notes may stand above it."""
    best, widest = None, 0
    for number, row in enumerate(rows):
        if _is_note(rows, number) and widest < 2 and match_column(row, column, table) is None:
            continue
        # Below a row as wide, the name would be a value. One column under a title is an exception.
        may_be_header = width(row) > widest or (widest == 1 and best is None)
        is_open = best is None or width(rows[best[0]]) == 1  # What was found may be a title.
        if may_be_header and is_open and (position := match_column(row, column, table)) is not None:
            best = number, position
        widest = max(widest, width(row))
    return best


def _is_note(rows: Sequence[Row], number: int) -> bool:
    """A line such as "Exported:,2 May", or any line of a block that a blank row sets apart."""
    if rows[number] and rows[number][0].strip().endswith((":", "：")):
        return True
    blanks = [at for at, row in enumerate(rows[:8]) if not width(row)]
    return bool(blanks) and number < blanks[0] < 5 and width(rows[number]) < 3


def likely_header(rows: Sequence[Row]) -> Row:
    """The first row that is as wide as the table."""
    widths = sorted(filter(None, map(width, rows)))
    usual = widths[len(widths) // 2] if len(widths) > 3 else max(widths, default=0)
    return next((row for row in rows if width(row) >= usual), [])


def position_of(column: Column, rows: Sequence[Row]) -> int | None:
    """The column's number, if that is what was given and the table has such a column."""
    is_number = isinstance(column, int) or (column.isdecimal() and len(column) < 6)
    return int(column) if is_number and int(column) < max(map(len, rows), default=0) else None


def missing_column(table: str, names: Iterable[Any], column: Column | None) -> ValueError:
    shown = [repr(str(name).strip()[:60]) for name in names if str(name).strip()]
    listed = ", ".join(shown[:_SHOWN_COLUMNS]) + (", ..." if len(shown) > _SHOWN_COLUMNS else "")
    problem = "is a table" if column is None else f"has no column {column!r}"
    return ValueError(
        f"{table} {problem}. Its columns are: {listed or 'none'}. Name the one that holds the text "
        "with column= (in a table without a header, give its number, counted from 0)."
    )


def cell_text(cell: Any) -> Any:
    """Numbers and dates as text, missing values as empty text, and anything else unchanged."""
    if isinstance(cell, str):
        return cell
    if is_missing(cell):
        return ""
    is_scalar = isinstance(cell, numbers.Number) or type(cell).__module__ == "datetime"
    return str(cell) if is_scalar else cell


def cells_below(rows: Iterable[Row], position: int, header: Row | None) -> Iterator[str]:
    """One text for each row, less repeats of the header and the blank rows at the end."""
    blanks = 0
    for row in rows:
        cell = row[position] if position < len(row) else ""
        if not cell and not any(row):
            blanks += bool(row)
        elif row != header or len(row) == 1:
            if blanks:
                yield from [""] * blanks
                blanks = 0
            yield cell
