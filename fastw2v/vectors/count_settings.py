"""The settings of the count-based methods: co-occurrence, GloVe and LSA."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypedDict

from fastw2v._util.options import FLAG, Option, choice, real, table_of, whole
from fastw2v.vectors.settings import (
    SETTINGS,
    Epochs,
    MaxFinalVocab,
    MinCount,
    Seed,
    Settings,
    VectorSize,
    default_min_count,
    fill_unset,
)

_POSITIVE = real("a number above 0", lambda value: value > 0)
_EXPONENT = real("a number from 0 to 1", lambda power: 0 <= power <= 1)
_WINDOW = Option(5, whole(1), "Farthest context word, on each side.")
_WEIGHTED = Option(False, FLAG, "A pair at distance d counts 1/d instead of 1.")
_SYMMETRIC = Option(True, FLAG, "Count the context on both sides (1) or on the left (0).")
_RANK = SETTINGS["vector_size"]._replace(
    default=None, help="Dimensions of each vector. By default 100, at most one a word."
)


class _PairSettings(TypedDict, total=False):
    window: Annotated[int | None, _WINDOW]
    min_count: MinCount
    max_final_vocab: MaxFinalVocab
    weighted: Annotated[bool | None, _WEIGHTED]


class CooccurrenceSettings(_PairSettings, total=False):
    symmetric: Annotated[bool | None, _SYMMETRIC]


class GloveSettings(TypedDict, total=False):
    vector_size: VectorSize
    window: Annotated[int | None, _WINDOW._replace(default=8)]
    min_count: MinCount
    max_final_vocab: MaxFinalVocab
    weighted: Annotated[bool | None, _WEIGHTED._replace(default=True)]
    symmetric: Annotated[bool | None, _SYMMETRIC]
    x_max: Annotated[
        float | None,
        Option(
            None, _POSITIVE, "Pairs this frequent weigh fully. By default 1 to 10, by corpus size."
        ),
    ]
    x_exponent: Annotated[
        float | None, Option(0.75, _EXPONENT, "Rarer pairs weigh (count / x_max) to this power.")
    ]
    learning_rate: Annotated[
        float | None, Option(0.05, _POSITIVE, "AdaGrad's learning rate at the start.")
    ]
    epochs: Epochs
    seed: Seed


class LsaSettings(_PairSettings, total=False):
    vector_size: Annotated[int | None, _RANK]
    weighting: Annotated[
        Literal["ppmi", "log", "count"] | None,
        Option(
            "ppmi", choice("ppmi", "log", "count"), "Factorise PPMI, log(1 + count) or raw counts."
        ),
    ]
    power: Annotated[
        float | None,
        Option(0.5, _EXPONENT, "Scale each dimension by its singular value to this power."),
    ]
    seed: Seed


COOCCURRENCE_SETTINGS = table_of(CooccurrenceSettings)
GLOVE_SETTINGS = table_of(GloveSettings)
LSA_SETTINGS = table_of(LsaSettings)


def resolve_counts(chosen: Mapping[str, Any], tokens: int, **automatic: Any) -> Settings:
    """Fill in what was left unset: `min_count` for `tokens` of text, the rest from `automatic`."""
    return fill_unset(chosen, automatic | {"min_count": default_min_count(tokens)})


def resolve_glove(chosen: Mapping[str, Any], tokens: int) -> Settings:
    # In a short text nearly all pairs are rare. Weighed down, they would never move the vectors.
    x_max = 1.0 if tokens < 10_000 else 3.0 if tokens < 1_000_000 else 10.0
    # 15 for 17 million tokens or more, twice as many for a sixteenth of the text.
    epochs = min(100, max(15, round(15 * (17e6 / max(tokens, 1)) ** (1 / 4))))
    return resolve_counts(chosen, tokens, x_max=x_max, epochs=epochs)
