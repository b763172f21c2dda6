"""Many lists of integers in two arrays, so that no token needs a Python object."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

_BATCH_TOKENS = 1 << 18


@dataclass(frozen=True)
class IntegerLists:
    """List `i` is `values[offsets[i]:offsets[i + 1]]`. The offsets start at 0."""

    values: NDArray[np.int64]
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, values: NDArray[Any], lengths: NDArray[Any], name: str) -> Self:
        if not np.can_cast(values.dtype, np.int64) and int(values.max(initial=0)) >= 2**63:
            raise too_large(name)
        offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        return cls(np.require(values, np.int64, ["C", "A"]), offsets)

    def __iter__(self) -> Iterator[list[int]]:
        return (self.values[a:b].tolist() for a, b in pairwise(self.offsets.tolist()))

    def parts(self, count: int) -> Iterator["IntegerLists"]:
        """`count` runs of about as many lists each."""
        cuts = [(len(self.offsets) - 1) * part // count for part in range(count + 1)]
        for first, last in pairwise(cuts):
            offsets = self.offsets[first : last + 1]
            yield IntegerLists(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])


def is_integer_matrix(source: Any) -> bool:
    is_matrix = isinstance(source, np.ndarray) and source.ndim == 2 and not hasattr(source, "mask")
    return is_matrix and source.dtype.kind in "iu"


def rows_of(array: NDArray[Any]) -> Iterator[IntegerLists]:
    """The rows of a 2-D array, in batches."""
    step = max(1, _BATCH_TOKENS // max(1, array.shape[1]))
    for start in range(0, len(array), step):
        rows = np.asarray(array[start : start + step])
        yield IntegerLists.of(rows.ravel(), np.full(len(rows), array.shape[1]), "The array")


def too_large(place: str) -> ValueError:
    return ValueError(
        f"{place} has an integer that does not fit in int64. Convert the tokens to strings, or "
        "reinterpret 64-bit hashes as signed, as in array.view('int64')."
    )
