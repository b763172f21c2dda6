"""What a trained word2vec model takes each word's chance to be, beside a context."""

from collections.abc import Mapping

import numpy as np

from fastw2v import _core
from fastw2v.vectors.settings import Settings


def log_chances(
    context: np.ndarray, weights: Mapping[str, np.ndarray], counts: np.ndarray, settings: Settings
) -> np.ndarray:
    """One for each word, up to a constant. `context` has the vectors of the context's words."""
    hidden = context.mean(axis=0) if settings.sg or settings.cbow_mean else context.sum(axis=0)
    if "outputs" in weights:
        scores: np.ndarray = weights["outputs"] @ hidden
        if not settings.negative:
            return scores
        # Negative sampling learns a word's odds here over the number of its draws as noise.
        noise = np.maximum(counts, 1).astype(np.float32) ** np.float32(settings.ns_exponent)
        logs = _log_chance(scores + np.log(settings.negative * noise / noise.sum()))
        # In skip-gram each word of the context predicts alone, so their evidence adds up.
        return logs + (len(context) - 1) * scores.astype(float) if settings.sg else logs
    if "nodes" not in weights:
        raise ValueError("This model has no output weights that fit its vectors. Train it again.")
    starts, steps = _core.huffman_paths(counts)
    turns = weights["nodes"] @ hidden
    logs = _log_chance(np.stack([turns, -turns], axis=1)).ravel()[steps]
    return np.diff(np.concatenate([[0], np.cumsum(logs, dtype=np.float64)])[starts])


def _log_chance(log_odds: np.ndarray) -> np.ndarray:
    """The logarithm of the sigmoid, several times as fast as by `np.logaddexp`."""
    return np.asarray(np.minimum(log_odds, 0) - np.log1p(np.exp(-np.abs(log_odds))))
