import numpy as np
from numpy.typing import NDArray

def ngram_buckets(
    text: bytes | NDArray[np.uint8],
    offsets: NDArray[np.int64],
    min_n: int,
    max_n: int,
    buckets: int,
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
def average_rows(
    matrix: NDArray[np.float32],
    starts: NDArray[np.int64],
    rows: NDArray[np.int32],
    sums: NDArray[np.float32],
    parts_so_far: int,
) -> None: ...
def entry_ends(data: bytes, most: int, tail: int) -> NDArray[np.int64]: ...
