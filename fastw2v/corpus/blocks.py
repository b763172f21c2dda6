"""Blocks: the stretches of UTF-8, cut between words, that threads split."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple

from fastw2v import _core
from fastw2v._util.limits import MAX_WORD_BYTES
from fastw2v.io import streams
from fastw2v.io.columns import is_missing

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


class Block(NamedTuple):
    """Lines, or items as `ItemPacker` marks them. The last may run on into the next block."""

    text: bytes | memoryview
    origin: Origin


def long_word(place: str) -> ValueError:
    return ValueError(
        f"{place} has a word of over {MAX_WORD_BYTES:,} bytes. If the text has no spaces, as in "
        "Chinese, pass tokenizer='jieba'; otherwise remove that word."
    )


def line_blocks(chunks: Iterable[bytes], name: str) -> Iterator[Block]:
    """Blocks for a file of UTF-8 lines."""
    origin = Origin(name, items=False)
    return (Block(text, origin) for text in _cut_between_words(chunks, b"\n"))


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


def item_blocks(items: Iterable[Any], name: str) -> Iterator[Block]:
    """Blocks for strings and token lists."""
    origin = Origin(name, items=True)
    packer = _core.ItemPacker(items, lambda item, position: checked_item(item, position, name))
    while True:
        text, long_item = packer.pack(streams.BLOCK_BYTES, _LONGEST_ITEM)
        if text:
            yield Block(text, origin)
        if long_item is not None:
            for part in _slices(long_item, packer.position - 1, name):
                yield Block(part, origin)
        elif not text:
            return


def _slices(item: str | list[str], position: int, name: str) -> Iterator[bytes | memoryview]:
    step = _LONGEST_ITEM if isinstance(item, str) else _TOKENS_A_SLICE
    parts = (item[start : start + step] for start in range(0, len(item), step))
    packer = _core.ItemPacker(parts, lambda part, _: checked_item(part, position, name))
    packed = (text[:-1] for text in iter(lambda: packer.pack(1, step)[0], b""))
    if isinstance(item, str):
        yield from _cut_between_words(packed, _END_OF_ITEM)
    else:
        yield from packed
        yield _END_OF_ITEM


def checked_item(item: Any, position: int, name: str) -> str | list[str]:
    """A text or a list of tokens, or an error that names the item."""
    if is_missing(item):
        return ""
    place = f"Item {position:,} of {name}"
    if not isinstance(item, Iterable) or isinstance(item, bytes | bytearray | Mapping | Set):
        raise TypeError(
            f"{place} is of type {type(item).__name__} ({item!r:.60}), but each must be a string "
            "or a list of tokens. Convert it or leave it out."
        )
    tokens = [item] if isinstance(item, str) else list(item)
    try:
        size = len("".join(tokens).encode())
    except TypeError:
        token = next(token for token in tokens if not isinstance(token, str))
        raise TypeError(
            f"{place} has a token of type {type(token).__name__} ({token!r:.60}), but tokens must "
            "be strings. Convert them, as in [str(token) for token in tokens]."
        ) from None
    except UnicodeEncodeError:
        raise ValueError(
            f"{place} has a lone surrogate, left by bytes that were decoded wrongly. "
            "Read its source with the right encoding."
        ) from None
    if isinstance(item, str):
        return item
    if size > MAX_WORD_BYTES and max(len(token.encode()) for token in tokens) > MAX_WORD_BYTES:
        raise long_word(place)
    return tokens
