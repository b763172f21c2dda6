"""Counting and numbering integer tokens."""

import os

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core

_FIRST_ROOM = 1 << 12
# Up to here, room to spare costs less than growing more often.
_SMALL_ROOM = 1 << 18
_SLOTS_A_VALUE = 2


class IntegerCounter:
    """Numbers integers in the order in which they first come."""

    def __init__(self) -> None:
        self._start(_FIRST_ROOM)

    @property
    def size(self) -> int:
        return self._table.size

    @property
    def values(self) -> NDArray[np.int64]:
        return self._values[: self.size]

    @property
    def counts(self) -> NDArray[np.int64]:
        return self._counts[: self.size]

    def number(self, values: NDArray[np.int64]) -> NDArray[np.int32]:
        """Count the values, and give each one's number."""
        numbers, done = np.empty(len(values), np.int32), 0
        while (done := done + self._table.number(values[done:], numbers[done:])) < len(values):
            self._grow()
        return numbers

    def _grow(self) -> None:
        values, counts = self.values, self.counts
        self._start((4 if len(values) <= _SMALL_ROOM else 2) * len(values))
        self.number(values)
        self.counts[:] = counts

    def _start(self, room: int) -> None:
        self._values, self._counts = np.zeros((2, room), np.int64)
        slots = np.zeros((_SLOTS_A_VALUE * room, 2), np.int64)
        seed = int.from_bytes(os.urandom(8))
        self._table = _core.IntegerTable(slots, self._values, self._counts, seed)
