"""The words that a query may answer with, and their ranking."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from fastw2v._util.options import check_value, whole
from fastw2v._util.words import Token
from fastw2v.vectors import search
from fastw2v.vectors.terms import Integer

Floats = NDArray[np.float32]
type Ranking[Word] = list[tuple[Word, float]]
Words = str | Integer | Iterable[str | Integer] | None

_TOPN = whole(0)
# Copying rows out takes several times as long as scoring them where they are.
_SHARE_WORTH_COPYING = 0.2


class Limits(TypedDict, total=False):
    restrict_vocab: int | None
    among: Words
    exclude: Words


class Scope(NamedTuple):
    """Scores here are one for each of `rows`, in rising order. None stands for all of `matrix`."""

    words: Sequence[Token]
    matrix: Floats
    rows: NDArray[np.intp] | None

    def take(self, scores: np.ndarray) -> np.ndarray:
        """From one score for each row of the matrix."""
        return scores if self.rows is None else scores[self.rows]

    def cosines(self, query: Floats) -> Floats:
        query = search.unit(query)
        if self.rows is not None and len(self.rows) < _SHARE_WORTH_COPYING * len(self.matrix):
            cosines = search.cosines_with(query, self.matrix[self.rows])
        else:
            cosines = self.take(search.cosines_with(query, self.matrix))
        if math.isnan(cosines.max(initial=0)):
            search.require_finite(self.matrix, self.words)
        return cosines

    def rank(self, scores: np.ndarray, asked: set[int], topn: int | None) -> Any:
        """The best words, but for the rows `asked` about. With no `topn`, each row's score."""
        if topn is None and self.rows is None:
            return scores
        if topn is None:
            spread = np.full(len(self.matrix), -np.inf, scores.dtype)
            spread[self.rows] = scores
            return spread
        if not check_value("topn", topn, _TOPN):
            return []
        best = search.best_of(scores, topn + len(asked))
        rows = best if self.rows is None else self.rows[best]
        pairs = zip(rows.tolist(), scores[best].tolist(), strict=True)
        return [(self.words[row], score) for row, score in pairs if row not in asked][:topn]

    def nearest(self, queries: Floats, asked: list[set[int]], topn: int) -> list[Ranking[Any]]:
        """`rank` by cosine for many queries at once."""
        topn = check_value("topn", topn, _TOPN)
        if not topn:
            return [[] for _ in asked]
        search.require_finite(self.matrix, self.words)
        found = search.nearest(self.matrix, search.unit_rows(queries), topn, self.rows, asked)
        return [
            [(self.words[row], c) for row, c in zip(rows, cosines, strict=True) if c > -math.inf]
            for rows, cosines in zip(found[0].tolist(), found[1].tolist(), strict=True)
        ]
