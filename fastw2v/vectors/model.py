"""Trained vectors, with all that is needed to train them further."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from fastw2v._util.options import check_options
from fastw2v.text.pipeline import Pipeline
from fastw2v.vectors.settings import SETTINGS, Settings, check_together
from fastw2v.vectors.vectors import Vectors

if TYPE_CHECKING:
    from fastw2v.training.vocabulary import Vocabulary
    from fastw2v.training.weights import Weights


class Epoch(NamedTuple):
    """The record of one pass over the corpus."""

    epoch: int
    """Its number, from 1."""
    tokens: int
    """Tokens in the vocabulary, before subsampling."""
    loss: float
    """The mean loss of a prediction."""
    seconds: float


class TrainedVectors(Vectors):
    """Vectors that remember how they were trained.

    Attributes
    ----------
    settings : mapping
        The values used, by attribute or by key.
    history : list of Epoch
        For each epoch: ``epoch``, ``tokens``, ``loss`` and ``seconds``.
    """

    settings: Settings
    history: list[Epoch]
    pipeline: Pipeline

    def tokenize(self, text: str) -> list[str]:
        """Cut `text` into tokens exactly as the training text was cut."""
        return self.pipeline.tokenize(text)

    def _why_missing(self, word: str) -> str:
        reason = super()._why_missing(word)
        if (min_count := self.settings["min_count"]) > 1:
            reason += f" Words seen fewer than min_count={min_count} times were dropped."
        if most := self.settings.get("max_final_vocab"):
            reason += f" Only the commonest were kept, by max_final_vocab={most}."
        return reason

    def _state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        tensors, meta = super()._state()
        return tensors, meta | {
            "settings": dict(self.settings),
            "history": [epoch._asdict() for epoch in self.history],
            "text": self.pipeline.to_json(),
        }

    @classmethod
    def _from_state(
        cls, words: list[str], tensors: dict[str, np.ndarray], meta: dict[str, Any]
    ) -> Self:
        restored = super()._from_state(words, tensors, meta)
        restored.settings = Settings(
            meta["settings"] | {"min_count": int(meta["settings"]["min_count"])}
        )
        restored.history = [
            Epoch(int(e["epoch"]), int(e["tokens"]), float(e["loss"]), float(e["seconds"]))
            for e in meta["history"]
        ]
        restored.pipeline = Pipeline.from_json(meta["text"])
        return restored


class Model(TrainedVectors):
    """Word2vec vectors with their output weights, as `train` and `load` return them.

    It has all that `Vectors` has, and ``settings``, ``history`` and `tokenize`.
    """

    _KIND = "model"

    _weights: dict[str, np.ndarray]
    _chosen: dict[str, Any]
    """The settings as they were asked for: None where the corpus's size decided."""
    _run: dict[str, Any] | None = None
    """In a checkpoint, what the run started from."""

    @classmethod
    def _trained(
        cls,
        vocabulary: "Vocabulary",
        weights: "Weights",
        settings: Settings,
        chosen: Mapping[str, Any],
        history: list[Epoch],
        pipeline: Pipeline,
        copy: bool,
    ) -> Self:
        """A model of the weights. Without `copy` it may share their memory."""
        take = np.array if copy else np.asarray
        model = cls(
            vocabulary.words,
            take(weights.inputs[:, : weights.width], order="C"),
            take(vocabulary.counts),
        )
        model.settings, model.history, model.pipeline = settings, list(history), pipeline
        model._chosen = dict(chosen)
        named = {"outputs": weights.outputs, "nodes": weights.nodes}
        model._weights = {k: take(v[:, : weights.width]) for k, v in named.items() if v is not None}
        return model

    def train(self, corpus: Any = None, *, threads: int | None = None, **options: Any) -> Self:
        """Train on more text, adding its new words. Returns this model.

        Takes what `fastw2v.train` takes. Settings and text options are the model's own unless
        given; those that followed the corpus's size do so again. The rate starts again at
        ``alpha``. Counts add up and rows are sorted by them anew, so look words up by name. If
        training fails or is interrupted, the model is as it was.
        """
        from fastw2v.training.word2vec.train import run

        self.__dict__ = run(corpus, threads, options, self).__dict__
        return self

    def to_gensim(self) -> Any:
        """A copy as gensim's plain ``Word2Vec``, which gensim can save, load and train further."""
        from fastw2v.formats.gensim_model import to_word2vec

        return to_word2vec(self)

    def _known_counts(self) -> np.ndarray:
        return np.ones(len(self), np.int64) if self.counts is None else np.array(self.counts)

    def _fitting_weights(self) -> dict[str, np.ndarray]:
        """The output weights, unless the vectors were replaced by some of another size."""
        return {k: v for k, v in self._weights.items() if v.shape == self._matrix.shape}

    def _state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        tensors, meta = super()._state()
        tensors |= {f"rows.{name}": matrix for name, matrix in self._fitting_weights().items()}
        automatic = [name for name, value in self._chosen.items() if value is None]
        return tensors, meta | {"automatic": automatic, "run": self._run}

    @classmethod
    def _from_state(
        cls, words: list[str], tensors: dict[str, np.ndarray], meta: dict[str, Any]
    ) -> Self:
        model = super()._from_state(words, tensors, meta)
        used = check_options(meta["settings"], SETTINGS)
        check_together(used)
        if unset := [k for k, v in used.items() if v is None and k != "max_final_vocab"]:
            raise ValueError(f"it lacks the setting {unset[0]}")
        model.settings = Settings(used)
        model._chosen = {k: None if k in meta["automatic"] else v for k, v in used.items()}
        model._run = None if meta["run"] is None else dict(meta["run"])
        model._weights = {
            name: tensors[f"rows.{name}"]
            for name in ("outputs", "nodes")
            if f"rows.{name}" in tensors
        }
        for name, matrix in model._weights.items():
            if matrix.shape != model._matrix.shape or matrix.dtype != np.float32:
                raise ValueError(f"its {name} do not match its vectors")
        return model
