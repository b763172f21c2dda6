"""Matrices of weights, laid out for the kernels."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastw2v._util.parallel import map_all
from fastw2v.training.parts import Parts

Matrix = NDArray[np.float32]

_LINE_BYTES = 64
_HUGE_PAGE_BYTES = 2 << 20
_BLOCK = 1 << 20  # Numbers that a thread handles at a time.


class Weights(dict[str, Matrix]):
    """C-contiguous matrices by name. Columns past `width` are zero.

    "inputs" are the words' own rows, "outputs" serve negative sampling or softmax, and "nodes" the
    Huffman tree. Each has a row for each word. With subwords the inputs go on with the n-grams'
    rows, and `parts` says which a word is made of.
    """

    def __init__(
        self, matrices: Mapping[str, Matrix], width: int, parts: Parts | None = None
    ) -> None:
        super().__init__(matrices)
        self.width, self.parts = width, parts

    def floats(self) -> Self:
        """Itself. Weights in other forms have this method too."""
        return self

    def trimmed(self) -> dict[str, Matrix]:
        """Views without the padding."""
        return {name: matrix[:, : self.width] for name, matrix in self.items()}

    def aligned_copy(self) -> "Weights":
        zeros = {name: aligned_zeros(len(matrix), self.width) for name, matrix in self.items()}
        copy = Weights(zeros, self.width, self.parts)
        for name, matrix in self.trimmed().items():
            copy[name][:, : self.width] = matrix
        return copy


def padded_width(width: int, dtype: DTypeLike = np.float32) -> int:
    line = _LINE_BYTES // np.dtype(dtype).itemsize
    return -(-width // line) * line


def aligned_zeros(rows: int, width: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """A zero matrix whose rows are padded to whole cache lines, and start on one."""
    columns = padded_width(width, dtype)
    size = rows * columns * np.dtype(dtype).itemsize
    return aligned_bytes(size).view(dtype).reshape(rows, columns)


def aligned_bytes(size: int) -> NDArray[np.uint8]:
    """Zeros that start on a cache line. Many take no memory until they are written."""
    # NumPy asks for huge pages for a large array. Only whole ones are given.
    boundary = _HUGE_PAGE_BYTES if size >= 2 * _HUGE_PAGE_BYTES else _LINE_BYTES
    memory = np.zeros(size + boundary, np.uint8)
    start = -memory.ctypes.data % boundary
    return memory[start : start + size]


def map_blocks[T](work: Callable[[slice], T], shape: tuple[int, ...], threads: int) -> list[T]:
    """`work` for each block of a matrix's rows. The blocks do not depend on `threads`."""
    rows, step = shape[0], max(1, _BLOCK // shape[1])
    return map_all(work, (slice(at, min(at + step, rows)) for at in range(0, rows, step)), threads)


def largest(matrix: NDArray[Any], threads: int = 1) -> float:
    """The greatest magnitude among its numbers, or NaN if one is NaN."""
    ends = map_blocks(lambda at: (matrix[at].min(), matrix[at].max()), matrix.shape, threads)
    return float(np.abs(np.array(ends, float)).max(initial=0))


def fill_uniform(matrix: Matrix, width: int, bound: float, random: "np.random.Generator") -> None:
    """Fill the first `width` columns with draws between -bound and bound."""

    def fill(block: slice) -> None:
        rows = matrix[block, :width]
        draws = random.random(rows.shape, np.float32)
        draws -= 0.5
        np.multiply(draws, 2 * bound, out=rows)

    map_blocks(fill, (len(matrix), width), threads=1)
