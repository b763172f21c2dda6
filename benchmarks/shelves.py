"""Made-up sessions of integer items, and how well vectors find their shelves."""

from typing import Any

import numpy as np
import pyarrow as pa

import fastw2v

SETTINGS = {"sg": 1, "window": 5, "min_count": 1, "sample": 1e-3, "alpha": 0.025, "epochs": 1}
SESSION = 10
SHELF = 1_000


def make_sessions(items: int, tokens: int) -> np.ndarray:
    """Each session stays on one shelf, whose items follow Zipf's law. Every item occurs."""
    random = np.random.default_rng(0)
    chances = 1 / np.arange(1, SHELF + 1)
    drawn = random.choice(SHELF, ((tokens - items) // SESSION, SESSION), p=chances / chances.sum())
    drawn += SHELF * random.integers(items // SHELF, size=(len(drawn), 1))
    sessions = random.permutation(np.vstack([drawn, np.arange(items).reshape(-1, SESSION)]))
    return 7_919 * sessions + 10**12


def same_shelf(vectors: Any) -> float:
    """The share of the commonest items' ten neighbours that stand on the same shelf."""
    if not isinstance(vectors, fastw2v.Vectors):
        vectors = fastw2v.Vectors(vectors.index_to_key, vectors.vectors)
    asked = vectors.words[:200]
    found = [[word for word, _ in near] for near in vectors.neighbors(asked)]
    shelves = (np.column_stack([asked, found]).astype(np.int64) - 10**12) // 7_919 // SHELF
    return float((shelves[:, 1:] == shelves[:, :1]).mean())


def as_table(sessions: np.ndarray) -> pa.Table:
    offsets = np.arange(0, sessions.size + 1, SESSION)
    return pa.table({"items": pa.LargeListArray.from_arrays(offsets, sessions.ravel())})
