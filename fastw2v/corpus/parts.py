"""A source's files, each opened as prose or as the items of a table."""

from collections.abc import Generator, Iterator

from fastw2v.corpus.sources import File, Items
from fastw2v.io import arrow, columns, streams, tables
from fastw2v.io.decoding import TextFile, unless_evident
from fastw2v.text.markup import without_markup
from fastw2v.text.pipeline import Pipeline

Prose = TextFile


def open_parts(
    found: list[File] | Items, pipeline: Pipeline
) -> Generator[Prose | Items, None, None]:
    """Each part is open until the next is asked for."""
    if isinstance(found, Items):
        yield found
        return
    for file in found:
        if isinstance(file.content, Items):
            yield file.content
            continue
        with streams.open_file(file.content, file.name, file.span) as content:
            yield _open(file, content, pipeline)


def paragraphs(part: Prose) -> Iterator[str]:
    from fastw2v.text.unwrapping import unwrap  # Its patterns are slow to compile.

    return unwrap(without_markup(part.text()))


def _open(file: File, content: streams.Content, pipeline: Pipeline) -> Prose | Items:
    encoding = pipeline.encoding
    if "encoding" in pipeline.inherited:
        encoding = unless_evident(content, encoding)
    prose = Prose(content, file.encoding or encoding, forgiving=True)
    if file.span:  # Only prose is shared out by byte ranges.
        return prose
    if file.part:
        rows = arrow.read_column(prose, pipeline.column, file.part)
        return Items(columns.restore_lists(rows, file.name), file.name)
    is_asked_for = pipeline.column is not None and "column" not in pipeline.inherited
    cells = tables.read_column(prose, pipeline.column, is_table=is_asked_for)
    return prose if cells is None else Items(cells, file.name)
