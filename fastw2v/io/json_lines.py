"""Tables with one JSON object on each line."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from fastw2v.io import columns
from fastw2v.io.columns import Column
from fastw2v.io.decoding import TextFile

_SUFFIX = re.compile(r"\.(jsonl?|ndjson)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def matches(file: TextFile) -> bool:
    return bool(_SUFFIX.search(file.name) or _OBJECT.match(file.start))


def read_column(file: TextFile, column: Column | None) -> Iterator[Any]:
    return columns.record_column(records(file.lines(), file.name), file.name, column)


def records(lines: Iterable[str], name: str) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        record = None
        with suppress(ValueError, RecursionError):
            record = json.loads(line)
        if not isinstance(record, dict):
            raise ValueError(
                f"{name}, line {number:,}, is not a whole JSON object. JSON Lines has one object "
                "on each line: repair the line, or convert the file."
            )
        yield record
