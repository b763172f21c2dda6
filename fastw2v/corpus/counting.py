"""From blocks to a vocabulary, word ids and sentence offsets."""

import os
import threading
import zlib
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util import limits
from fastw2v._util.parallel import ordered_map
from fastw2v.corpus.blocks import Block, Origin, long_word
from fastw2v.corpus.spool import STEP, Spool

# A word's share of the tables here, and its Python string.
_BYTES_A_WORD = 200
# From here on, the tables leave megabytes of free memory behind.
_MANY_WORDS = 50_000


class Encoded(NamedTuple):
    """A text as numbers. Words are by falling count, then by first appearance."""

    words: list[str]
    counts: NDArray[np.int64]
    first_seen: NDArray[np.int32]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def fingerprint(self) -> str:
        sums = [zlib.crc32("\n".join(self.words).encode("utf-8", "surrogatepass"))]
        for values in (self.ids, self.offsets):
            sums.append(0)
            for start in range(0, len(values), STEP):
                sums[-1] = zlib.crc32(values[start : start + STEP].data, sums[-1])
        return "".join(f"{part:08x}" for part in sums) + f"-{len(self.ids)}"


def rank(
    counts: NDArray[np.int64], firsts: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.int32], NDArray[np.int32]]:
    """The words in vocabulary order, each one's place there, and the places by first appearance."""
    by_first = np.argsort(firsts)
    # NumPy sorts 16-bit keys in linear time, and only a few words have larger counts.
    capped = np.minimum(counts, 0xFFFF).astype(np.uint16)
    order = by_first[np.argsort(~capped[by_first], kind="stable")]
    top = order[: np.count_nonzero(capped == 0xFFFF)]
    top[:] = top[np.argsort(-counts[top], kind="stable")]
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return order, places, places[by_first]


def encode(blocks: Iterable[Block], threads: int) -> Encoded:
    """Split, count and number the words of `blocks`."""
    counter = _core.WordCounter(int.from_bytes(os.urandom(8)))
    with Spool(np.int32) as ids, Spool(np.int64) as offsets:
        splitters = _split(blocks, counter, ids, offsets, threads)
        provisional = np.empty(counter.size, np.int32)
        counts, firsts = np.empty((2, counter.size), np.int64)
        counter.describe(provisional, counts, firsts)
        order, places, first_seen = rank(counts, firsts)
        words = counter.take_words(places)
        # Last, since after freeing buffers this large glibc would hold on to the words' tables.
        splitters.clear()
        final = np.zeros(provisional.max(initial=0) + 1, np.int32)
        final[provisional] = places
        ids.translate(final, threads)
        if len(words) > _MANY_WORDS:
            _core.return_freed_memory()
        return Encoded(words, counts[order], first_seen, ids.array(), offsets.array())


def _split(
    blocks: Iterable[Block], counter: _core.WordCounter, ids: Spool, offsets: Spool, threads: int
) -> dict[int, _core.Splitter]:
    splitters: dict[int, _core.Splitter] = {}

    def split(job: tuple[int, Block]) -> tuple[Origin, str | None, int, bytes, bytes]:
        number, (text, origin) = job
        splitter = splitters.setdefault(threading.get_ident(), _core.Splitter())
        return origin, *splitter.split(text, origin.items, counter, number)

    offsets.append([last_end := 0])
    affordable = 1 << 20
    with closing(ordered_map(split, enumerate(blocks), threads)) as results:
        for origin, fault, lines, block_ids, block_ends in results:
            if fault:
                raise _explain(fault, origin.place(lines))
            origin.passed += lines
            ends = np.frombuffer(block_ends, np.int32) + np.int64(ids.size)
            if len(ends) and not origin.items and ends[0] == last_end:
                ends = ends[1:]  # A blank line, which the block alone could not tell.
            if len(ends):
                offsets.append(ends)
                last_end = ends[-1]
            ids.append(np.frombuffer(block_ids, np.int32))
            if counter.size > min(affordable, limits.MAX_VOCABULARY):
                affordable = _check_vocabulary(counter.size, origin.name)
    return splitters


def _explain(fault: str, place: str) -> ValueError:
    if fault == "long":
        return long_word(place)
    return ValueError(f"{place} is not valid text. Remove its stray bytes.")


def _check_vocabulary(size: int, name: str) -> int:
    """Refuse a vocabulary that is too large, or return the size at which to look again."""
    remedy = "Remove ids, numbers and markup from the text, or read less of it."
    if size > limits.MAX_VOCABULARY:
        raise ValueError(
            f"With {name} there are over {limits.MAX_VOCABULARY:,} different words. {remedy}"
        )
    more = size // 2
    limits.require_memory(more * _BYTES_A_WORD, f"A vocabulary past {size:,} words", remedy)
    return size + more
