from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v._bindings.engine import ChunkQueue

class NoiseTable:
    def __init__(self, weights: NDArray[np.float64]) -> None: ...
    def draw(self, count: int, seed: int) -> NDArray[np.uint32]: ...

def permutation(count: int, seed: int) -> NDArray[np.int64]: ...
def huffman_paths(counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
def has_short_rows(kernel: str) -> bool: ...
def fill_uniform(kernel: str, numbers: NDArray[np.float32], seed: int, bound: float) -> None: ...

class Packing:
    def __init__(
        self,
        kernel: str,
        floats: NDArray[np.float32],
        shorts: NDArray[np.int16],
        width: int,
        scale: float,
    ) -> None: ...
    def pack(self) -> None: ...
    def unpack(self, only_changes: bool) -> None: ...

class Word2VecJob:
    chunks: int
    def __init__(
        self,
        *,
        kernel: str,
        ids: NDArray[np.int32],
        offsets: NDArray[np.int64],
        words: NDArray[np.int32],
        vocabulary: int,
        width: int,
        locks: NDArray[np.float32] | None,
        noise: NoiseTable | None,
        tree: tuple[NDArray[np.int64], NDArray[np.int32]] | None,
        ngrams: tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]] | None,
        hot: dict[str, tuple[int, NDArray[np.float32]]],
        skip_gram: bool,
        cbow_mean: bool,
        window: int,
        shrink_windows: bool,
        softmax: bool,
        negative: int,
        chunk_tokens: int,
        merge_positions: int,
    ) -> None: ...

class Word2VecPass:
    worker_bytes: int
    def __init__(
        self,
        job: Word2VecJob,
        matrices: Mapping[str, NDArray[Any]],
        scale: tuple[int, int] | None,
        queue: ChunkQueue,
        seed: int,
        first_rate: float,
        last_rate: float,
    ) -> None: ...

class Word2VecWorker:
    totals: dict[str, Any]
    def __init__(self, work: Word2VecPass, number: int) -> None: ...
    def run(self, most_chunks: int = ...) -> bool: ...
