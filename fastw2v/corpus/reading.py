"""From a source, through a pipeline, to word ids."""

import codecs
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from fastw2v.corpus import checks, sources
from fastw2v.corpus.blocks import Block, checked_item, item_blocks, line_blocks
from fastw2v.corpus.counting import Encoded, encode
from fastw2v.corpus.sources import File, Items
from fastw2v.io import decoding, tables
from fastw2v.text.pipeline import AS_GIVEN, CALLABLE, Pipeline


class _Prose(NamedTuple):
    """An open file of lines."""

    blocks: Iterable[bytes]
    encoding: str
    name: str

    def text(self) -> Iterator[str]:
        return decoding.decode(self.blocks, self.encoding, self.name)

    def utf8(self) -> Iterable[bytes]:
        return self.blocks if self.encoding == "utf-8" else map(str.encode, self.text())


def read(source: Any, pipeline: Pipeline, threads: int, check: bool) -> tuple[Encoded, Pipeline]:
    """The source's words, and the pipeline with the phrases that it learned from them."""
    found = sources.resolve(source, pipeline.column, "column" in pipeline.inherited)
    is_cut, name = False, "The corpus"
    if isinstance(found, Items):
        items = iter(found.items)
        first = list(islice(items, 1))
        is_cut = bool(first) and isinstance(first[0], list | tuple)
        found = Items(chain(first, items), found.name)
    elif len(found) == 1:
        name = found[0].name
    with closing(_parts(found, pipeline)) as parts:
        cut = _segmented_blocks if pipeline.is_chinese else _blocks
        with closing(cut(parts, pipeline, threads)) as blocks:
            text = encode(blocks, threads)
    if check and not is_cut and pipeline.tokenizer in ("whitespace", "english"):
        checks.check_segmented(text, name)
    pieces = len(text.ids)
    text, pipeline = pipeline.finish(text, threads)
    if check:
        checks.check_trainable(text, name, pieces)
    return text, pipeline


def _parts(found: list[File] | Items, pipeline: Pipeline) -> Generator[_Prose | Items, None, None]:
    """Each part is open until the next is asked for."""
    if isinstance(found, Items):
        yield found
        return
    for file in found:
        with closing(decoding.read_bytes(file.content, file.name, file.span)) as blocks:
            yield _open(file, blocks, pipeline)


def _open(file: File, blocks: Iterator[bytes], pipeline: Pipeline) -> _Prose | Items:
    head = next(blocks, b"")
    blocks, name, column = chain([head], blocks), file.name, pipeline.column
    if head.startswith(b"PK"):
        from fastw2v.io import workbooks

        if workbooks.is_workbook(head, name):
            return Items(workbooks.read_column(blocks, name, column), name)
    encoding = pipeline.encoding
    if "encoding" in pipeline.inherited and decoding.is_self_evident(head):
        encoding = None
    prose = _Prose(blocks, decoding.detect_encoding(head, name, file.encoding or encoding), name)
    if file.span:  # Only prose is shared out by byte ranges.
        return prose
    is_asked_for = column is not None and "column" not in pipeline.inherited
    start = codecs.decode(head[: tables.HEAD_BYTES], prose.encoding, "replace")
    if is_asked_for or tables.is_table(name, start):
        return Items(tables.read_column(prose.text(), name, column), name)
    return prose


def _blocks(
    parts: Iterable[_Prose | Items], pipeline: Pipeline, _threads: int
) -> Generator[Block, None, None]:
    tokenizer = _missing_tokenizer if pipeline.tokenizer == CALLABLE else pipeline.tokenizer
    for part in parts:
        if isinstance(part, Items):
            items = (
                _checked(part, bool(pipeline.cleaner)) if tokenizer != "whitespace" else part.items
            )
        elif callable(tokenizer):
            items = (line for line in tables.split_lines(part.text()) if line.strip())
        else:
            yield from line_blocks(part.utf8(), part.name)
            continue
        yield from item_blocks(_call(tokenizer, items) if callable(tokenizer) else items, part.name)


def _checked(part: Items, will_be_cleaned: bool) -> Iterator[str | list[str]]:
    for position, item in enumerate(part.items):
        if type(item) is not str or not item.isascii():
            item = checked_item(item, position, part.name)
        is_marked = will_be_cleaned and isinstance(item, list)
        yield [AS_GIVEN + token for token in item] if is_marked else item


def _call(tokenizer: Callable[[str], Any], items: Iterable[Any]) -> Iterator[list[Any]]:
    for item in items:
        if isinstance(item, str):
            item = tokenizer(item) if item.strip() else []
            if isinstance(item, str | bytes) or not isinstance(item, Iterable):
                raise TypeError(
                    f"The tokenizer returned {type(item).__name__} ({item!r:.60}). It must return "
                    "a list of strings."
                )
            # Segmenters return the spaces between words as tokens.
            item = [token for token in item if not isinstance(token, str) or token.strip()]
        yield item


def _missing_tokenizer(_text: str) -> list[str]:
    raise ValueError(
        "The text was first cut by a function of yours, which a saved file cannot hold. "
        "Pass it again as tokenizer=, or pass token lists."
    )


def _segmented_blocks(
    parts: Iterable[_Prose | Items], pipeline: Pipeline, threads: int
) -> Generator[Block, None, None]:
    """All the parts go through the segmenter as one stream, so that small files keep it busy."""
    from fastw2v.text.segmenting import segment, whole_clauses
    from fastw2v.text.unwrapping import unwrap

    def tagged() -> Iterator[tuple[Any, str | list[str]]]:
        for number, part in enumerate(parts):
            tag = number, part.name, isinstance(part, Items)
            if isinstance(part, Items):
                yield from ((tag, item) for item in _checked(part, True))
            else:
                yield from ((tag, text) for text in whole_clauses(unwrap(part.text())))

    with closing(segment(tagged(), pipeline.recipe, threads)) as segmented:
        for (_, name, are_items), group in groupby(segmented, itemgetter(0)):
            texts = map(itemgetter(1), group)
            if are_items:
                yield from item_blocks(texts, name)
            else:
                yield from line_blocks((f"{text} ".encode() for text in texts), name)
