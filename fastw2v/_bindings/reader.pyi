from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

def return_freed_memory() -> None: ...

class WordCounter:
    size: int
    def __init__(self, seed: int) -> None: ...
    def describe(
        self, ids: NDArray[np.int32], counts: NDArray[np.int64], firsts: NDArray[np.int64]
    ) -> None: ...
    def words(self, ids: NDArray[np.int32]) -> list[str]: ...

class Splitter:
    def split(
        self, text: bytes | memoryview, items: bool, counter: WordCounter, block_number: int
    ) -> tuple[str | None, int, bytes, bytes]: ...

class ItemPacker:
    position: int
    def __init__(
        self,
        items: Iterable[Any],
        as_item: Callable[[Any, int], Any],
        convert: Callable[[Any, int], Any],
    ) -> None: ...
    def pack(self, size: int, longest: int) -> tuple[bytes, str | list[str] | None]: ...
    def pack_integers(self, ends: NDArray[np.int64]) -> tuple[bytes, int, Any]: ...

class IntegerTable:
    size: int
    def __init__(
        self,
        slots: NDArray[np.int64],
        values: NDArray[np.int64],
        counts: NDArray[np.int64],
        seed: int,
    ) -> None: ...
    def number(self, values: NDArray[np.int64], numbers: NDArray[np.int32]) -> int: ...

class Rewriter:
    done: bool
    def __init__(
        self,
        ids: NDArray[np.int32],
        offsets: NDArray[np.int64],
        word_count: int,
        edge_starts: NDArray[np.int64],
        edge_words: NDArray[np.int32],
        output_starts: NDArray[np.int64],
        outputs: NDArray[np.int32],
        counts: NDArray[np.int64],
        firsts: NDArray[np.int64],
    ) -> None: ...
    def step(self, ids: NDArray[np.int32], ends: NDArray[np.int64]) -> tuple[int, int]: ...
