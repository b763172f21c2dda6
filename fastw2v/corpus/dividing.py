"""Dividing a source among readers on several machines."""

import os
import re
from collections.abc import Iterable
from copy import copy
from itertools import pairwise
from typing import Any

from fastw2v.corpus import reading
from fastw2v.corpus.sources import File, Files, Items
from fastw2v.io import arrow, streams, tables
from fastw2v.io.decoding import TextFile
from fastw2v.io.integer_lists import IntegerLists
from fastw2v.text.pipeline import Pipeline

# How far past an even cut a line end is looked for, before any space will do.
_REACH = 1 << 20


def shares(source: Any, n: int, pipeline: Pipeline | None = None) -> list[Files | Items]:
    """`n` picklable sources for `Corpus.read` that together hold the text exactly once.

    Some may be empty. Compressed or UTF-16 files, and tables other than Arrow's, are not cut.
    """
    pipeline = pipeline or Pipeline()
    found = reading.find(source, pipeline)
    if isinstance(found, Items):
        items = [piece for item in found.items for piece in _lasting(item, n)]
        cuts = [len(items) * share // n for share in range(n + 1)]
        return [Items(items[start:stop], found.name) for start, stop in pairwise(cuts)]
    for file in found:
        if not isinstance(file.content, str) or not os.path.isfile(file.content):
            raise ValueError(f"{file.name} is not a file, so it cannot be shared. Save it to one.")
    sizes = [os.path.getsize(str(file.content)) for file in found]
    even = max(1, sum(sizes) / n)
    result = [Files([]) for _ in range(n)]
    loads = [0] * n
    pieces = [
        piece
        for file, size in zip(found, sizes, strict=True)
        for piece in _cut(file, size, even, n, pipeline)
    ]
    owners = {}
    for index in sorted(range(len(pieces)), key=lambda index: -pieces[index][1]):
        owners[index] = loads.index(min(loads))
        loads[owners[index]] += pieces[index][1]
    for index, (file, _) in enumerate(pieces):
        result[owners[index]].files.append(file)
    return [*result]


def _lasting(item: Any, n: int) -> Iterable[Any]:
    """What to keep of an item. A generator may refill one list or array, or yield iterators."""
    if isinstance(item, IntegerLists):
        return item.parts(n)
    return [list(item) if hasattr(item, "__next__") else copy(item)]


def _cut(file: File, size: int, even: float, n: int, pipeline: Pipeline) -> list[tuple[File, int]]:
    """The file's pieces, with their sizes. `even` is the size of an even share."""
    path = os.path.abspath(str(file.content))
    whole = [(File(path, file.name), size)]
    if n == 1 or size < even / 4:
        return whole
    with streams.open_file(path, file.name) as content:
        opened = TextFile(content, pipeline.encoding)
        if content.size is not None and arrow.matches(opened):
            return [(File(path, file.name, part=(part, n)), size // n) for part in range(n)]
        if content.size is None or pipeline.column is not None or tables.format_of(opened):
            return whole
        encoding = opened.encoding
    if (encoding or "").startswith(("utf-16", "utf-32", "utf-7", "iso2022", "hz")):
        return whole
    with open(path, "rb") as stream:
        cuts = {0, size}
        for share in range(1, n):
            at = stream.seek(size * share // n)
            ahead = stream.read(_REACH)
            line_end = re.search(rb"\r\n?|\n", ahead.rstrip())
            if gap := line_end or re.search(rb"[ \t]", ahead):
                cuts.add(at + gap.end())
    return [
        (File(path, f"{file.name} (from byte {a:,})" if a else file.name, (a, b), encoding), b - a)
        for a, b in pairwise(sorted(cuts))
    ]
