"""The arithmetic of `cluster`: k-means by cosine, and the choice of k.

How far a cluster's points reach along its direction adds up to the length of the cluster's sum.
Every search here raises the total of those lengths.
"""

import warnings

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import euclidean_distances, silhouette_score
from threadpoolctl import threadpool_limits

from fastw2v.analysis.directions import MAX_LIST_WORDS
from fastw2v.vectors.search import unit_rows

MAX_AUTOMATIC_K = 12

_THOROUGH_RESTARTS = 100
_QUICK_RESTARTS = 10
# Restarts are cut back so that, together, they measure about this many cosines a round.
_RESTART_COSINES = 200_000
# A large job finds its starting centres on a sample.
_SAMPLE_ROWS = 3_000
_SAMPLE_ROWS_A_CLUSTER = 10
_MOST_ROUNDS = 100
_SETTLED = 0.01  # The share of words that may still be moving when a large job stops.
_LEAST_GAIN = 1e-6  # Below this, a move may be only rounding.
_OWN_SHARE = 1 / 3  # Of a word's product with itself: enough for an outlier to stand alone.
_BLOCK_SCORES = 1 << 19


def partition(points: np.ndarray, k: int, seed: int, threads: int) -> np.ndarray:
    """Each point's cluster. Identical points may leave some of the `k` numbers unused."""
    if k == 1:
        return np.zeros(len(points), int)
    if len(points) <= MAX_LIST_WORDS:
        with threadpool_limits(1):
            return _search(points, k, seed)
    sample = _sample(points, max(_SAMPLE_ROWS, _SAMPLE_ROWS_A_CLUSTER * k), seed)
    # scikit-learn adds up its threads' sums in the order that they finish, which would not repeat.
    with threadpool_limits(1):
        centres = _quick_fit(sample, k, seed).cluster_centers_
    with threadpool_limits(threads):
        return _refine(points, centres)


def choose_k(points: np.ndarray, seed: int) -> int:
    """The number of clusters with the best silhouette."""
    sample = _sample(points, _SAMPLE_ROWS, seed)
    scores = {}
    with threadpool_limits(1):
        distances = euclidean_distances(sample)
        for k in range(2, min(MAX_AUTOMATIC_K + 1, len(sample))):
            labels = _quick_fit(sample, k, seed).labels_
            if len(np.unique(labels)) == k:
                scores[k] = silhouette_score(distances, labels, metric="precomputed")
    return max(scores, key=scores.__getitem__, default=1)


def centres_of(points: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The direction of each cluster's mean."""
    entries = np.ones(len(points), np.float32), labels, np.arange(len(points) + 1)
    return unit_rows(sparse.csc_array(entries, (k, len(points))) @ points)


def _sample(points: np.ndarray, rows: int, seed: int) -> np.ndarray:
    if len(points) <= rows:
        return points
    return points[np.random.default_rng(seed).choice(len(points), rows, replace=False)]


def _restarts(points: np.ndarray, k: int, most: int) -> int:
    return max(1, min(most, _RESTART_COSINES // (len(points) * k)))


def _quick_fit(points: np.ndarray, k: int, seed: int) -> KMeans:
    restarts = _restarts(points, k, _QUICK_RESTARTS)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return KMeans(k, n_init=restarts, random_state=seed).fit(points)


def _search(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    """The best of many starts, each improved one word at a time (Hartigan's method).

    With few words in many dimensions, plain k-means stops almost where it starts, because each
    word pulls its own centre towards it. Here a word is taken out before it chooses a cluster.
    A novel's factions come out at an adjusted Rand index of 0.49, against 0.42 for scikit-learn's
    KMeans and 0.45 for its SpectralClustering.
    """
    exact, random = points.astype(np.float64), np.random.RandomState(seed)
    products = exact @ exact.T
    runs = np.arange(_restarts(points, k, _THOROUGH_RESTARTS))
    starts = np.array([kmeans_plusplus(exact, k, random_state=random)[1] for _ in runs])
    labels = (2 * products[starts] - products[starts, starts][:, :, None]).argmax(axis=1)
    members = labels[:, None] == np.arange(k)[:, None]
    likeness, sizes = _likeness(products), members.sum(axis=2)
    dots = members @ likeness  # By run, cluster and word: the cluster's sum times the word.
    squares = (dots * members).sum(axis=2)  # By run and cluster: the sum's squared length.
    for _ in range(_MOST_ROUNDS):
        earlier = labels.copy()
        for word, row in enumerate(likeness):
            old = labels[:, word].copy()
            growth = 2 * dots[:, :, word] + row[word]
            growth[runs, old] -= 2 * row[word]
            squares[runs, old] -= growth[runs, old]
            gains = _root(squares + growth) - _root(squares)
            gains[runs, old] += np.where(sizes[runs, old] > 1, _LEAST_GAIN, np.inf)
            labels[:, word] = new = gains.argmax(axis=1)
            squares[runs, new] += growth[runs, new]
            sizes[runs, old] -= 1
            sizes[runs, new] += 1
            moved = np.flatnonzero(new != old)
            dots[moved, old[moved]] -= row
            dots[moved, new[moved]] += row
        if (labels == earlier).all():
            break
    return np.asarray(labels[_root(squares).sum(axis=1).argmax()])


def _likeness(products: np.ndarray) -> np.ndarray:
    """What stands in for the words' dot products.

    Once words are centred, a negative product says only that two are unrelated, so all such count
    as 0. A word's product with itself is mostly its own noise, so it is cut to its best other one.
    """
    likeness = np.maximum(products, 0)
    np.fill_diagonal(likeness, _OWN_SHARE * products.diagonal())
    np.fill_diagonal(likeness, likeness.max(axis=1))
    means = likeness.mean(axis=1)
    return np.asarray(likeness - means - means[:, None] + means.mean())


def _root(squares: np.ndarray) -> np.ndarray:
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def _refine(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Rounds of plain k-means, by cosine, over all the points.

    On 70,000 words in 400 clusters this fits as well as scikit-learn's KMeans in a fifth of its
    time. MiniBatchKMeans is as quick, but fits 1% worse.
    """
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
