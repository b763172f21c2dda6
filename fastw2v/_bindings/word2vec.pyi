from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v._bindings.engine import ChunkQueue

class NoiseTable:
    def __init__(self, weights: NDArray[np.float64]) -> None: ...
    def draw(self, count: int, seed: int) -> NDArray[np.uint32]: ...

def huffman_paths(counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...

class Word2VecJob:
    chunks: int
    worker_bytes: int
    def __init__(
        self,
        *,
        kernel: str,
        ids: NDArray[np.int32],
        offsets: NDArray[np.int64],
        words: NDArray[np.int32],
        inputs: NDArray[np.float32],
        outputs: NDArray[np.float32] | None,
        nodes: NDArray[np.float32] | None,
        width: int,
        locks: NDArray[np.float32] | None,
        noise: NoiseTable | None,
        tree: tuple[NDArray[np.int64], NDArray[np.int32]] | None,
        hot: Sequence[tuple[int, NDArray[np.float32]]],
        skip_gram: bool,
        cbow_mean: bool,
        window: int,
        shrink_windows: bool,
        softmax: bool,
        negative: int,
        chunk_tokens: int,
        merge_positions: int,
    ) -> None: ...
    def begin(self, queue: ChunkQueue, seed: int, first_rate: float, last_rate: float) -> None: ...

class Word2VecWorker:
    totals: dict[str, Any]
    def __init__(self, job: Word2VecJob, number: int) -> None: ...
    def run(self, most_chunks: int = ...) -> bool: ...
