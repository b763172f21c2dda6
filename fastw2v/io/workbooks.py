"""Reading a column of an xlsx workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from fastw2v._util.extras import require
from fastw2v.io import columns
from fastw2v.io.columns import Column, Row

# Lower than for compressed text, because a workbook's strings are all held in memory.
MAX_WORKBOOK_EXPANSION = 100
FREE_WORKBOOK_BYTES = 256 << 20
_MAX_ROWS = 1 << 20
_ERROR_VALUES = {"#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"}
_CONTROL_ESCAPE = re.compile("_x00[01][0-9A-F]_")


def is_workbook(head: bytes, name: str) -> bool:
    is_named = name.lower().endswith((".xlsx", ".xlsm"))
    return head.startswith(b"PK\x03\x04") and (is_named or b"xl/worksheets/" in head)


def read_column(blocks: Iterable[bytes], name: str, column: Column | None) -> Iterator[str]:
    """The cells under `column` in every visible sheet that has it."""
    openpyxl = require("openpyxl", "tables")
    content = io.BytesIO()
    content.writelines(blocks)
    allowed = max(FREE_WORKBOOK_BYTES, MAX_WORKBOOK_EXPANSION * content.tell())
    with _reading(name), zipfile.ZipFile(content) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    _check_size(unpacked, allowed, name)
    with _reading(name):
        sheets = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets
    names: dict[str, None] = {}
    found, text_size = False, 0
    for sheet in (sheet for sheet in sheets if sheet.sheet_state == "visible"):
        rows = _rows(sheet, name)
        head = list(islice(rows, columns.HEAD_ROWS))
        names |= dict.fromkeys(columns.likely_header(head))
        if isinstance(column, str) and (place := columns.find_header(head, column, name)):
            cells = columns.cells_below(chain(head[place[0] + 1 :], rows), place[1], head[place[0]])
        elif column is not None and (position := columns.position_of(column, head)) is not None:
            cells = columns.cells_below(chain(head, rows), position, None)
        else:
            continue
        found = True
        for cell in cells:  # Many cells can share one stored string.
            _check_size(text_size := text_size + len(cell), allowed, name)
            yield _CONTROL_ESCAPE.sub(" ", cell)
    if not found:
        raise columns.missing_column(name, names, column)


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs record too few rows.
    rows = sheet.iter_rows(values_only=True)
    for _ in range(_MAX_ROWS // 64 + 1):
        with _reading(name):
            some = list(islice(rows, 64))
        if not some:
            return
        for row in some:
            yield ["" if cell is None or cell in _ERROR_VALUES else str(cell) for cell in row] or [
                ""
            ]
    raise ValueError(f"{name} has a sheet of over {_MAX_ROWS:,} rows. Save it as CSV.")


def _check_size(size: int, allowed: int, name: str) -> None:
    if size > allowed:
        raise ValueError(
            f"{name} expands to over {MAX_WORKBOOK_EXPANSION} times its size, which real "
            "workbooks do not. Save it as CSV if it is what you meant to read."
        )


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # About styles, not about cells.
            yield
    except MemoryError:
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each have their own.
        raise ValueError(
            f"{name} is cut short, damaged or not a workbook ({error}). "
            "Save it again, as xlsx or CSV."
        ) from error
