"""Writing a table in which a spreadsheet program finds no formula."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fastw2v._util.extras import require
from fastw2v._util.printing import printable
from fastw2v.io.atomic import StrPath, atomic_open

MAX_XLSX_ROWS = 1_048_576

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
# A spreadsheet program may part cells at a comma or a semicolon, whichever the file uses. Only in
# a row's first cell do quotes stop that; in the others, each part could start a formula.
_FIRST_FORMULA = re.compile(r"^(?=\s*[-=+@])")
_LATER_FORMULA = re.compile(r"""(?:^|(?<=[,;]))(?=[\s"]*[-=+@])""")


def write_sheet(path: StrPath, rows: Sequence[Sequence[Any]]) -> None:
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        _write_workbook(path, rows)
    elif suffix in _SEPARATORS:
        # Without the byte order mark, Excel garbles all but ASCII.
        with atomic_open(path, "w", encoding="utf-8-sig", newline="") as file:
            plain = csv.writer(file, delimiter=_SEPARATORS[suffix])
            quoting = csv.writer(file, delimiter=_SEPARATORS[suffix], quoting=csv.QUOTE_NONNUMERIC)
            for first, *later in rows:
                cells = [_inert(first, _FIRST_FORMULA), *(_inert(v, _LATER_FORMULA) for v in later)]
                (quoting if re.search("[,;]", str(first)) else plain).writerow(cells)
    else:
        raise ValueError(f"{path} must end in .csv, .tsv or .xlsx, which sets the format.")


def _inert(value: Any, formula_start: re.Pattern[str]) -> Any:
    return formula_start.sub("'", printable(value)) if isinstance(value, str) else value


def _is_text(value: Any) -> bool:
    """Also a long id, of which a number's cell would keep only 15 digits."""
    return isinstance(value, str) or (isinstance(value, int) and abs(value) >= 10**15)


def _write_workbook(path: StrPath, rows: Sequence[Sequence[Any]]) -> None:
    if len(rows) > MAX_XLSX_ROWS:
        raise ValueError(f"An xlsx sheet holds {MAX_XLSX_ROWS:,} rows at most. Save as .csv.")
    openpyxl = require("openpyxl", "tables")

    def text_cell(text: str) -> Any:
        cell = openpyxl.cell.WriteOnlyCell(sheet, printable(text))
        cell.data_type = "s"
        return cell

    with atomic_open(path) as file:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([text_cell(value) if _is_text(value) else value for value in row])
        book.save(file)
