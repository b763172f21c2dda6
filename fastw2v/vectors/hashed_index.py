"""Each word's row, for a mapped model, where a dict would take most of the time to open it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np


class HashedIndex(Mapping[str, int]):
    """The words' hashes in order. It is several times as quick to build as a dict, and smaller."""

    def __init__(self, words: Sequence[str]) -> None:
        hashes = np.fromiter(map(hash, words), np.int64, len(words))
        self._words, self._rows = words, hashes.argsort()
        self._hashes = hashes[self._rows]

    def may_repeat(self) -> bool:
        return bool((self._hashes[1:] == self._hashes[:-1]).any())

    def __getitem__(self, word: str) -> int:
        first, end = (self._hashes.searchsorted(hash(word), side) for side in ("left", "right"))
        for row in self._rows[first:end].tolist():
            if self._words[row] == word:
                return int(row)
        raise KeyError(word)

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def __reduce__(self) -> tuple[Any, ...]:
        return HashedIndex, (self._words,)  # Another process has other hashes.
