"""Blocks: stretches of UTF-8, cut between words, that threads split; or of integer tokens."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util.limits import MAX_WORD_BYTES
from fastw2v.corpus.items import Item, StandIn, as_item, checked_item, has_integers
from fastw2v.corpus.spool import STEP
from fastw2v.io import streams

_END_OF_ITEM = b"\xff"
_LONGEST_ITEM = 1 << 18
_TOKENS_A_SLICE = 1 << 13  # Even the longest tokens then leave a block under 2^30 bytes.
_SPACES = "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
_SPACE = b"|".join(re.escape(c.encode()) for c in _SPACES) + b"|\xe2\x80[\x80-\x8a]"
_TO_LAST_SPACE = re.compile(b"(?s:.*)(?:" + _SPACE + b")")


class Origin:
    """Where a run of blocks comes from, and how far the reader has got in it."""

    def __init__(self, name: str, *, items: bool) -> None:
        self.name, self.items = name, items
        self.passed = 0

    def place(self, ahead: int) -> str:
        if self.items:
            return f"Item {self.passed + ahead:,} of {self.name}"
        return f"{self.name}, line {self.passed + ahead + 1:,},"


class TextBlock(NamedTuple):
    """Lines, or items as `ItemPacker` marks them. The last may run on into the next block."""

    text: bytes | memoryview
    origin: Origin


class IntegerBlock(NamedTuple):
    """Tokens, and how many of them come before each sentence's end."""

    values: NDArray[np.int64]
    ends: NDArray[np.int64]
    origin: Origin


Block = TextBlock | IntegerBlock
_Convert = Callable[[Any, int], Item]


def line_blocks(chunks: Iterable[bytes], name: str) -> Iterator[Block]:
    """Blocks for a file of UTF-8 lines."""
    origin = Origin(name, items=False)
    return (TextBlock(text, origin) for text in _cut_between_words(chunks, b"\n"))


def _cut_between_words(chunks: Iterable[bytes], ending: bytes) -> Iterator[bytes | memoryview]:
    text, start = b"", 0
    for chunk in chunks:
        if text:
            # The search stops short of a last CR, which may be half of a CRLF.
            stop = len(text) - text.endswith(b"\r")
            space = _TO_LAST_SPACE.match(text, max(0, stop - MAX_WORD_BYTES - 8), stop)
            # Without a space in reach the word is too long, which the splitter will report.
            start = space.end() if space else stop if stop > MAX_WORD_BYTES + 8 else 0
            yield memoryview(text)[:start]
        text = text[start:] + chunk
    yield text.removesuffix(b"\x1a") + ending


def item_blocks(
    items: Iterable[Any], name: str, stand_in: StandIn | None = None
) -> Iterator[Block]:
    """Blocks for strings and token lists. The first token tells whether all are integers."""
    origin, listed = Origin(name, items=True), partial(as_item, name=name)
    items, blanks, first = iter(items), 0, []
    for item in items:
        if item := listed(item, blanks):
            first.append(item)
            break
        blanks += 1
    integers = any(map(has_integers, first))

    def convert(item: Any, position: int) -> Item:
        if stand_in and isinstance(item, list):
            item = [stand_in(token, integers) for token in item]
        return checked_item(item, position, name, integers)

    packer = _core.ItemPacker(chain(repeat([], blanks), first, items), listed, convert)
    if integers:
        yield from _integer_blocks(packer, origin)
    else:
        yield from _text_blocks(packer, origin, convert)


def _integer_blocks(packer: _core.ItemPacker, origin: Origin) -> Iterator[Block]:
    ends = np.empty(STEP, np.int64)
    while True:
        values, count, lists = packer.pack_integers(ends)
        if count:
            yield IntegerBlock(np.frombuffer(values, np.int64), ends[:count].copy(), origin)
        if lists is not None:
            yield IntegerBlock(lists.values, lists.offsets[1:], origin)
        elif not count:
            return


def _text_blocks(packer: _core.ItemPacker, origin: Origin, convert: _Convert) -> Iterator[Block]:
    while True:
        text, long_item = packer.pack(streams.BLOCK_BYTES, _LONGEST_ITEM)
        if text:
            yield TextBlock(text, origin)
        if long_item is not None:
            for part in _slices(long_item, packer.position - 1, convert):
                yield TextBlock(part, origin)
        elif not text:
            return


def _slices(
    item: str | list[str], position: int, convert: _Convert
) -> Iterator[bytes | memoryview]:
    step = _LONGEST_ITEM if isinstance(item, str) else _TOKENS_A_SLICE
    parts = (item[start : start + step] for start in range(0, len(item), step))
    packer = _core.ItemPacker(parts, convert, lambda part, _: convert(part, position))
    packed = (text[:-1] for text in iter(lambda: packer.pack(1, step)[0], b""))
    if isinstance(item, str):
        yield from _cut_between_words(packed, _END_OF_ITEM)
    else:
        yield from packed
        yield _END_OF_ITEM
