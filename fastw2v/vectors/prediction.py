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
        if settings.negative:
            # Negative sampling learns how much likelier a word is here than as noise.
            scores += settings.ns_exponent * np.log(np.maximum(counts, 1), dtype=np.float32)
        return scores
    if "nodes" not in weights:
        raise ValueError("This model has no output weights that fit its vectors. Train it again.")
    starts, steps = _core.huffman_paths(counts)
    turns = weights["nodes"] @ hidden
    costs = np.logaddexp(0, np.stack([-turns, turns], axis=1)).ravel()[steps]
    return -np.diff(np.concatenate([[0], np.cumsum(costs, dtype=np.float64)])[starts])
