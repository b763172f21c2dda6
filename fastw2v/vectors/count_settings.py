"""The settings of the count-based methods: co-occurrence, GloVe and LSA."""

from collections.abc import Mapping
from typing import Any

from fastw2v._util.options import FLAG, Option, Table, choice, real, whole
from fastw2v.vectors.settings import SETTINGS, Settings, default_min_count, fill_unset

_POSITIVE = real("a number above 0", lambda value: value > 0)
_EXPONENT = real("a number from 0 to 1", lambda power: 0 <= power <= 1)
_WINDOW = SETTINGS["window"]._replace(values=whole(1), help="Farthest context word, on each side.")

COOCCURRENCE_SETTINGS: Table = {
    "window": _WINDOW._replace(default=5),
    "min_count": SETTINGS["min_count"],
    "max_final_vocab": SETTINGS["max_final_vocab"],
    "weighted": Option(False, FLAG, "A pair at distance d counts 1/d instead of 1."),
    "symmetric": Option(True, FLAG, "Count the context on both sides (1) or on the left (0)."),
}

GLOVE_SETTINGS: Table = {
    "vector_size": SETTINGS["vector_size"],
    **COOCCURRENCE_SETTINGS,
    "window": _WINDOW._replace(default=8),
    "weighted": COOCCURRENCE_SETTINGS["weighted"]._replace(default=True),
    "x_max": Option(
        None, _POSITIVE, "Pairs this frequent weigh fully. By default 1 to 10, by corpus size."
    ),
    "x_exponent": Option(0.75, _EXPONENT, "Rarer pairs weigh (count / x_max) to this power."),
    "learning_rate": Option(0.05, _POSITIVE, "AdaGrad's learning rate at the start."),
    "epochs": SETTINGS["epochs"],
    "seed": SETTINGS["seed"],
}

LSA_SETTINGS: Table = {
    "vector_size": SETTINGS["vector_size"]._replace(
        default=None, help="Dimensions of each vector. By default 100, at most one a word."
    ),
    **{name: option for name, option in COOCCURRENCE_SETTINGS.items() if name != "symmetric"},
    "weighting": Option(
        "ppmi", choice("ppmi", "log", "count"), "Factorise PPMI, log(1 + count) or raw counts."
    ),
    "power": Option(0.5, _EXPONENT, "Scale each dimension by its singular value to this power."),
    "seed": SETTINGS["seed"],
}


def resolve_counts(chosen: Mapping[str, Any], tokens: int, **automatic: Any) -> Settings:
    """Fill in what was left unset: `min_count` for `tokens` of text, the rest from `automatic`."""
    return fill_unset(chosen, automatic | {"min_count": default_min_count(tokens)})


def resolve_glove(chosen: Mapping[str, Any], tokens: int) -> Settings:
    # In a short text nearly all pairs are rare. Weighed down, they would never move the vectors.
    x_max = 1.0 if tokens < 10_000 else 3.0 if tokens < 1_000_000 else 10.0
    # 15 for 17 million tokens or more, twice as many for a sixteenth of the text.
    epochs = min(100, max(15, round(15 * (17e6 / max(tokens, 1)) ** (1 / 4))))
    return resolve_counts(chosen, tokens, x_max=x_max, epochs=epochs)
