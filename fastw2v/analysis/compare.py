"""`compare`: the words that two corpora use differently."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from fastw2v._util.extras import require
from fastw2v._util.options import check_value, whole
from fastw2v._util.printing import printable
from fastw2v.analysis.alignment import Shared, shared_words
from fastw2v.formats.accepting import VectorsLike, as_vectors
from fastw2v.io.atomic import StrPath
from fastw2v.io.inputs import Inputs
from fastw2v.vectors.vectors import Vectors

if TYPE_CHECKING:
    import pandas

COLUMNS = ("word", "change", "distance", "count_a", "count_b", "neighbors_a", "neighbors_b")

_NEIGHBOURS = 5
_SEARCHED = 30_000  # So that a table of every word does not take quadratic time.
_SHOWN = 20


class Changes:
    """What `compare` found. Print it for the 20 most changed words.

    Attributes
    ----------
    words : list of str
        The shared words, the most changed first.
    change : dict of str to float
        Each word's distance, as a multiple of the usual one for words of like count.
    distance : dict of str to float
        The cosine distance of its two vectors, in the directions on which the sides agree.
    """

    def __init__(self, a: Vectors, b: Vectors, shared: Shared) -> None:
        from fastw2v.analysis import drift  # SciPy is slow to import.

        distances = drift.distances(a.vectors[shared.rows_a], b.vectors[shared.rows_b])
        changes = distances / drift.usual_distances(distances)
        order = np.argsort(-changes, kind="stable")
        self.words: list[Any] = [shared.words[at] for at in order]
        self.change: dict[Any, float] = dict(zip(self.words, changes[order].tolist(), strict=True))
        self.distance: dict[Any, float] = dict(
            zip(self.words, distances[order].tolist(), strict=True)
        )
        # A model may be trained further before the neighbours are asked for.
        self._sides = [Vectors(side.words, side.vectors, side.counts) for side in (a, b)]
        self._inputs = Inputs.of(a, b)

    def to_frame(self, topn: int | None = None) -> "pandas.DataFrame":
        """A pandas table of all the words, or of the `topn` most changed.

        Its columns are ``word``, ``change``, ``distance``, ``count_a``, ``count_b``,
        ``neighbors_a`` and ``neighbors_b``. Counts are missing if the vectors have none.
        """
        return require("pandas", "tables").DataFrame(self._rows(topn), columns=list(COLUMNS))

    def save(self, path: StrPath, topn: int | None = None) -> None:
        """Write the table of `to_frame`, atomically, as ``.csv``, ``.tsv`` or ``.xlsx``."""
        from fastw2v.io.table_writing import write_sheet

        self._inputs.check_output(path)
        write_sheet(path, [COLUMNS, *map(_flat, self._rows(topn))])

    def _rows(self, topn: int | None) -> list[tuple[Any, ...]]:
        words = self.words if topn is None else self.words[: check_value("topn", topn, whole(0))]
        amounts = ([round(of[word], 4) for word in words] for of in (self.change, self.distance))
        counts = (_counts(side, words) for side in self._sides)
        neighbours = (_neighbours(side, words) for side in self._sides)
        return list(zip(words, *amounts, *counts, *neighbours, strict=True))

    def _lines(self, topn: int) -> Iterator[str]:
        for word, change, _, count_a, count_b, near_a, near_b in map(_flat, self._rows(topn)):
            sides = (("a", count_a, near_a), ("b", count_b, near_b))
            cells = (f"{side}{f' ({n:,})' if n else ''}: {near}" for side, n, near in sides)
            yield "\t".join([printable(word), f"{change:.2f}", *cells])

    def __repr__(self) -> str:
        head = f"{len(self.words):,} shared words, the most changed first"
        return "\n".join([head, *self._lines(_SHOWN)])


def _counts(vectors: Vectors, words: list[Any]) -> list[int | None]:
    counts = vectors.counts
    return [None if counts is None else int(counts[vectors.index[word]]) for word in words]


def _neighbours(vectors: Vectors, words: list[Any]) -> list[list[Any]]:
    found = vectors.neighbors(words, _NEIGHBOURS, restrict_vocab=_SEARCHED)
    return [[word for word, _ in ranking] for ranking in found]


def _flat(row: tuple[Any, ...]) -> list[Any]:
    return [" ".join(map(printable, cell)) if isinstance(cell, list) else cell for cell in row]


def compare(a: VectorsLike, b: VectorsLike) -> Changes:
    """Find the words whose use differs most between two corpora, from the vectors of each.

    A rare word's vector is noisy, so each word is measured against words of like count.

    Parameters
    ----------
    a, b : Vectors, path, or gensim's KeyedVectors or Word2Vec
        Of one size, and with at least as many shared words as dimensions.

    Returns
    -------
    Changes
        With ``words``, the most changed first.
    """
    sides = as_vectors(a, "a"), as_vectors(b, "b")
    return Changes(*sides, shared_words(*sides))
