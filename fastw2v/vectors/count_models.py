"""What the count-based methods return."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastw2v.vectors.count_settings import GLOVE_SETTINGS, LSA_SETTINGS
from fastw2v.vectors.model import TrainedVectors


class GloveVectors(TrainedVectors):
    """What `train_glove` returns: `Vectors` with ``settings``, ``history`` and ``tokenize``."""

    _KIND = "glove"
    _SETTINGS = GLOVE_SETTINGS


class LsaVectors(TrainedVectors):
    """What `train_lsa` returns: `Vectors` with ``settings`` and ``tokenize``.

    Attributes
    ----------
    singular_values : array
        One for each dimension, largest first.
    """

    _KIND = "lsa"
    _SETTINGS = LSA_SETTINGS

    singular_values: NDArray[np.float64]

    def _state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        tensors, meta = super()._state()
        return tensors, meta | {"singular_values": self.singular_values.tolist()}

    @classmethod
    def _from_state(
        cls, words: list[str], tensors: dict[str, np.ndarray], meta: dict[str, Any]
    ) -> Self:
        restored = super()._from_state(words, tensors, meta)
        restored.singular_values = np.fromiter(meta["singular_values"], np.float64)
        return restored
