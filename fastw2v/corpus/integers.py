"""Counting and numbering integer tokens."""

import os

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v.corpus.spool import STEP

# With most slots free, a search seldom has to try a second.
_SLOTS_AN_ENTRY = 4


class IntegerCounter:
    """Numbers integers in the order in which they first come."""

    def __init__(self) -> None:
        self.size = 0
        self._table = self._empty_table(1)

    @property
    def values(self) -> NDArray[np.int64]:
        return self._entries[: self.size, 0]

    @property
    def counts(self) -> NDArray[np.int64]:
        return self._entries[: self.size, 1]

    def number(self, values: NDArray[np.int64]) -> NDArray[np.int32]:
        """Count the values, and give each one's number."""
        numbers = np.empty(len(values), np.int32)
        for start in range(0, len(values), STEP):
            part = slice(start, start + STEP)
            self._make_room(self.size + len(values[part]))
            self.size = self._table.number(values[part], numbers[part])
        return numbers

    def _make_room(self, needed: int) -> None:
        if needed > len(self._entries):
            known, counts = self.values.copy(), self.counts
            self._table = self._empty_table(needed)
            self._table.number(known, np.empty(self.size, np.int32))
            self.counts[:] = counts

    def _empty_table(self, needed: int) -> _core.IntegerTable:
        room = 1 << needed.bit_length()
        self._entries = np.empty((room, 2), np.int64)
        slots = np.zeros(_SLOTS_AN_ENTRY * room, np.uint32)
        return _core.IntegerTable(slots, self._entries, int.from_bytes(os.urandom(8)))
