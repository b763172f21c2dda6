"""What a mean of several runs keeps of each: enough to ask each run for a word's neighbours."""

from itertools import combinations

import numpy as np

from fastw2v.vectors.search import best_of, cosines_with, unit

NEIGHBOURS = 10


def shrunk(vectors: np.ndarray) -> np.ndarray:
    """Each row's direction, in a byte a number."""
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    return np.asarray(np.rint(vectors * (127 / np.where(largest, largest, 1))), np.int8)


def agreement(runs: np.ndarray, row: int) -> float:
    """The mean share of a word's neighbours that two of the `shrunk` runs have in common."""
    lists = [_neighbours(run.astype(np.float32), row) for run in runs]
    return float(np.mean([len(a & b) / len(a) if a else 1 for a, b in combinations(lists, 2)]))


def _neighbours(matrix: np.ndarray, row: int) -> set[int]:
    best = best_of(cosines_with(unit(matrix[row]), matrix), NEIGHBOURS + 1)
    return set(best[best != row][:NEIGHBOURS].tolist())
