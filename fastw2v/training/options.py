"""The keywords of each trainer. The command line reads these, so they need no NumPy."""

from typing import TYPE_CHECKING, Annotated

from fastw2v._util.options import Option, Values, table_of
from fastw2v.vectors.count_settings import CooccurrenceSettings, GloveSettings, LsaSettings
from fastw2v.vectors.run_options import (
    ClusterOptions,
    ContinueOptions,
    EpochOptions,
    SourceOptions,
    VocabularyOptions,
)

if TYPE_CHECKING:
    from fastw2v.formats.accepting import VectorsLike
else:
    VectorsLike = object

# `as_vectors` does the checking.
_VECTORS = Values(str, "a model, a vector file, or gensim's vectors", lambda _: True)


class _RunOptions(ClusterOptions, total=False):
    initial: Annotated[
        VectorsLike | None,
        Option(None, _VECTORS, "Vectors to start from. All their words are kept."),
    ]


class TrainOptions(ContinueOptions, _RunOptions):
    """The keywords of `train`."""


class GloveOptions(GloveSettings, EpochOptions, SourceOptions):
    """The keywords of `train_glove`."""


class LsaOptions(LsaSettings, VocabularyOptions, SourceOptions):
    """The keywords of `train_lsa`."""


class CooccurrenceOptions(CooccurrenceSettings, SourceOptions):
    """The keywords of `cooccurrence`."""


RUN_OPTIONS = table_of(_RunOptions)
