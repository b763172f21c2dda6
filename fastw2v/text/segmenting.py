"""Running a Chinese segmenter over a stream of texts, on all cores."""

import gc
import re
import signal
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from fastw2v._util.parallel import ordered_map, worker_count
from fastw2v.text.chinese import Recipe, Segmenter, segmenter

_BATCH_CHARACTERS = 1 << 14
# Below this many batches, starting processes takes longer than it saves.
_BATCHES_FOR_PROCESSES = 8
# Where a text can be cut without changing its words, best first.
_BREAKS = [re.compile(f"(?s:.*)[{marks}]") for marks in ("\n。！？；，", r"\s、：,;!?")]

# In a worker process: its segmenter.
_own: list[Segmenter] = []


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
    items: Iterable[tuple[Any, str | list[str]]], recipe: Recipe, threads: int, holds_gil: bool
) -> Generator[tuple[Any, str | list[str]], None, None]:
    """Each (tag, text) with spaces between the text's words. Token lists pass unchanged."""
    batches = _batches(items)
    first = list(islice(batches, _BATCHES_FOR_PROCESSES))
    workers = worker_count(threads)
    with ExitStack() as stack:
        pool = None
        if holds_gil and len(first) == _BATCHES_FOR_PROCESSES and workers > 1:
            pool = _start_pool(recipe, workers)
        if pool:
            cut = partial(_ask, stack.enter_context(pool))
        else:
            cut, threads = partial(_cut, segmenter(recipe)), 1 if holds_gil else threads

        def run(batch: list[_Piece]) -> tuple[list[_Piece], list[str]]:
            return batch, cut([piece.content for piece in batch if isinstance(piece.content, str)])

        results = ordered_map(run, chain(first, batches), threads)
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


def _cut(cutter: Segmenter, texts: list[str]) -> list[str]:
    return list(map(cutter, texts))


def _start_pool(recipe: Recipe, workers: int) -> Any:
    """joblib's processes never import the user's script. None where none can be started."""
    import multiprocessing

    from joblib.externals.loky import ProcessPoolExecutor

    if multiprocessing.current_process().daemon or getattr(sys, "frozen", False):
        return None
    return ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(recipe,))


def _start_worker(recipe: Recipe) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    gc.disable()  # Segmenting leaves no cycles, and each search for them would walk the dictionary.
    _own.append(Segmenter(recipe))


def _work(texts: list[str]) -> list[str]:
    return _cut(_own[0], texts)


def _ask(pool: Any, texts: list[str]) -> list[str]:
    from concurrent.futures import BrokenExecutor

    try:
        return pool.submit(_work, texts).result()
    except BrokenExecutor as error:
        raise OSError(
            "A process that was running jieba stopped, perhaps for lack of memory. "
            "Pass fewer threads, or tokenizer='rjieba', which needs no processes."
        ) from error
