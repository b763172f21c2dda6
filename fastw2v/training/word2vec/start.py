"""The random weights that word2vec starts from."""

from collections.abc import Callable

import numpy as np

from fastw2v import _core
from fastw2v.training.kernels import kernel
from fastw2v.training.parts import Parts
from fastw2v.training.weights import Matrix, Weights, aligned_zeros, map_blocks
from fastw2v.training.word2vec.sampling import seed_from
from fastw2v.vectors.settings import Settings, mean_context, predictions_a_centre

# The length of a starting input without a head start, and with a whole one.
_INPUT_LENGTHS = (0.05, 0.25)
_MOST_SHAKING = 4
_LONG_SENTENCE = 40


def head_start(settings: Settings) -> float:
    """The length of a starting output, from 0 to 1.

    With outputs of zero, as in word2vec.c, no input moves until they have grown, which wastes much
    of a short run. But a random start stays in rare words' rows as noise, so a long run gets less.
    With subwords, skip-gram gains nothing from it in a short run, and loses in a long one.
    """
    if settings.subwords and settings.sg:
        return 0.0
    steps_a_token = settings.epochs * predictions_a_centre(settings)
    # Many large steps against random outputs would leave more noise than the run can undo.
    shaking = settings.alpha * min(mean_context(settings), _LONG_SENTENCE) * (1 + settings.negative)
    return float(min(1, 1 / (steps_a_token * settings.alpha), (_MOST_SHAKING / shaking) ** 2))


class RandomStart:
    """Rows that are drawn only once their layout is known, so that they never exist twice.

    A head start would shake trained inputs, so it is only for a run `from_nothing`.
    """

    def __init__(
        self,
        words: int,
        settings: Settings,
        threads: int,
        from_nothing: bool,
        parts: Parts | None = None,
    ) -> None:
        self.parts = parts
        self.width, self._seed, self._threads = settings.vector_size, settings.seed, threads
        lead = head_start(settings) if from_nothing else 0
        # A tree's nodes grow soon enough, and score better from zero.
        self._lengths = {
            "inputs": max(_INPUT_LENGTHS[0], lead * _INPUT_LENGTHS[1]),
            "outputs": lead,
        }
        self.rows = {"inputs": words if parts is None else parts.row_count}
        if settings.negative or settings.softmax:
            self.rows["outputs"] = words
        if settings.hs:
            self.rows["nodes"] = words

    def bound(self, name: str) -> float:
        """What none of a matrix's numbers passes."""
        return float(self._lengths.get(name, 0) * (3 / self.width) ** 0.5)

    def draw(self, name: str, take: Callable[[slice, Matrix], object]) -> None:
        """Hand over a matrix's rows, block by block, unless they are zero."""
        bound, kernel_name = self.bound(name), kernel()

        def draw_block(block: slice) -> None:
            rows = np.empty((block.stop - block.start, self.width), np.float32)
            seed = seed_from(self._seed, name, block.start)
            _core.fill_uniform(kernel_name, rows.ravel(), seed, bound)
            take(block, rows)

        if bound:
            map_blocks(draw_block, (self.rows[name], self.width), self._threads)

    def floats(self) -> Weights:
        matrices = {name: aligned_zeros(rows, self.width) for name, rows in self.rows.items()}
        weights = Weights(matrices, self.width, self.parts)
        for name, matrix in weights.trimmed().items():
            self.draw(name, matrix.__setitem__)
        return weights


StartingWeights = Weights | RandomStart
