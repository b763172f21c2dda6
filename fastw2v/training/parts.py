"""The rows that each word is the mean of, with subwords."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Parts(NamedTuple):
    """For each word, a list of input rows. Its own row is the first."""

    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    copies: NDArray[np.int32]
    """How many of the word's buckets each row stands for, with its own row counted as one."""
    row_count: int

    def row_sums(self, by_word: NDArray[Any]) -> NDArray[Any]:
        """For each row, the sum of a value over the words that it is part of."""
        sums = np.zeros(self.row_count, by_word.dtype)
        np.add.at(sums, self.rows, by_word.repeat(np.diff(self.starts)))
        return sums

    def sizes(self) -> NDArray[np.float32]:
        return np.add.reduceat(self.copies, self.starts[:-1], dtype=np.int32).astype(np.float32)

    def shares(self) -> NDArray[np.float32]:
        return np.divide(self.copies, self.sizes().repeat(np.diff(self.starts)), dtype=np.float32)

    def as_matrix(self) -> Any:
        """The sparse matrix that turns the inputs into the words' vectors."""
        from scipy import sparse

        shape = len(self.starts) - 1, self.row_count
        return sparse.csr_array((self.shares(), self.rows.copy(), self.starts.copy()), shape)

    def for_kernel(self, gains: NDArray[np.float32]) -> tuple[Any, Any, Any]:
        """As csrc/worker.h has them, with a factor on the changes of each row."""
        columns = self.rows, self.shares().view(np.int32), gains[self.rows].view(np.int32)
        return self.starts, np.stack(columns, axis=1), self.sizes()
