"""A map of words, before it is a picture or a page."""

from typing import NamedTuple

import numpy as np

from fastw2v._util.printing import printable
from fastw2v.analysis.cluster import Clusters

MAX_LABEL_LENGTH = 40

# Dark enough to be read as text on white.
COLOURS = (
    *("#1f66b3", "#d1342f", "#1e8a4c", "#c77700", "#7d4bb5", "#0d8a96"),
    *("#c2358f", "#7a5538", "#6f7d12", "#55606e", "#26307a", "#8a1c3b"),
)
_LEGEND_WORDS = 3


class WordMap(NamedTuple):
    clusters: Clusters
    points: np.ndarray
    """A place for each word of `clusters.labels`."""
    title: str
    has_scale: bool
    """Whether the places are the vectors themselves, so that axes mean something."""

    def legend(self) -> list[str]:
        """A caption for each cluster, or none if colours cannot tell the clusters apart."""
        groups = self.clusters.groups if 1 < self.clusters.k <= len(COLOURS) else []
        return [
            f"{number}: " + ", ".join(label(word, 12) for word in group[:_LEGEND_WORDS])
            for number, group in enumerate(groups)
        ]


def label(word: str, most: int = MAX_LABEL_LENGTH) -> str:
    text = printable(word)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def colour(cluster: int) -> str:
    return COLOURS[cluster % len(COLOURS)]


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
