"""The largest singular values and vectors of a symmetric sparse matrix."""

from contextlib import closing
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import svd
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from fastw2v import _core
from fastw2v._util.parallel import map_all, ordered_map
from fastw2v.training.counts.pairs import Band
from fastw2v.training.weights import Matrix, aligned_zeros, fill_uniform, padded_width

DENSE_WORDS = 1_000
"""Up to this many words the SVD is dense and exact."""
_PRODUCTS = 16
# Relative to the largest singular value, smaller ones are float32's rounding.
_NOISE = 1e-6


def svd_bytes(size: int, rank: int) -> int:
    """The memory that `truncated_svd` takes besides the matrix."""
    width = _search_width(size, rank)
    return 4 * size * (2 * width + rank) + 64 * width**2


def truncated_svd(
    bands: list[Band], rank: int, seed: int, threads: int, kernel: str
) -> tuple[Matrix, NDArray[np.float64]]:
    """U and the singular values, largest first. The result does not depend on `threads`."""
    size = bands[-1].rows.stop
    # The threads are ours: BLAS's own would spin between calls, and take their cores.
    with threadpool_limits(1, "blas"):
        if size <= DENSE_WORDS:
            left, values = _dense_svd(bands, size)
        else:
            left, values = _randomized_svd(bands, _search_width(size, rank), seed, threads, kernel)
    # A vector's sign is arbitrary. Make the largest of its first entries positive.
    head = left[:DENSE_WORDS, :rank]
    flipped = head[np.abs(head).argmax(axis=0), np.arange(rank)] < 0
    return left[:, :rank] * np.where(flipped, -1, 1).astype(np.float32), values[:rank]


def _search_width(size: int, rank: int) -> int:
    """Spare directions make the last wanted ones converge."""
    return padded_width(min(size, rank + max(20, rank // 5)))


def _dense_svd(bands: list[Band], size: int) -> tuple[Matrix, NDArray[np.float64]]:
    matrix = np.empty((size, size))
    for band in bands:
        rows = matrix[band.rows]
        rows[:] = csr_array((band.values, band.columns, band.starts), shape=rows.shape).toarray()
    left, values, _ = svd(matrix)
    return left.astype(np.float32), values


def _randomized_svd(
    bands: list[Band], width: int, seed: int, threads: int, kernel: str
) -> tuple[Matrix, NDArray[np.float64]]:
    """Subspace iteration (Halko, Martinsson and Tropp), with SciPy's SVD of each small problem.

    scikit-learn's has the same steps, but multiplies on one thread and cannot be interrupted.
    """
    size = bands[-1].rows.stop
    basis, product = aligned_zeros(size, width), aligned_zeros(size, width)
    fill_uniform(basis, width, 1, np.random.default_rng(seed))

    def multiply(band: Band) -> NDArray[np.float64]:
        _core.multiply_sparse(kernel, *band[1:], basis, product[band.rows])
        rows = product[band.rows].astype(np.float64)
        return rows.T @ rows

    def rotate(rotation: Matrix, band: Band) -> None:
        np.matmul(product[band.rows], rotation, out=basis[band.rows])

    for _ in range(_PRODUCTS):
        # If the product is U S V', its Gram matrix is V S^2 V', and U is the product times V / S.
        with closing(ordered_map(multiply, bands, threads)) as parts:
            right, squares, _ = svd(sum(parts))
        values = np.where(squares > _NOISE**2 * squares[0], np.sqrt(squares), 0)
        rotation = (right / np.where(values > 0, values, np.inf)).astype(np.float32)
        map_all(partial(rotate, rotation), bands, threads)
    return basis, values
