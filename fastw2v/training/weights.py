"""The matrices that word2vec trains, laid out for the kernel."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fastw2v._util.limits import require_memory
from fastw2v.vectors.settings import Settings, predictions_a_centre

Matrix = NDArray[np.float32]

_LINE = 16  # Floats in a cache line.
_HUGE_PAGE = 1 << 19  # Floats in 2 MB.
_BLOCK = 1 << 16  # Numbers drawn at a time: they stay in the cache.
# The length of a starting input without a head start, and with a whole one.
_INPUT_LENGTHS = (0.05, 0.25)


class Weights(dict[str, Matrix]):
    """C-contiguous matrices by name. Columns past `width` are zero.

    "inputs" are the words' vectors, "outputs" serve negative sampling or softmax, and "nodes" the
    Huffman tree. These three have a row for each word; any other matrix may have more or fewer.
    """

    def __init__(self, matrices: Mapping[str, Matrix], width: int) -> None:
        super().__init__(matrices)
        self.width = width

    def trimmed(self) -> dict[str, Matrix]:
        """Views without the padding."""
        return {name: matrix[:, : self.width] for name, matrix in self.items()}

    def aligned_copy(self) -> "Weights":
        copy = Weights({k: aligned_zeros(len(v), self.width) for k, v in self.items()}, self.width)
        for name, matrix in self.trimmed().items():
            copy[name][:, : self.width] = matrix
        return copy


def padded_width(width: int) -> int:
    return -(-width // _LINE) * _LINE


def aligned_zeros(rows: int, width: int) -> Matrix:
    """A zero matrix whose rows are padded to whole cache lines, and start on one."""
    size = rows * padded_width(width)
    # NumPy asks for huge pages for a large array. Only whole ones are given.
    boundary = _HUGE_PAGE if size >= 2 * _HUGE_PAGE else _LINE
    memory = np.zeros(size + boundary, np.float32)
    start = -memory.ctypes.data // 4 % boundary
    return memory[start : start + size].reshape(rows, -1)


def fill_uniform(matrix: Matrix, width: int, bound: float, random: np.random.Generator) -> None:
    """Fill the first `width` columns with draws between -bound and bound."""
    step = max(1, _BLOCK // width)
    for first in range(0, len(matrix), step):
        rows = matrix[first : first + step, :width]
        draws = random.random(rows.shape, np.float32)
        draws -= 0.5
        np.multiply(draws, 2 * bound, out=rows)


def head_start(settings: Settings) -> float:
    """The length of a starting output, from 0 to 1.

    With outputs of zero, as in word2vec.c, no input moves until they have grown, which wastes much
    of a short run. But a random start stays in rare words' rows as noise, so a long run gets less.
    """
    steps_a_token = settings.epochs * predictions_a_centre(settings)
    return float(min(1, 1 / (steps_a_token * settings.alpha)))


def starting_weights(
    words: int, settings: Settings, copies: int = 0, *, from_nothing: bool = True
) -> Weights:
    """Random rows, if they fit beside the result and `copies` of them all.

    A head start would shake trained inputs, so it is only for a run `from_nothing`.
    """
    width = settings.vector_size
    has_outputs = bool(settings.negative or settings.softmax)
    count = 1 + has_outputs + settings.hs
    require_memory(
        4 * words * (count * padded_width(width) + (1 + copies * count) * width),
        f"A model of {words:,} words and {width:,} dimensions",
        "Raise min_count, set max_final_vocab, or lower vector_size.",
    )
    random = np.random.default_rng(settings.seed)

    def rows_of_length(length: float) -> Matrix:
        matrix = aligned_zeros(words, width)
        if length:
            fill_uniform(matrix, width, length * (3 / width) ** 0.5, random)
        return matrix

    lead = head_start(settings) if from_nothing else 0
    matrices = {"inputs": rows_of_length(max(_INPUT_LENGTHS[0], lead * _INPUT_LENGTHS[1]))}
    if has_outputs:
        matrices["outputs"] = rows_of_length(lead)
    if settings.hs:
        # A tree's nodes grow soon enough, and score better from zero.
        matrices["nodes"] = rows_of_length(0)
    return Weights(matrices, width)
