"""Scoring vectors on analogy questions and rated word pairs."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np

from fastw2v._util.printing import printable
from fastw2v.formats.accepting import VectorsLike, as_vectors
from fastw2v.formats.evaluation_sets import Analogies, WordPairs, read_evaluation_set
from fastw2v.io.atomic import StrPath
from fastw2v.vectors import search

# As in gensim, the answer is sought among this many nearest words besides the three given.
_CANDIDATES = 5

Units = Callable[[np.ndarray], np.ndarray]
"""Gives the unit vectors of some rows."""


@dataclass(frozen=True)
class Evaluation:
    """The result of `evaluate`.

    Attributes
    ----------
    kind : {"analogies", "word pairs"}
    score : float
        The share of analogies answered rightly, or Spearman's correlation for word pairs.
        NaN when too few items could be scored.
    scored, total : int
        The items whose words all have vectors, and all items.
    sections : dict of str to Evaluation
        The result for each section of an analogy file.
    pearson : float or None
        Pearson's correlation, for word pairs.
    """

    kind: str
    score: float
    scored: int
    total: int
    sections: dict[str, "Evaluation"]
    pearson: float | None = None

    @property
    def coverage(self) -> float:
        """The share of the items that were scored, from 0 to 1."""
        return self.scored / self.total

    def __str__(self) -> str:
        measure = "accuracy" if self.kind == "analogies" else "Spearman"
        lines = [f"{measure} {self._summary()}"]
        lines += [f"  {printable(name)}: {part._summary()}" for name, part in self.sections.items()]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Evaluation: score {self._summary()}>"

    def _summary(self) -> str:
        share = f"{self.scored:,} of {self.total:,} {self.kind}"
        return f"{self.score:.3f} on {share} (coverage {self.coverage:.1%})"


def evaluate(
    vectors: VectorsLike,
    path: StrPath,
    restrict_vocab: int | None = 300_000,
    *,
    case_insensitive: bool = True,
    encoding: str | None = None,
) -> Evaluation:
    """Score vectors on a file of analogies or of rated word pairs, told by its content.

    Parameters
    ----------
    vectors : Vectors, path, or gensim's KeyedVectors or Word2Vec
        A model looks each word up as its own text was cut, as its queries do.
    path : str or path
        Lines of ``a b c d`` under ``: section`` headings, or lines of two words and a rating.
    restrict_vocab : int or None
        Use only this many first words. Items with any other word lower the coverage and do
        not count in the score. With subwords, though, every word pair is scored, and if no word
        is cut off, so is an analogy that is asked with unseen words.
    case_insensitive : bool
        Let the first of a word's spellings stand for all of them.
    encoding : str, optional
        The file's encoding; by default it is detected.

    Returns
    -------
    Evaluation
    """
    vectors = as_vectors(vectors)
    matrix = vectors._searched(restrict_vocab)
    search.require_finite(matrix, vectors.words)
    items = read_evaluation_set(path, encoding)
    fold = str.upper if case_insensitive else str
    folded = [fold(str(word)) for word in vectors.words[: len(matrix)]]
    first_rows = dict(zip(reversed(folded), reversed(range(len(folded))), strict=True))

    uses_subwords = vectors._subwords and (
        isinstance(items, WordPairs) or len(matrix) == len(vectors)
    )
    further: list[np.ndarray] = []  # Vectors from subwords, numbered on from the matrix's rows.

    @cache
    def row_of(word: str) -> int:
        spelling = word if fold(word) in first_rows else vectors.find(word)
        if spelling is not None and fold(spelling) in first_rows:
            return first_rows[fold(spelling)]
        if uses_subwords:
            with suppress(KeyError):
                asked = spelling or (word.lower() if case_insensitive else word)
                further.append(vectors._look_up(asked)[0])
                return len(matrix) + len(further) - 1
        return -1

    def units(rows: np.ndarray) -> np.ndarray:
        found = [matrix[row] if row < len(matrix) else further[row - len(matrix)] for row in rows]
        return search.unit_rows(np.array(found, np.float32).reshape(-1, matrix.shape[1]))

    rows = np.array([list(map(row_of, item)) for item in items.words])
    is_known = rows.min(axis=1) >= 0
    if isinstance(items, WordPairs):
        return _score_pairs(units, rows[is_known], np.array(items.ratings)[is_known], len(rows))
    is_known &= rows[:, 3] < len(matrix)  # No search finds an unseen answer.
    # A model that makes "cats" and "cat" one word cannot be asked to tell them apart.
    for number in np.flatnonzero(is_known & (rows[:, :3] == rows[:, 3:]).any(axis=1)):
        *given, answer = map(fold, items.words[number])
        is_known[number] = answer in given
    is_right = np.zeros(len(rows), bool)
    is_right[is_known] = [
        _is_answered(
            question, [first_rows[folded[row]] for row in found if row not in question[:3]]
        )
        for question, found in zip(
            rows[is_known].tolist(), _candidates(matrix, units, rows[is_known]), strict=True
        )
    ]
    return _score_analogies(items, is_known, is_right)


def _candidates(matrix: np.ndarray, units: Units, questions: np.ndarray) -> list[list[int]]:
    """For each row a, b, c, d of `questions`, the rows nearest to b - a + c."""
    targets = np.zeros((len(questions), matrix.shape[1]), np.float32)
    for block in search.row_blocks(targets):
        a, b, c = map(units, questions[block].T[:3])
        targets[block] = search.unit_rows(b + c - a)
    found: list[list[int]] = search.nearest(matrix, targets, _CANDIDATES + 3)[0].tolist()
    return found


def _is_answered(question: list[int], candidates: list[int]) -> bool:
    answers = [row for row in candidates[:_CANDIDATES] if row not in question[:3]]
    return answers[:1] == question[3:]


def _score_analogies(items: Analogies, is_known: np.ndarray, is_right: np.ndarray) -> Evaluation:
    def tally(members: list[int] | slice, sections: dict[str, Evaluation]) -> Evaluation:
        scored, right = int(is_known[members].sum()), int(is_right[members].sum())
        score = right / scored if scored else math.nan
        return Evaluation("analogies", score, scored, len(is_known[members]), sections)

    return tally(slice(None), {name: tally(part, {}) for name, part in items.sections.items()})


def _score_pairs(units: Units, pairs: np.ndarray, ratings: np.ndarray, total: int) -> Evaluation:
    first, second = map(units, pairs.T)
    cosines = np.einsum("ij,ij->i", first, second)
    spearman = _correlation(_ranks(cosines), _ranks(ratings))
    return Evaluation("word pairs", spearman, len(pairs), total, {}, _correlation(cosines, ratings))


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ranks, with ties sharing their mean. Importing scipy.stats takes longer than the job."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: np.ndarray = (counts.cumsum() - (counts - 1) / 2)[places]
    return ranks


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    if len(first) < 2 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return math.nan
    return float(np.corrcoef(first, second)[0, 1])
