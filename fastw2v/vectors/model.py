"""Trained vectors, with all that is needed to train them further."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self, Unpack, overload

import numpy as np

from fastw2v._util.options import Table, spell_out_options
from fastw2v.text.pipeline import Pipeline
from fastw2v.vectors.prediction import log_chances
from fastw2v.vectors.run_options import ContinueOptions, Epoch
from fastw2v.vectors.scope import Floats, Limits, Ranking, Words
from fastw2v.vectors.settings import SETTINGS, Settings, check_together, restore
from fastw2v.vectors.stability import agreement
from fastw2v.vectors.terms import Integer
from fastw2v.vectors.vectors import Vectors


class TrainedVectors(Vectors):
    """Vectors that remember how they were trained.

    Attributes
    ----------
    settings : mapping
        The values used, by attribute or by key.
    history : list of Epoch
        For each epoch: ``epoch``, ``tokens``, ``loss`` and ``seconds``.
    """

    _SETTINGS: ClassVar[Table]

    settings: Settings
    history: list[Epoch]
    pipeline: Pipeline
    _weights: Mapping[str, np.ndarray] = {}
    """By name, the matrices besides the vectors that further training needs."""
    _run: dict[str, Any] | None = None
    """In a checkpoint, what the run started from."""

    def tokenize(self, text: str) -> list[str]:
        """Cut `text` into tokens exactly as the training text was cut."""
        return self.pipeline.tokenize(text)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, tokenizer={self.pipeline.tokenizer_name!r}>"

    def _as_token(self, word: str) -> str | None:
        return self.pipeline.token_for(word)

    def _as_unseen(self, word: str) -> str:
        is_as_typed = self.pipeline.tokenizer == "whitespace"
        return word if is_as_typed else self.pipeline.token_for(word) or word

    def why_missing(self, word: Any) -> str:
        reason = super().why_missing(word)
        if (min_count := self.settings["min_count"]) > 1:
            reason += f" Words seen fewer than min_count={min_count} times were dropped."
        if most := self.settings.get("max_final_vocab"):
            reason += f" Only the commonest were kept, by max_final_vocab={most}."
        return reason

    def _fitting_weights(self) -> dict[str, np.ndarray]:
        """The further matrices, unless the vectors were replaced by some of another size."""
        return dict(self._weights) if self.vector_size == self.settings.vector_size else {}

    def _state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        tensors, meta = super()._state()
        for name, matrix in self._fitting_weights().items():
            tensors[f"{'rows' if len(matrix) == len(self) else 'weights'}.{name}"] = matrix
        return tensors, meta | {
            "run": self._run,
            "settings": dict(self.settings),
            "history": [epoch._asdict() for epoch in self.history],
            "text": self.pipeline.to_json(),
        }

    @classmethod
    def _from_state(
        cls, words: list[str], tensors: dict[str, np.ndarray], meta: dict[str, Any]
    ) -> Self:
        restored = super()._from_state(words, tensors, meta)
        restored.settings = restore(meta["settings"], cls._SETTINGS)
        restored.history = [
            Epoch(int(e["epoch"]), int(e["tokens"]), float(e["loss"]), float(e["seconds"]))
            for e in meta["history"]
        ]
        restored.pipeline = Pipeline.from_json(meta["text"])
        restored._run = None if meta.get("run") is None else dict(meta["run"])
        restored._weights = {
            key.partition(".")[2]: matrix
            for key, matrix in tensors.items()
            if key.startswith(("rows.", "weights."))
        }
        return restored


class Model(TrainedVectors):
    """Word2vec vectors with their output weights, as `train` and `load` return them.

    It has all that `Vectors` has, and ``settings``, ``history`` and `tokenize`.
    """

    _KIND = "model"
    _SETTINGS = SETTINGS

    _chosen: dict[str, Any]
    """The settings as they were asked for: None where the corpus's size decided."""
    _runs: np.ndarray | None = None
    """With ``runs=``, each run's vectors in small, for `stability`."""

    @spell_out_options
    def train(
        self, corpus: Any = None, *, threads: int | None = None, **options: Unpack[ContinueOptions]
    ) -> Self:
        """Train on more text, adding its new words. Returns this model.

        Takes what `fastw2v.train` takes. Settings and text options are the model's own unless
        given; those that followed the corpus's size do so again. The rate starts again at
        ``alpha``. Counts add up and rows are sorted by them anew, so look words up by name. If
        training fails or is interrupted, the model is as it was.
        """
        from fastw2v.training.word2vec.train import train_from

        self.__dict__ = train_from(self, corpus, threads, options).__dict__
        return self

    def stability(self, word: str | Integer) -> float:
        """The share of a word's ten neighbours on which two runs agree, from 0 to 1.

        It is the mean over all pairs of runs, and needs a model trained with ``runs=2`` or more.
        """
        if self._runs is None:
            raise ValueError("stability compares runs, and this model has one. Train with runs=5.")
        if (row := self._look_up(word)[1]) < 0:
            raise ValueError(f"{word!r:.80} was not in the text, so no run has neighbours for it.")
        return agreement(self._runs, row)

    @property
    def output_vectors(self) -> Floats:
        """The float32 output matrix: one row for each word, which scores it beside a context."""
        if (outputs := self._fitting_weights().get("outputs")) is None:
            raise ValueError(
                "This model has no output rows for its vectors. Train with negative=5, or softmax."
            )
        return outputs

    @overload
    def predict(
        self, context: str | Iterable[str], topn: int = 10, **limits: Unpack[Limits]
    ) -> Ranking[str]: ...
    @overload
    def predict(
        self, context: Integer | Iterable[Integer], topn: int = 10, **limits: Unpack[Limits]
    ) -> Ranking[int]: ...
    def predict(
        self,
        context: Any,
        topn: int = 10,
        *,
        restrict_vocab: int | None = None,
        among: Words = None,
        exclude: Words = None,
    ) -> Ranking[Any]:
        """The words likeliest beside a context or basket, other than its own.

        Parameters
        ----------
        context : word, or list of words
            Those without a vector are left out, with a warning.
        restrict_vocab, among, exclude
            As for `most_similar`. They choose among the words, and change no probability.

        Returns
        -------
        list of (word, float)
            Words and probabilities, best first. Those of all other words add up to 1.
        """
        words = [context] if isinstance(context, str | Integer) else self._known(context, "predict")
        vectors, rows = zip(*map(self._look_up, words), strict=True)
        asked = {row for row in rows if row >= 0}
        weights, counts = self._fitting_weights(), self._known_counts()
        scores = log_chances(np.array(vectors), weights, counts, self.settings)
        if len(asked) < len(scores):
            scores[list(asked)] = -np.inf
        chances = np.exp(scores - scores.max())
        scope = self._scope(restrict_vocab, among, exclude)
        return scope.rank(scope.take(chances / chances.sum()), asked, topn)

    def to_gensim(self) -> Any:
        """A copy as gensim's plain ``Word2Vec`` or ``FastText``, which gensim can train further."""
        from fastw2v.gensim.export import to_word2vec

        return to_word2vec(self)

    def _known_counts(self) -> np.ndarray:
        return np.ones(len(self), np.int64) if self.counts is None else np.array(self.counts)

    def _state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        tensors, meta = super()._state()
        # Left out where they are not used, so that older releases still open the file.
        meta["settings"] = {k: v for k, v in self.settings.items() if v != SETTINGS[k].before}
        automatic = [name for name, value in self._chosen.items() if value is None]
        if self._runs is not None:
            tensors["runs"] = self._runs
        return tensors, meta | {"automatic": automatic}

    @classmethod
    def _from_state(
        cls, words: list[str], tensors: dict[str, np.ndarray], meta: dict[str, Any]
    ) -> Self:
        model = super()._from_state(words, tensors, meta)
        check_together(model.settings)
        model._chosen = {
            k: None if k in meta["automatic"] else v for k, v in model.settings.items()
        }
        for name, matrix in model._weights.items():
            if matrix.shape[1:] != (model.vector_size,) or matrix.dtype != np.float32:
                raise ValueError(f"its {name} do not match its vectors")
        model._runs = runs = tensors.get("runs")
        if runs is not None and (runs.ndim != 3 or len(runs) < 2 or runs.shape[1] != len(words)):
            raise ValueError("its runs do not match its vectors")
        return model
