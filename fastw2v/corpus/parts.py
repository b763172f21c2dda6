"""A source's files, each opened as prose or as the items of a table."""

import codecs
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import NamedTuple

from fastw2v.corpus.sources import File, Items
from fastw2v.io import decoding, tables
from fastw2v.text.pipeline import Pipeline


class Prose(NamedTuple):
    """An open file of lines."""

    blocks: Iterable[bytes]
    encoding: str
    name: str

    def text(self) -> Iterator[str]:
        return decoding.decode(self.blocks, self.encoding, self.name)

    def utf8(self) -> Iterable[bytes]:
        return self.blocks if self.encoding == "utf-8" else map(str.encode, self.text())

    def lines(self) -> Iterator[str]:
        return tables.split_lines(self.text())


def open_parts(
    found: list[File] | Items, pipeline: Pipeline
) -> Generator[Prose | Items, None, None]:
    """Each part is open until the next is asked for."""
    if isinstance(found, Items):
        yield found
        return
    for file in found:
        with closing(decoding.read_bytes(file.content, file.name, file.span)) as blocks:
            yield _open(file, blocks, pipeline)


def _open(file: File, blocks: Iterator[bytes], pipeline: Pipeline) -> Prose | Items:
    head = next(blocks, b"")
    blocks, name, column = chain([head], blocks), file.name, pipeline.column
    if head.startswith(b"PK"):
        from fastw2v.io import workbooks

        if workbooks.is_workbook(head, name):
            return Items(workbooks.read_column(blocks, name, column), name)
    encoding = pipeline.encoding
    if "encoding" in pipeline.inherited and decoding.is_self_evident(head):
        encoding = None
    prose = Prose(blocks, decoding.detect_encoding(head, name, file.encoding or encoding), name)
    if file.span:  # Only prose is shared out by byte ranges.
        return prose
    is_asked_for = column is not None and "column" not in pipeline.inherited
    start = codecs.decode(head[: tables.HEAD_BYTES], prose.encoding, "replace")
    if is_asked_for or tables.is_table(name, start):
        return Items(tables.read_column(prose.text(), name, column), name)
    return prose
