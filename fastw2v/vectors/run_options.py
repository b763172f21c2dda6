"""How a run goes, as opposed to what it computes. A model does not store these options."""

import os
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple, TypedDict

from fastw2v._util.limits import MAX_THREADS
from fastw2v._util.options import CALLABLE, FLAG, Option, Values, whole
from fastw2v.text.options import TextOptions
from fastw2v.vectors.settings import Word2VecSettings

_PATH = Values(str, "a path", lambda v: isinstance(v, str | os.PathLike))


class Epoch(NamedTuple):
    """The record of one pass over the corpus."""

    epoch: int
    """Its number, from 1."""
    tokens: int
    """Tokens in the vocabulary, before subsampling."""
    loss: float
    """The mean loss of a prediction."""
    seconds: float


class SourceOptions(TextOptions, total=False):
    corpus_file: Annotated[
        Any,
        Option(
            None, Values(None, "a path", lambda _: True), "gensim's name for the first argument."
        ),
    ]


class VocabularyOptions(TypedDict, total=False):
    on_vocabulary: Annotated[
        Callable[[Sequence[str]], object] | None,
        Option(None, CALLABLE, "Called with the model's words, before training starts."),
    ]


class EpochOptions(VocabularyOptions, total=False):
    progress: Annotated[
        bool | None, Option(None, FLAG, "Show a progress bar. By default, only on a terminal.")
    ]
    on_epoch: Annotated[
        Callable[[Any, Epoch], object] | None,
        Option(None, CALLABLE, "Called after each epoch with the model and the record."),
    ]
    checkpoint: Annotated[
        str | os.PathLike[str] | None,
        Option(None, _PATH, "Save here after each epoch; the same call resumes from it."),
    ]


class ClusterOptions(EpochOptions, total=False):
    ray_workers: Annotated[
        int | None,
        Option(None, whole(1, MAX_THREADS), "Train on this many workers of a running Ray cluster."),
    ]


class ContinueOptions(Word2VecSettings, ClusterOptions, SourceOptions):
    """The keywords of `Model.train`."""
