"""`cluster`: groups of words that are used alike."""

import html
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from fastw2v._util.extras import require
from fastw2v._util.options import check_value, whole
from fastw2v._util.printing import listed, printable
from fastw2v._util.threads import resolve_threads
from fastw2v.analysis.directions import prepare
from fastw2v.analysis.selection import Selection, Words, select
from fastw2v.formats.accepting import VectorsLike, as_vectors
from fastw2v.io.atomic import StrPath
from fastw2v.io.inputs import Inputs
from fastw2v.vectors.search import unit_rows
from fastw2v.vectors.vectors import Vectors

if TYPE_CHECKING:
    import pandas

SEED = whole(0, 2**32 - 1)

_COLUMNS = ("word", "cluster", "typicality")
_SHOWN_GROUPS = 50
_SHOWN_WORDS = 60


class _Labels(dict[str, int]):
    """Also answers to the other spellings that were asked for."""

    aliases: dict[str, str]

    def __missing__(self, word: str) -> int:
        return self[self.aliases[word]]


class Clusters:
    """The groups that `cluster` found. Print it, or show it in a notebook.

    Attributes
    ----------
    labels : dict of str to int
        Each word's cluster, in the order given. Clusters are numbered from 0, largest first.
    groups : list of list of str
        Each cluster's words, the most typical first.
    typicality : dict of str to float
        Each word's cosine with the centre of its cluster.
    missing : dict of str to str
        Each word that has no vector, with the reason.
    """

    def __init__(self, selection: Selection, labels: np.ndarray, typicality: np.ndarray) -> None:
        words = list(selection.found)
        self._selection = selection
        self._inputs = Inputs()
        self.missing = selection.missing
        numbers = _Labels(zip(words, labels.tolist(), strict=True))
        numbers.aliases = selection.aliases
        self.labels: dict[Any, int] = numbers
        self.typicality: dict[Any, float] = dict(zip(words, typicality.tolist(), strict=True))
        self.groups: list[list[Any]] = [[] for _ in range(labels.max() + 1)]
        for row in np.argsort(-typicality, kind="stable").tolist():
            self.groups[labels[row]].append(words[row])

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(self.groups)

    def to_frame(self) -> "pandas.DataFrame":
        """A pandas table with the columns ``word``, ``cluster`` and ``typicality``."""
        return require("pandas", "tables").DataFrame(self._rows(), columns=list(_COLUMNS))

    def save(self, path: StrPath) -> None:
        """Write the table of `to_frame`, atomically, as ``.csv``, ``.tsv`` or ``.xlsx``.

        No word becomes a formula: in CSV and TSV, one such as ``=1+1`` gets a leading ``'``.
        """
        from fastw2v.io.table_writing import write_sheet

        self._inputs.check_output(path)
        write_sheet(path, [_COLUMNS, *self._rows()])

    def _rows(self) -> list[tuple[str, int, float]]:
        return [
            (word, number, round(self.typicality[word], 4))
            for number, group in enumerate(self.groups)
            for word in group
        ]

    def _summary(self) -> Iterator[tuple[str, int, str]]:
        for number, group in enumerate(self.groups[:_SHOWN_GROUPS]):
            yield str(number), len(group), listed(map(printable, group), _SHOWN_WORDS)
        if rest := self.groups[_SHOWN_GROUPS:]:
            yield "...", sum(map(len, rest)), f"{len(rest):,} more clusters are in .groups"
        if self.missing:
            yield "missing", len(self.missing), listed(map(printable, self.missing), _SHOWN_WORDS)

    def __repr__(self) -> str:
        lines = [f"{name} ({size:,}): {words}" for name, size, words in self._summary()]
        return "\n".join([f"{len(self.labels):,} words in {self.k:,} clusters", *lines])

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th>{name}</th><td>{size:,}</td><td style="text-align: left">'
            f"{html.escape(words)}</td></tr>"
            for name, size, words in self._summary()
        )
        # These classes stop a notebook from typesetting $x$.
        return (
            '<table class="tex2jax_ignore mathjax_ignore"><tr><th>cluster</th><th>size</th>'
            f'<th style="text-align: left">words, the most typical first</th></tr>{rows}</table>'
        )


def cluster(
    vectors: VectorsLike,
    words: Words | None = None,
    k: int | None = None,
    *,
    seed: int = 1,
    threads: int | None = None,
) -> Clusters:
    """Group words by their vectors.

    Parameters
    ----------
    vectors : Vectors, path, or gensim's KeyedVectors or Word2Vec
    words : list of str, names file, {name: [aliases]} or "auto", optional
        By default, the whole vocabulary. An alias stands for its main name. "auto" is the 100
        commonest of the names that the model was trained with.
    k : int, optional
        The number of clusters. By default, the one from 2 to 12 with the best silhouette.
    seed : int
        The same vectors and seed give the same clusters.
    threads : int, optional
        By default, one for each core. Only jobs of thousands of words use more than one.

    Returns
    -------
    Clusters
        With ``labels``, ``groups`` and ``missing``.
    """
    k = None if k is None else check_value("k", k, whole(1))
    seed, threads = check_value("seed", seed, SEED), resolve_threads(threads)
    loaded = as_vectors(vectors)
    selection = select(loaded, words)
    points = prepare(selection.matrix(loaded), loaded.vectors)
    clusters = cluster_points(selection, points, k, seed, threads)
    clusters._inputs = Inputs.of(vectors, loaded, words)
    return clusters


def cluster_points(
    selection: Selection,
    points: np.ndarray,
    k: int | None,
    seed: int,
    threads: int,
    partition: Callable[[int], np.ndarray] | None = None,
) -> Clusters:
    """`partition` gives each point's group among so many. By default k-means does."""
    if k is not None and k > len(points):
        raise ValueError(
            f"k={k:,} is more than the number of words found, {len(points):,}. Lower k or give "
            f"more words. {selection.explain_missing()}".strip()
        )
    from fastw2v.analysis import kmeans  # scikit-learn takes a second to import.

    count = k or kmeans.choose_k(points, seed)
    labels = _by_size(
        partition(count) if partition else kmeans.partition(points, count, seed, threads)
    )
    if (distinct := labels.max() + 1) < (k or 0):
        raise ValueError(
            f"k={k:,} is more than the number of directions that these words' vectors have, "
            f"{distinct:,}. Lower k."
        )
    centres = kmeans.centres_of(points, labels, distinct)
    return Clusters(selection, labels, np.einsum("ij,ij->i", unit_rows(points), centres[labels]))


def _by_size(labels: np.ndarray) -> np.ndarray:
    """Number the clusters by falling size, then by first member."""
    _, firsts, places, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((firsts, -sizes)))[places]


def selection_of(vectors: Vectors, words: Words | Clusters | None) -> Selection:
    """Like `select`, for functions whose `words` may be `Clusters`."""
    return words._selection if isinstance(words, Clusters) else select(vectors, words)
