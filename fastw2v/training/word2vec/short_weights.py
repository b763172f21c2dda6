"""Weights as 16-bit numbers, which the kernel trains faster than floats.

All matrices share one scale, a power of two, which follows their largest number. Where no scale
serves, the floats themselves are trained.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v.training.weights import (
    Matrix,
    Weights,
    aligned_bytes,
    aligned_zeros,
    largest,
    map_blocks,
    padded_width,
)
from fastw2v.training.word2vec.start import StartingWeights
from fastw2v.vectors.settings import Settings

Shorts = NDArray[np.int16]

# Each scale, and the largest number that it is chosen for. A finer one would let scores overflow,
# and a coarser one would blur the vectors.
_SCALES = {4096: 5, 2048: 10, 1024: 20}
# The commonest n-grams' rows swell early in a run, while the outputs are small, and then shrink.
# They may stop at the limit of 16 bits meanwhile. If they are still there after an epoch, floats
# take over. (With the leeway, no stored number counts as crowded on this scale.)
_SUBWORD_SCALES = _SCALES | {1024: 31}
# Once a number passes that by this much, the kernel asks for a new scale.
_LEEWAY = 1.2
# Steps would round to nothing among numbers below this. Those are floats until they have grown.
_SMALLEST = 0.006
# A step must fit in 16 bits, and rounding must not be all that moves a row.
_RATES = (0.001, 0.45)
_WIDEST_MEAN = 256
_WIDEST_ROW = 1024
_SAMPLED_ROWS = 64
_FEW_ROWS = 256


def suit_settings(settings: Settings, kernel: str) -> bool:
    """Softmax, wide means and wide rows have numbers too small for 16 bits; a sum, too large."""
    is_narrow_mean = settings.cbow_mean and settings.window <= _WIDEST_MEAN
    is_plain = not settings.softmax and bool(settings.sg or is_narrow_mean)
    rate = max(settings.alpha, settings.min_alpha)
    fits = settings.vector_size <= _WIDEST_ROW and _RATES[0] <= rate <= _RATES[1]
    return is_plain and fits and _core.has_short_rows(kernel)


class ShortWeights(dict[str, Shorts]):
    """The 16-bit form of a random start or of some floats. `scale` is None if there is none."""

    def __init__(self, start: StartingWeights, kernel: str, threads: int) -> None:
        self._width, self._kernel, self._threads = start.width, kernel, threads
        self._scales = _SUBWORD_SCALES if start.parts else _SCALES
        if not isinstance(start, Weights) and max(map(start.bound, start.rows)) < _SMALLEST:
            start = start.floats()
        self._floats = start if isinstance(start, Weights) else None
        self._final_floats: dict[str, Matrix] = {}
        self.scale: int | None
        if isinstance(start, Weights):
            self.reload()
            return
        self.scale = self._scale_for(max(map(start.bound, start.rows)))
        for name, rows in start.rows.items():
            self[name], self._final_floats[name] = _in_one_memory(rows, self._width)
            start.draw(name, partial(self._pack, name))

    def reload(self) -> None:
        """Take the floats that it was made from, as they are now."""
        assert self._floats is not None
        self.scale = self._scale_for(
            max(largest(part, self._threads) for part in self._floats.values())
        )
        usual = np.median(np.abs(self._floats["inputs"][:_SAMPLED_ROWS]).max(axis=1))
        if self.scale is None or usual < _SMALLEST:
            self.scale = None
            self.clear()
            return
        for name, matrix in self._floats.items():
            if name not in self:
                self[name] = aligned_zeros(len(matrix), self._width, np.int16)
            map_blocks(partial(self._pack_from, name, matrix), matrix.shape, self._threads)

    def fit_scale(self) -> None:
        """Take the scale that suits the numbers now."""
        if (old := self.scale) is None:
            self.reload()
            return
        new = self._scale_for(max(largest(matrix, self._threads) for matrix in self.values()) / old)
        if new == old:
            return
        if new is None or self._floats is not None:
            self._floats = self.floats()
            self._final_floats.clear()
            self.reload()
            return

        def rescale(matrix: Shorts, block: slice) -> None:
            np.multiply(matrix[block], np.float32(new / old), out=matrix[block], casting="unsafe")

        for matrix in self.values():
            map_blocks(partial(rescale, matrix), matrix.shape, self._threads)
        self.scale = new

    @property
    def crowded_at(self) -> int:
        """The stored number beyond which `fit_scale` is due."""
        return int(_LEEWAY * self._scales[self.scale] * self.scale) if self.scale else 0

    def floats(self, *, is_last: bool = False) -> Weights:
        """The floats that it was made from, brought up to date, or else new ones.

        With `is_last`, the 16-bit rows are given up, and new floats take over their memory.
        """
        floats = Weights({}, self._width) if self._floats is None else self._floats
        for name in list(self) if self.scale else ():
            shorts = self.pop(name) if is_last else self[name]
            if name in floats:
                self._unpack(floats[name], shorts)
            elif is_last:
                floats[name] = self._final_floats.pop(name)
                self._unpack_over(floats[name], shorts)
            else:
                floats[name] = np.empty((len(shorts), self._width), np.float32)
                self._unpack(floats[name], shorts)
        return floats

    def _packing(self, floats: Matrix, shorts: Shorts) -> _core.Packing:
        return _core.Packing(self._kernel, floats, shorts, self._width, self.scale or 0)

    def _pack(self, name: str, block: slice, rows: Matrix) -> None:
        self._packing(rows, self[name][block]).pack()

    def _pack_from(self, name: str, matrix: Matrix, block: slice) -> None:
        self._pack(name, block, matrix[block])

    def _unpack(self, floats: Matrix, shorts: Shorts) -> None:
        def unpack(block: slice) -> None:
            self._packing(floats[block], shorts[block]).unpack(self._floats is not None)

        map_blocks(unpack, floats.shape, self._threads)

    def _unpack_over(self, floats: Matrix, shorts: Shorts) -> None:
        """From the end back, each time the rows whose floats lie beyond all 16-bit rows left."""
        end, ratio = len(floats), shorts[0].nbytes / floats[0].nbytes
        while end - (start := int(end * ratio) + 1) > _FEW_ROWS:
            self._unpack(floats[start:end], shorts[start:end])
            end = start
        rest = aligned_zeros(end, self._width, np.int16)
        rest[:] = shorts[:end]
        self._unpack(floats[:end], rest)

    def _scale_for(self, greatest: float) -> int | None:
        return next((scale for scale, most in self._scales.items() if greatest <= most), None)


def _in_one_memory(rows: int, width: int) -> tuple[Shorts, Matrix]:
    """Zero 16-bit rows, and floats for them to become. Fresh memory costs more than filling it."""
    sizes = 2 * rows * padded_width(width, np.int16), 4 * rows * width
    memory = aligned_bytes(max(sizes))
    shorts, floats = memory[: sizes[0]].view(np.int16), memory[: sizes[1]].view(np.float32)
    return shorts.reshape(rows, -1), floats.reshape(rows, width)
