"""A map, a tree or a heat map of words, before it is a picture or a page."""

from typing import NamedTuple

import numpy as np

from fastw2v.analysis.plot.colouring import Colouring
from fastw2v.vectors.search import unit_rows


class Scene(NamedTuple):
    """What all three show."""

    words: list[str]
    colouring: Colouring
    title: str
    fonts: list[str]


class Tree(NamedTuple):
    order: list[int]
    """The words' rows, as the leaves stand."""
    branches: np.ndarray
    """For each merge, four corners: a distance, and a place among the leaves from 0."""
    merges: np.ndarray
    """SciPy's linkage matrix."""

    def cut(self, k: int) -> np.ndarray:
        """Each word's branch, where there are `k` at most."""
        from scipy.cluster.hierarchy import fcluster

        return np.asarray(fcluster(self.merges, k, "maxclust"))


def grow_tree(points: np.ndarray) -> Tree:
    """Ward's linkage, which like k-means seeks tight groups."""
    from scipy.cluster.hierarchy import dendrogram, linkage
    from scipy.spatial.distance import pdist

    if len(points) < 2:
        raise ValueError("A tree or a heat map needs two words or more. Give more words.")
    merges = linkage(pdist(unit_rows(points)), "ward", optimal_ordering=True)
    drawn = dendrogram(merges, no_plot=True)
    places = (np.array(drawn["icoord"]) - 5) / 10  # SciPy sets its leaves at 5, 15, 25...
    return Tree(drawn["leaves"], np.stack([drawn["dcoord"], places], axis=2), merges)


def project(matrix: np.ndarray, method: str | None, seed: int) -> np.ndarray:
    """Two coordinates for each row. With no `method`, the rows as they are."""
    if method is not None:
        from sklearn.decomposition import PCA
        from sklearn.manifold import TSNE
        from threadpoolctl import threadpool_limits

        if (matrix == matrix[0]).all():
            return np.zeros((len(matrix), 2))
        with threadpool_limits(1):  # So that the map repeats.
            if method == "tsne" and len(matrix) > 3 and matrix.shape[1] > 1:
                perplexity = min(30, (len(matrix) - 1) / 3)
                matrix = TSNE(perplexity=perplexity, random_state=seed).fit_transform(matrix)
            else:
                matrix = PCA(min(2, *matrix.shape), random_state=seed).fit_transform(matrix)
    return np.pad(matrix.astype(np.float64), [(0, 0), (0, 2 - matrix.shape[1])])


def colour_range(table: np.ndarray) -> tuple[float, float]:
    """The least and the greatest similarity, but for each word's with itself."""
    others = table[~np.eye(len(table), dtype=bool)]
    low, high = float(others.min()), float(others.max())
    return (low, high) if low < high else (min(low, 0), 1)
