"""The arithmetic of `cluster`: preparing vectors, k-means and the choice of k."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

from fastw2v.queries import unit_rows

MAX_AUTOMATIC_K = 12

_MOST_RESTARTS = 30
# Restarts are cut back so that, together, they measure about this many distances a round.
_RESTART_DISTANCES = 500_000
# A large job finds its starting centres on a sample.
_SAMPLE_ROWS = 3_000
_SAMPLE_ROWS_A_CLUSTER = 16
_MOST_ROUNDS = 100
_SETTLED = 0.005  # The share of words that may still be moving when refinement stops.
_BLOCK_SCORES = 1 << 19


def prepare(matrix: np.ndarray) -> np.ndarray:
    """Unit vectors, without the direction that all the words share."""
    units = unit_rows(matrix)
    return unit_rows(units - units.mean(axis=0, dtype=np.float64).astype(np.float32))


def partition(points: np.ndarray, k: int, seed: int, threads: int) -> np.ndarray:
    """Each point's cluster. Identical points may leave some of the `k` numbers unused."""
    sample = _sample(points, max(_SAMPLE_ROWS, _SAMPLE_ROWS_A_CLUSTER * k), seed)
    restarts = int(np.clip(_RESTART_DISTANCES // (len(sample) * k), 1, _MOST_RESTARTS))
    # scikit-learn adds up its threads' sums in the order that they finish, which would not repeat.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        fitted = KMeans(k, n_init=restarts, random_state=seed).fit(sample)
    if sample is points:
        return np.asarray(fitted.labels_)
    with threadpool_limits(threads):
        return _refine(points, fitted.cluster_centers_)


def choose_k(points: np.ndarray, seed: int) -> int:
    """The number of clusters with the best silhouette."""
    sample = _sample(points, _SAMPLE_ROWS, seed)
    most = min(MAX_AUTOMATIC_K, len(sample) - 1, len(np.unique(sample, axis=0)))
    scores = {}
    for k in range(2, most + 1):
        labels = partition(sample, k, seed, 1)
        if labels.min() < labels.max():
            scores[k] = silhouette_score(sample, labels)
    return max(scores, key=scores.__getitem__, default=1)


def centres_of(points: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The direction of each cluster's mean."""
    count = len(points)
    members = sparse.csc_array(
        (np.ones(count, np.float32), labels, np.arange(count + 1)), (k, count)
    )
    return unit_rows(members @ points)


def _sample(points: np.ndarray, rows: int, seed: int) -> np.ndarray:
    if len(points) <= rows:
        return points
    return points[np.random.default_rng(seed).choice(len(points), rows, replace=False)]


def _refine(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Rounds of k-means by cosine over all the points."""
    k, centres = len(centres), unit_rows(centres)
    step = max(64, _BLOCK_SCORES // k)
    labels = np.full(len(points), -1)
    for _ in range(_MOST_ROUNDS):
        blocks = (points[start : start + step] for start in range(0, len(points), step))
        earlier, labels = labels, np.concatenate([(b @ centres.T).argmax(axis=1) for b in blocks])
        centres = centres_of(points, labels, k)
        if len(empty := np.flatnonzero(np.bincount(labels, minlength=k) == 0)):
            fits = np.einsum("ij,ij->i", points, centres[labels])
            centres[empty] = points[np.argsort(fits)[: len(empty)]]
        elif np.mean(labels != earlier) <= _SETTLED:
            break
    return labels
