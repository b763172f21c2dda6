"""Weights as 16-bit numbers, which the kernel trains faster than floats.

All matrices share one scale, a power of two, which follows their largest number. Where no scale
serves, the floats themselves are trained.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v.training.weights import Matrix, Weights, aligned_zeros, largest, map_blocks
from fastw2v.training.word2vec.start import StartingWeights
from fastw2v.vectors.settings import Settings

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


def suit_settings(settings: Settings, kernel: str) -> bool:
    """Softmax, wide means and wide rows have numbers too small for 16 bits; a sum, too large."""
    is_narrow_mean = settings.cbow_mean and settings.window <= _WIDEST_MEAN
    is_plain = not settings.softmax and bool(settings.sg or is_narrow_mean)
    rate = max(settings.alpha, settings.min_alpha)
    fits = settings.vector_size <= _WIDEST_ROW and _RATES[0] <= rate <= _RATES[1]
    return is_plain and fits and _core.has_short_rows(kernel)


class ShortWeights(dict[str, NDArray[np.int16]]):
    """The 16-bit form of a random start or of some floats. `scale` is None if there is none."""

    def __init__(self, start: StartingWeights, kernel: str, threads: int) -> None:
        self._width, self._kernel, self._threads = start.width, kernel, threads
        self._scales = _SUBWORD_SCALES if start.parts else _SCALES
        if not isinstance(start, Weights) and max(map(start.bound, start.rows)) < _SMALLEST:
            start = start.floats()
        self._floats = start if isinstance(start, Weights) else None
        self.scale: int | None
        if isinstance(start, Weights):
            self.reload()
            return
        self.scale = self._scale_for(max(map(start.bound, start.rows)))
        for name, rows in start.rows.items():
            self[name] = aligned_zeros(rows, self._width, np.int16)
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
            self.reload()
            return

        def rescale(matrix: NDArray[np.int16], block: slice) -> None:
            matrix[block] = np.rint(matrix[block] * np.float32(new / old))

        for matrix in self.values():
            map_blocks(partial(rescale, matrix), matrix.shape, self._threads)
        self.scale = new

    @property
    def crowded_at(self) -> int:
        """The stored number beyond which `fit_scale` is due."""
        return int(_LEEWAY * self._scales[self.scale] * self.scale) if self.scale else 0

    def floats(self, *, is_last: bool = False) -> Weights:
        """The floats that it was made from, brought up to date, or else new ones.

        `is_last` frees each matrix as soon as it is copied.
        """
        floats = Weights({}, self._width) if self._floats is None else self._floats
        for name in list(self) if self.scale else ():
            if name not in floats:
                floats[name] = np.empty((len(self[name]), self._width), np.float32)
            unpack = partial(self._unpack, name, floats[name])
            map_blocks(unpack, floats[name].shape, self._threads)
            if is_last:
                del self[name]
        return floats

    def _packing(self, name: str, block: slice, rows: Matrix) -> _core.Packing:
        return _core.Packing(self._kernel, rows, self[name][block], self._width, self.scale or 0)

    def _pack(self, name: str, block: slice, rows: Matrix) -> None:
        self._packing(name, block, rows).pack()

    def _pack_from(self, name: str, matrix: Matrix, block: slice) -> None:
        self._pack(name, block, matrix[block])

    def _unpack(self, name: str, matrix: Matrix, block: slice) -> None:
        self._packing(name, block, matrix[block]).unpack(only_changes=self._floats is not None)

    def _scale_for(self, greatest: float) -> int | None:
        return next((scale for scale, most in self._scales.items() if greatest <= most), None)
