"""Running a Chinese segmenter over a stream of texts, on all cores."""

import re
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from fastw2v._util.parallel import ordered_map, worker_count
from fastw2v.text.chinese import Recipe, Segmenter

_BATCH_CHARACTERS = 1 << 14
# Below this many batches, starting processes takes longer than it saves.
_BATCHES_FOR_PROCESSES = 4
# Where a text can be cut without changing its words, best first.
_BREAKS = [re.compile(f"(?s:.*)[{marks}]") for marks in ("\n。！？；，", r"\s、：,;!?")]

_segmenter = lru_cache(maxsize=2)(Segmenter)


class _Piece(NamedTuple):
    tag: Any
    content: str | list[str]
    is_last: bool


def _break_before(text: str, stop: int) -> int:
    start = max(0, stop - _BATCH_CHARACTERS // 2)
    found = next(filter(None, (marks.match(text, start, stop) for marks in _BREAKS)), None)
    return found.end() if found else stop


def whole_clauses(chunks: Iterable[str]) -> Iterator[str]:
    """The same text, in chunks that end between words."""
    text = ""
    for chunk in chunks:
        if len(text) > _BATCH_CHARACTERS:
            stop = _break_before(text, len(text))
            yield text[:stop]
            text = text[stop:]
        text += chunk
    yield text


def _batches(items: Iterable[tuple[Any, str | list[str]]]) -> Iterator[list[_Piece]]:
    batch: list[_Piece] = []
    size = 0
    for tag, content in items:
        start = 0
        while isinstance(content, str) and len(content) - start > _BATCH_CHARACTERS:
            stop = _break_before(content, start + _BATCH_CHARACTERS)
            yield [*batch, _Piece(tag, content[start:stop], False)]
            batch, size, start = [], 0, stop
        batch.append(_Piece(tag, content[start:], True))
        size += len(content) - start + 1
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def segment(
    items: Iterable[tuple[Any, str | list[str]]], recipe: Recipe, threads: int
) -> Generator[tuple[Any, str | list[str]], None, None]:
    """Each (tag, text) with spaces between the text's words. Token lists pass unchanged."""
    batches = _batches(items)
    first = list(islice(batches, _BATCHES_FOR_PROCESSES))
    cut: Callable[[list[str]], list[str]]

    def run(batch: list[_Piece]) -> tuple[list[_Piece], list[str]]:
        return batch, cut([piece.content for piece in batch if isinstance(piece.content, str)])

    is_large = len(first) == _BATCHES_FOR_PROCESSES and worker_count(threads) > 1
    can_start = sys.executable and not getattr(sys, "frozen", False)
    with ExitStack() as stack:
        if recipe.library == "jieba" and is_large and can_start:
            from fastw2v.text.jieba_workers import Workers

            cut = stack.enter_context(closing(Workers(recipe)))
            interrupt = cut.close
        else:
            cut, interrupt = _segmenter(recipe), None
            threads = threads if recipe.library == "rjieba" else 1
        results = ordered_map(run, chain(first, batches), threads, interrupt)
        parts: list[str] = []
        for batch, texts in stack.enter_context(closing(results)):
            segmented = iter(texts)
            for tag, content, is_last in batch:
                if not isinstance(content, str):
                    yield tag, content
                    continue
                parts.append(next(segmented))
                if is_last:
                    yield tag, " ".join(parts)
                    parts.clear()
