"""Finding a named column in a table of any format, and what its cells stand for."""

import ast
import json
import numbers
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, tee
from typing import Any

Column = str | int
Row = Sequence[str]

# A header is looked for in this many rows.
HEAD_ROWS = 60
_HEAD_RECORDS = 1_000
_HEAD_LISTS = 10
_SHOWN_COLUMNS = 40
_TOKEN = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|(?<!\w)-?\d++""")
# As Python, JSON or NumPy print a list, or as Python prints a tuple.
_ITEMS = rf"\s*+(?:u?(?:{_TOKEN.pattern}|np\.\w+\((?:{_TOKEN.pattern})\))[,\s]*+)*+"
_LIST = re.compile(rf"\s*(?:\[{_ITEMS}\]|\((?=.*,|\)){_ITEMS}\))\s*")


def fold(name: Any) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def match_column(names: Sequence[Any], column: Column, table: str) -> int | None:
    """The position of `column` among `names`, whatever its letter case and stray spaces."""
    wanted = fold(column)
    near = [index for index, name in enumerate(names) if fold(name) == wanted]
    found = [index for index in near if names[index] == column] or near
    if len(found) > 1:
        raise ValueError(f"{table} has {len(found)} columns named {column!r}. Rename all but one.")
    return found[0] if found else None


def width(row: Row) -> int:
    """The number of cells, without the blank ones at the end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def locate(head: Sequence[Row], column: Column | None, table: str) -> tuple[int, int] | None:
    """How many rows come before the data, and the column's position. None if it is missing."""
    if column is None:
        return None
    if isinstance(column, str):
        title = None  # A lone cell of that name is the header only if no wider row has it.
        for number, row in enumerate(head):
            if number and _is_header_of(head[number - 1], row, is_first=number == 1):
                continue
            if (position := match_column(row, column, table)) is not None:
                if width(row) > 1:
                    return number + 1, position
                title = title or (number + 1, position)
        if title or not re.fullmatch(r"\d{1,5}", column):
            return title
    return (0, int(column)) if int(column) < max(map(len, head), default=0) else None


def _is_header_of(above: Row, row: Row, is_first: bool) -> bool:
    """Whether `row` holds values, as it does below anything but a title or a note like "Date:"."""
    # The top of a two-row header has gaps. Further down, a gap is an empty value.
    size = sum(bool(cell.strip()) for cell in above) if is_first else width(above)
    return size >= max(2, width(row)) and not above[0].strip().endswith((":", "："))


def likely_header(rows: Sequence[Row]) -> Row:
    """The first row that is as wide as the table."""
    widths = sorted(filter(None, map(width, rows)))
    usual = widths[len(widths) // 2] if len(widths) > 3 else max(widths, default=0)
    return next((row for row in rows if width(row) >= usual), [])


def missing_column(table: str, names: Iterable[Any], column: Column | None) -> ValueError:
    shown = [repr(str(name).strip()[:60]) for name in names if str(name).strip()]
    listed = ", ".join(shown[:_SHOWN_COLUMNS]) + (", ..." if len(shown) > _SHOWN_COLUMNS else "")
    problem = "is a table" if column is None else f"has no column {column!r}"
    is_unasked = column is None and os.path.isfile(table)
    return ValueError(
        f"{table} {problem}. Its columns are: {listed or 'none'}. Name the one that holds the text "
        "with column= (in a table without a header, give its number, counted from 0)."
        + " To pass over the tables in a folder, use a pattern such as **/*.txt."
        * is_unasked
    )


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
            position = None if column is None else match_column(keys, column, name)
            key = None if position is None else keys[position]
        if not (found := found or key is not None):
            seen |= dict.fromkeys(record)
            if column is None or number == _HEAD_RECORDS:
                break
        yield "" if key is None else cell_text(record[key])
    if seen and not found:
        raise missing_column(name, seen, column)


def is_missing(cell: Any) -> bool:
    """None, NaN, or pandas' NA or NaT."""
    kind = type(cell).__name__
    return kind in ("NoneType", "NAType", "NaTType") or (kind.startswith("float") and cell != cell)


def cell_text(cell: Any) -> Any:
    """Numbers and dates as text, missing values as empty text, and anything else unchanged."""
    if isinstance(cell, str):
        return cell
    if is_missing(cell):
        return ""
    is_scalar = isinstance(cell, numbers.Number) or type(cell).__module__ == "datetime"
    return str(cell) if is_scalar else cell


def parse_list(text: str) -> list[str] | None:
    """The items of a printed list of strings or whole numbers. None for any other text."""
    if not _LIST.fullmatch(text):
        return None
    try:
        return [_unquote(token) for token in _TOKEN.findall(text)]
    except (SyntaxError, ValueError):
        return None


def _unquote(token: str) -> str:
    if "\\" not in token:
        return token[1:-1] if token[0] in "'\"" else token
    is_json = token[0] == '"' and not re.search(r"\\[xU]", token)
    return json.loads(token) if is_json else ast.literal_eval(token)


def restore_lists(cells: Iterable[Any], table: str) -> Iterator[Any]:
    """The cells, as token lists if they are lists that were saved as text: "['red', 'fox']"."""
    ahead, cells = tee(cells)
    filled = islice((cell for cell in ahead if not isinstance(cell, str) or cell), _HEAD_LISTS)
    if all(isinstance(cell, str) and parse_list(cell) is not None for cell in filled):
        return (_as_list(cell, table) for cell in cells)
    return cells


def _as_list(cell: Any, table: str) -> Any:
    tokens = parse_list(cell) if cell and isinstance(cell, str) else cell
    if tokens is None:
        raise ValueError(
            f"{table} has a column of token lists, but {cell!r:.80} is not a whole list. "
            "Repair that cell, or save each list as its tokens with spaces between them."
        )
    return tokens
