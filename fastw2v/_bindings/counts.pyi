from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v._bindings.engine import ChunkQueue

type _Starts = NDArray[np.int64]
type _Indexes = NDArray[np.int32]
type _Doubles = NDArray[np.float64]
type _Floats = NDArray[np.float32]

def next_chunk(queue: ChunkQueue) -> int | None: ...

class PairJob:
    def __init__(
        self,
        ids: _Indexes,
        offsets: _Starts,
        rows: _Indexes,
        vocabulary: int,
        weights: _Doubles,
        symmetric: bool,
    ) -> None: ...

class Stretch:
    def __init__(self, job: PairJob, begin: int, end: int) -> None: ...

class BandCounter:
    def __init__(self, job: PairJob, stretches: Iterable[Stretch], room: int) -> None: ...
    def add(
        self, first: int, starts: _Starts, columns: _Indexes, values: _Doubles, queue: ChunkQueue
    ) -> tuple[_Starts, _Indexes, _Doubles] | None: ...

class GloveTiles:
    cells: NDArray[Any]
    starts: _Starts
    def __init__(
        self,
        bands: Iterable[tuple[int, _Starts, _Indexes, _Doubles]],
        groups: int,
        x_max: float,
        x_exponent: float,
        seed: int,
    ) -> None: ...
    def fill(self, group: int) -> None: ...
    def train(
        self,
        kernel: str,
        rows: _Floats,
        biases: _Floats,
        width: int,
        rate: float,
        queue: ChunkQueue,
    ) -> float: ...

def multiply_sparse(
    kernel: str,
    starts: _Starts,
    columns: _Indexes,
    values: _Floats,
    dense: _Floats,
    product: _Floats,
) -> None: ...
