"""Which rows of the inputs a model with subwords trains: first the words' own, then the buckets'.

Only buckets that some word uses get a row. Buckets that start equal and occur in exactly the same
words always get the same changes, so one row stands for them all. Those of a single word are tied
to its own row in this way. It is fastText's model still, in half the rows.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v._util.words import are_integers
from fastw2v.text.characters import HAN
from fastw2v.training.parts import Parts
from fastw2v.training.vocabulary import Counted, Vocabulary
from fastw2v.training.weights import Matrix
from fastw2v.training.word2vec.sampling import keep_chances
from fastw2v.vectors.search import row_blocks
from fastw2v.vectors.settings import Settings
from fastw2v.vectors.subwords import Cutting, Numbers, Subwords
from fastw2v.vectors.vectors import Vectors

_USUAL = Cutting(3, 6, 2_000_000)
_CHINESE = Cutting(1, 2, 2_000_000)
_TELLING_WORDS = 1000
_BLOCK_WORDS = 4096  # Larger temporary arrays would stay in the process's heap.


def choose_cutting(chosen: Mapping[str, Any], corpus: Counted, start: Vectors | None) -> Cutting:
    """What was asked for; otherwise that of the starting vectors, or what suits the script."""
    if are_integers(corpus.words):
        raise ValueError("Integer tokens have no characters to cut. Leave subwords=True out.")
    if start is not None and start._subwords:
        usual = start._subwords.cutting
    else:
        common = corpus.words[:_TELLING_WORDS]
        han = sum(map(bool, map(re.compile(f"[{HAN}]").match, common)))
        usual = _CHINESE if 2 * han > len(common) else _USUAL
    min_n = chosen["min_n"] or min(usual.min_n, chosen["max_n"] or usual.min_n)
    max_n = chosen["max_n"] or max(usual.max_n, min_n)
    return Cutting(min_n, max_n, chosen["bucket"] or usual.bucket)


class NgramRows(NamedTuple):
    cutting: Cutting
    parts: Parts
    table: Numbers
    """As in `Subwords`."""
    sources: Numbers
    """For each row, the row of the earlier subwords that it goes on from, or -1."""

    def subwords(self, inputs: Matrix) -> Subwords:
        return Subwords(self.cutting, inputs, self.table)

    def start_from(self, start: Vectors, moved_to: NDArray[np.intp], inputs: Matrix) -> None:
        """Change random `inputs`, which may be padded, so that they give `start`'s vectors."""
        vectors = start.vectors
        trimmed = inputs[:, : start.vector_size]
        if earlier := _usable(start, self.cutting):
            for block in row_blocks(inputs):
                sources = self.sources[block]
                trimmed[block][sources >= 0] = earlier.matrix[sources[sources >= 0]]
        else:  # Each row starts at the mean of its words, so that unseen words get vectors too.
            users = self.parts.as_matrix()[moved_to].T.tocsr()
            for block in row_blocks(inputs):
                totals = users[block].sum(axis=1)
                used = totals > 0
                trimmed[block][used] = (users[block] @ vectors)[used] / totals[used, None]
        subwords, copies = self.subwords(inputs), self.parts.copies[self.parts.starts[:-1]]
        for block in row_blocks(vectors):
            rows = moved_to[block]
            wanted = np.pad(vectors[block], [(0, 0), (0, inputs.shape[1] - start.vector_size)])
            shortfall = subwords.shortfall(start.words[block], inputs[rows], wanted)
            inputs[rows] += shortfall / copies[rows, None]


def _usable(start: Vectors | None, cutting: Cutting) -> Subwords | None:
    subwords = None if start is None else start._subwords
    return subwords if subwords and subwords.cutting == cutting else None


def lay_out(
    vocabulary: Vocabulary, settings: Settings, start: Vectors | None, moved_to: NDArray[np.intp]
) -> NgramRows:
    """The rows for a vocabulary, in which `start`'s words are at `moved_to`."""
    words, counts, _ = vocabulary
    cutting = Cutting(settings.min_n, settings.max_n, settings.bucket)
    starts, hashed = cutting.cut(words)
    earlier = _usable(start, cutting)
    # Earlier buckets stay even if no word uses them: unseen words do.
    kept = np.empty(0, np.int32) if earlier is None else earlier.buckets_in_use()
    # Asking for counts makes NumPy sort, which is several times as quick as its hashing.
    buckets = np.unique(np.r_[hashed, kept], return_counts=True)[0]

    # The words and then the buckets are the "members". A sum of random marks names a set of words.
    marks = np.random.default_rng(0).integers(2**64, size=len(words) + 1, dtype=np.uint64)
    keys = np.r_[marks[:-1], np.zeros(len(buckets), np.uint64)]
    uses = counts * keep_chances(counts, settings.sample)
    loads = np.r_[np.full(len(words), np.inf), np.zeros(len(buckets))]
    for first in range(0, len(words), _BLOCK_WORDS):
        bounds = starts[first : first + _BLOCK_WORDS + 1]
        users = np.arange(first, first + len(bounds) - 1).repeat(np.diff(bounds))
        block = hashed[bounds[0] : bounds[-1]]
        block[:] = members = len(words) + buckets.searchsorted(block)
        np.add.at(keys, members, marks[users])
        np.add.at(loads, members, uses[users])
    sources = np.full(len(keys), -1, np.int32)
    if earlier is not None:
        sources[len(words) :] = earlier.rows_of(buckets)
        if earlier.has_own_rows:
            sources[moved_to] = np.arange(len(moved_to))
    keys += sources.astype(np.uint64) * (marks[-1] | np.uint64(1))

    # The most used buckets come first, where threads keep copies of them.
    order = (-loads).argsort(kind="stable")
    _, leaders, groups, sizes = np.unique(keys[order], True, True, True)
    rows = np.empty(len(keys), np.int32)
    rows[order] = leaders.argsort().argsort()[groups]
    copies = np.zeros(len(keys), np.int32)  # Only the first member of a group is listed.
    copies[order[leaders]] = sizes

    members = np.insert(hashed, starts[:-1], np.arange(len(words)))
    members = members[copies[members] > 0]
    parts = Parts(
        np.r_[np.flatnonzero(members < len(words)), len(members)],
        rows[members],
        copies[members],
        len(leaders),
    )
    table = np.stack([buckets, rows[len(words) :]])
    return NgramRows(cutting, parts, table, sources[order[np.sort(leaders)]])
