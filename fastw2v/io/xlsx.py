"""Tables in the sheets of an Excel workbook."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from typing import Any

from fastw2v._util.extras import require
from fastw2v.io import archives, columns, streams
from fastw2v.io.columns import Column, Row
from fastw2v.io.decoding import TextFile

# Lower than for compressed text, because a workbook's strings are all held in memory.
MAX_WORKBOOK_EXPANSION = 100
FREE_WORKBOOK_BYTES = 256 << 20
_MAX_ROWS = 1 << 20
_ERROR_VALUES = {"#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"}
_CONTROL_ESCAPE = re.compile("_x00[01][0-9A-F]_")
_REFERENCE_OR_CALL = re.compile(r"[A-Z](\$?\d|\()")


def matches(file: TextFile) -> bool:
    return archives.is_zip(file.content.peek(4)) and (
        file.name.lower().endswith((".xlsx", ".xlsm"))
        or b"xl/worksheets/" in file.content.peek(streams.BLOCK_BYTES)
    )


def read_column(file: TextFile, column: Column | None) -> Iterator[str]:
    """The cells under `column` in every visible sheet that has it."""
    names: dict[str, None] = {}
    found = False
    for rows in sheets(file):
        head = list(islice(rows, columns.HEAD_ROWS))
        names |= dict.fromkeys(columns.likely_header(head))
        if place := columns.locate(head, column, file.name):
            found, (skipped, position) = True, place
            header = head[skipped - 1] if skipped else None
            yield from columns.cells_below(chain(head[skipped:], rows), position, header)
    if not found:
        raise columns.missing_column(file.name, names, column)


def sheets(file: TextFile) -> Iterator[Iterator[Row]]:
    """The rows of each visible sheet."""
    import zipfile

    openpyxl = require("openpyxl", "tables")
    data, name = file.content.read(), file.name
    allowed, used = max(FREE_WORKBOOK_BYTES, MAX_WORKBOOK_EXPANSION * len(data)), 0
    with _reading(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()), allowed, name)

    @cache
    def load(results: bool) -> Any:
        with _reading(name):
            return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)

    def counted(rows: Iterator[Row]) -> Iterator[Row]:
        nonlocal used
        for row in rows:  # Many cells can share one stored string.
            _check_size(used := used + sum(map(len, row)), allowed, name)
            yield row

    for sheet in load(False).worksheets:
        if sheet.sheet_state == "visible":
            yield counted(_rows(load, sheet.title, name))


def _rows(load: Callable[[bool], Any], title: str, name: str) -> Iterator[Row]:
    """openpyxl gives formulas or their results, so a sheet with formulas is read twice."""
    results = None
    for number, row in enumerate(_cells(load(False)[title], name)):
        if results is None and any(cell.data_type == "f" for cell in row):
            results = islice(_cells(load(True)[title], name), number, None)
        computed = next(results) if results else row
        yield [_text(cell, result) for cell, result in zip(row, computed, strict=True)] or [""]


def _text(cell: Any, result: Any) -> str:
    value = result.value
    if cell.data_type == "f" and isinstance(cell.value, str):
        # pandas saves any text that starts with "=" as a formula, with no result or with 0.
        is_unset = value is None and result.data_type == "n"
        is_dummy = value == 0 or value in _ERROR_VALUES
        if is_unset or (is_dummy and not _REFERENCE_OR_CALL.search(cell.value)):
            value = cell.value
    return "" if value is None or value in _ERROR_VALUES else _CONTROL_ESCAPE.sub(" ", str(value))


def _cells(sheet: Any, name: str) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs record too few rows.
    rows = sheet.iter_rows()
    for _ in range(_MAX_ROWS // 64 + 1):
        with _reading(name):
            some = list(islice(rows, 64))
        if not some:
            return
        yield from some
    raise ValueError(f"{name} has a sheet of over {_MAX_ROWS:,} rows. Save it as CSV.")


def _check_size(size: int, allowed: int, name: str) -> None:
    if size > allowed:
        raise ValueError(
            f"{name} expands to over {MAX_WORKBOOK_EXPANSION} times its size, which real "
            "workbooks do not. Save it as CSV if it is what you meant to read."
        )


@contextmanager
def _reading(name: str) -> Iterator[None]:
    with (
        archives.explaining_damage(name, "Save it again, as xlsx or CSV"),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles, not about cells.
        yield
