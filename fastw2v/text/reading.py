"""From a source, through a pipeline, to word ids."""

from collections.abc import Generator
from contextlib import closing
from itertools import chain
from typing import Any

from fastw2v.text import decoding, sources
from fastw2v.text.blocks import Block, item_blocks, line_blocks
from fastw2v.text.counting import Encoded, encode
from fastw2v.text.pipeline import Pipeline


def read(source: Any, pipeline: Pipeline, threads: int, check: bool) -> tuple[Encoded, Pipeline]:
    with closing(_blocks(source, pipeline)) as blocks:
        text = encode(blocks, threads)
    if check and not text.words:
        raise ValueError("The corpus has no words.")
    return text, pipeline


def _blocks(source: Any, pipeline: Pipeline) -> Generator[Block, None, None]:
    parts = sources.resolve(source)
    if isinstance(parts, sources.Items):
        yield from item_blocks(*parts)
        return
    for content, name in parts:
        with closing(decoding.read_bytes(content, name)) as rest:
            head = next(rest, b"")
            encoding = decoding.detect_encoding(head, name, pipeline.encoding)
            chunks = chain([head], rest)
            if encoding != "utf-8":
                chunks = chain(map(str.encode, decoding.decode(chunks, encoding, name)))
            yield from line_blocks(chunks, name)
