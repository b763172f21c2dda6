"""From blocks to a vocabulary, word ids and sentence offsets."""

import os
import threading
import zlib
from collections.abc import Iterable
from contextlib import closing
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util import limits
from fastw2v._util.parallel import Threads, ordered_map
from fastw2v._util.words import checksum
from fastw2v.corpus.blocks import Block, IntegerBlock, Origin, TextBlock
from fastw2v.corpus.integers import IntegerCounter
from fastw2v.corpus.items import long_word, mixed_kinds
from fastw2v.corpus.spool import STEP, Spool

# A word's share of the tables here, and its Python string.
_BYTES_A_WORD = 200
# From here on, the tables leave megabytes of free memory behind.
_MANY_WORDS = 50_000


class Encoded(NamedTuple):
    """A text as numbers. Words are by falling count, then by first appearance."""

    words: list[Any]
    counts: NDArray[np.int64]
    first_seen: NDArray[np.int32]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def fingerprint(self) -> str:
        sums = [checksum(self.words)]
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
    order = by_first[_by_falling(counts[by_first])]
    places = _places(order)
    return order, places, places[by_first]


def _by_falling(counts: NDArray[np.int64]) -> NDArray[np.intp]:
    """A stable order. NumPy sorts 16-bit keys in linear time, and few words have larger counts."""
    capped = np.minimum(counts, 0xFFFF).astype(np.uint16)
    order = np.argsort(~capped, kind="stable")
    top = order[: np.count_nonzero(capped == 0xFFFF)]
    top[:] = top[np.argsort(-counts[top], kind="stable")]
    return order


def _places(order: NDArray[np.intp]) -> NDArray[np.int32]:
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return places


def encode(blocks: Iterable[Block], threads: int) -> Encoded:
    """Split, count and number the words of `blocks`."""
    with Spool(np.int32) as ids, Spool(np.int64) as offsets:
        tally = _Tally(ids, offsets)
        tally.add(blocks, threads)
        words, counts, first_seen, final = tally.ranked()
        del tally
        ids.translate(final, threads)
        if len(words) > _MANY_WORDS:
            _core.return_freed_memory()
        return Encoded(words, counts, first_seen, ids.array(), offsets.array())


class _Tally:
    """Counts a text's words, and writes the text under provisional ids."""

    def __init__(self, ids: Spool, offsets: Spool) -> None:
        self._ids, self._offsets, self._affordable = ids, offsets, 1 << 20
        offsets.append([0])
        # The splitters go last: after freeing buffers this large, glibc would hold on to tables.
        self._splitters: dict[int, _core.Splitter] = {}
        self._strings = _core.WordCounter(int.from_bytes(os.urandom(8)))
        self._integers = IntegerCounter()

    def add(self, blocks: Iterable[Block], threads: int) -> None:
        for kind, run in groupby(enumerate(blocks), lambda job: type(job[1])):
            add: Any = self._add_integers if kind is IntegerBlock else self._add_text
            add(run, threads)

    def _add_text(self, blocks: Iterable[tuple[int, TextBlock]], threads: int) -> None:
        def split(job: tuple[int, TextBlock]) -> tuple[Origin, str | None, int, bytes, bytes]:
            number, (text, origin) = job
            splitter = self._splitters.setdefault(threading.get_ident(), _core.Splitter())
            return origin, *splitter.split(text, origin.items, self._strings, number)

        last_end = self._ids.size
        with closing(ordered_map(split, blocks, threads)) as results:
            for origin, fault, lines, block_ids, block_ends in results:
                if fault:
                    raise _explain(fault, origin.place(lines))
                origin.passed += lines
                ends = np.frombuffer(block_ends, np.int32) + np.int64(self._ids.size)
                if len(ends) and not origin.items and ends[0] == last_end:
                    ends = ends[1:]  # A blank line, which the block alone could not tell.
                if len(ends):
                    self._offsets.append(ends)
                    last_end = ends[-1]
                self._ids.append(np.frombuffer(block_ids, np.int32))
                self._check(origin.name)

    def _add_integers(self, blocks: Iterable[tuple[int, IntegerBlock]], threads: int) -> None:
        def number(job: tuple[int, IntegerBlock]) -> tuple[IntegerBlock, NDArray[np.int32]]:
            return job[1], self._integers.number(job[1].values)

        # Numbers follow the order of the text, so one thread gives them out while this one reads.
        with closing(Threads(1)) as helper:
            for block, ids in helper.map(number, blocks) if threads > 1 else map(number, blocks):
                self._offsets.append(block.ends + self._ids.size)
                self._ids.append(ids)
                self._check(block.origin.name)

    def _check(self, name: str) -> None:
        if self._strings.size and self._integers.size:
            raise mixed_kinds(f"With {name}, the corpus")
        size = self._strings.size + self._integers.size
        if size > min(self._affordable, limits.MAX_VOCABULARY):
            self._affordable = _check_vocabulary(size, name)

    def ranked(self) -> tuple[list[Any], NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
        """The words, their counts and `first_seen`, and the place of each provisional id."""
        if self._integers.size:  # They are numbered by first appearance.
            values, counts = self._integers.values, self._integers.counts
            order = _by_falling(counts)
            places = _places(order)
            return values.take(order).tolist(), counts.take(order), places, places
        provisional = np.empty(self._strings.size, np.int32)
        counts, firsts = np.empty((2, self._strings.size), np.int64)
        self._strings.describe(provisional, counts, firsts)
        order, places, first_seen = rank(counts, firsts)
        final = np.zeros(provisional.max(initial=0) + 1, np.int32)
        final[provisional] = places
        return self._strings.words(provisional[order]), counts[order], first_seen, final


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
