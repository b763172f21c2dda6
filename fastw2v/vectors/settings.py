"""Word2vec's settings: what each accepts, and the defaults that follow the corpus's size."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypedDict

from fastw2v._util.limits import MAX_BUCKETS, MAX_DIMENSIONS, MAX_NEGATIVE, MAX_NGRAM
from fastw2v._util.options import FLAG, Option, Table, check_options, real, table_of, whole

# The automatic values were tuned on a corpus of this size, and scale from there.
_TUNED_TOKENS = 17e6
_USUAL_WINDOW = 8
_WIDEST_WINDOW = 20

_NGRAM = whole(1, MAX_NGRAM)
RATE = real(
    "above 0. Training lowers the rate by itself: instead of a loop of 40 calls that each lower "
    "it, make one call with epochs=40",
    lambda rate: rate > 0,
)

# The count-based methods have these too.
VectorSize = Annotated[
    int | None, Option(100, whole(1, MAX_DIMENSIONS), "Dimensions of each vector.")
]
MinCount = Annotated[
    int | None,
    Option(
        None, whole(0), "Words seen fewer times are dropped. By default 1 to 5, by corpus size."
    ),
]
MaxFinalVocab = Annotated[
    int | None,
    Option(None, whole(1), "Keep at most this many of the commonest words.", before=None),
]
Epochs = Annotated[
    int | None, Option(None, whole(1), "Passes over the corpus. By default, by corpus size.")
]
Seed = Annotated[int | None, Option(1, whole(0), "Seed of the starting vectors and of every draw.")]


class Word2VecSettings(TypedDict, total=False):
    """What a model stores. A new setting says with `before=` what older models had for it."""

    vector_size: VectorSize
    window: Annotated[
        int | None,
        Option(
            None,
            whole(1),
            "Farthest context word, on each side. By default 8 to 20, by size.",
        ),
    ]
    min_count: MinCount
    max_final_vocab: MaxFinalVocab
    sg: Annotated[int | None, Option(True, FLAG, "Skip-gram (1) or CBOW (0).")]
    hs: Annotated[
        int | None, Option(False, FLAG, "Train a Huffman tree too; with negative=0, instead.")
    ]
    negative: Annotated[
        int | None,
        Option(None, whole(0, MAX_NEGATIVE), "Noise words per prediction. By default 5."),
    ]
    softmax: Annotated[
        bool | None,
        Option(False, FLAG, "Train the exact objective instead. For small vocabularies."),
    ]
    ns_exponent: Annotated[
        float | None,
        Option(
            0.75,
            real("a number from -10 to 10", lambda power: abs(power) <= 10),
            "Noise words are drawn by their count to this power.",
        ),
    ]
    cbow_mean: Annotated[
        int | None, Option(True, FLAG, "CBOW takes the context's mean (1) or its sum (0).")
    ]
    shrink_windows: Annotated[
        bool | None, Option(True, FLAG, "Draw each window's radius from 1 to window.")
    ]
    sample: Annotated[
        float | None,
        Option(
            None,
            real("a number of 0 or more", lambda sample: sample >= 0),
            "Thin out words above this frequency; 0 keeps all. By default, by corpus size.",
        ),
    ]
    alpha: Annotated[
        float | None,
        Option(None, RATE, "Learning rate at the start. By default 0.05 or less, by mode."),
    ]
    min_alpha: Annotated[
        float | None,
        Option(
            None,
            real("a number of 0 or more", lambda rate: rate >= 0),
            "Learning rate at the end. By default 0.0001.",
        ),
    ]
    epochs: Epochs
    seed: Seed
    runs: Annotated[
        int | None,
        Option(1, whole(1, 100), "Train this many times and average, for steadier vectors.", 1),
    ]
    subwords: Annotated[
        bool | None,
        Option(False, FLAG, "Train character n-grams too, so unseen words get vectors.", False),
    ]
    min_n: Annotated[
        int | None,
        Option(None, _NGRAM, "Shortest n-gram. By default 3, or 1 for Chinese.", before=None),
    ]
    max_n: Annotated[
        int | None,
        Option(None, _NGRAM, "Longest n-gram. By default 6, or 2 for Chinese.", before=None),
    ]
    bucket: Annotated[
        int | None,
        Option(
            None,
            whole(1, MAX_BUCKETS),
            "N-grams are hashed into this many buckets. By default 2,000,000.",
            before=None,
        ),
    ]


SETTINGS = table_of(Word2VecSettings)


class Settings(Mapping[str, Any]):
    """The values that a training used, as ``settings.epochs`` or ``settings["epochs"]``."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dict__.get("_values", ()):
            raise AttributeError(f"There is no setting {name!r}.")
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in self.items())})"


def restore(saved: Mapping[str, Any], table: Table) -> Settings:
    """A saved model's settings, with those that were added since it was trained."""
    if unknown := sorted(saved.keys() - table):
        raise ValueError(f"it has the setting {unknown[0]!r:.40}; a later fastw2v may know it")
    values = check_options(saved, table)
    for name, option in table.items():
        if name not in saved and option.before is not ...:
            values[name] = option.before
        elif values[name] is None and option.before is ...:
            raise ValueError(f"it lacks the setting {name}")
    return Settings(values)


def check_together(chosen: Mapping[str, Any]) -> None:
    """Refuse settings that are each valid but contradict one another."""
    if chosen["softmax"] and (chosen["hs"] or chosen["negative"]):
        raise ValueError("softmax=True replaces hs and negative. Leave them out, or set them to 0.")
    if chosen["negative"] == 0 and not chosen["hs"] and not chosen["softmax"]:
        raise ValueError(
            "hs=0 and negative=0 leave nothing to train. Set negative to 1 or more (5 is usual), "
            "or hs=1."
        )
    for name in ("min_n", "max_n", "bucket"):
        if chosen.get(name) and not chosen["subwords"]:
            raise ValueError(f"{name} is for subwords. Pass subwords=True, or leave {name} out.")
    if (chosen.get("min_n") or 0) > (chosen.get("max_n") or MAX_NGRAM):
        raise ValueError(
            f"min_n={chosen['min_n']} is above max_n={chosen['max_n']}, which leaves no n-gram. "
            "Lower min_n, or raise max_n."
        )
    alpha = chosen["alpha"] or _default_alpha(chosen)
    if (chosen["min_alpha"] or 0) > alpha:
        raise ValueError(
            f"min_alpha={chosen['min_alpha']} is above alpha={alpha}, so the rate would rise. "
            "min_alpha must be from 0 to alpha."
        )


def resolve(chosen: Mapping[str, Any], tokens: int, earlier_tokens: int = 0) -> Settings:
    """Fill in what was left unset, for `tokens` of text after `earlier_tokens` already learnt."""
    total = tokens + earlier_tokens
    window = _default_window(total) if chosen["sg"] else _USUAL_WINDOW
    # How many times wider than usual a small corpus has made the window.
    widening = max(1, min(window, chosen["window"] or window) / _USUAL_WINDOW)
    alpha = chosen["alpha"] or max(_default_alpha(chosen, widening), chosen["min_alpha"] or 0)
    automatic = {
        "window": window,
        "min_count": default_min_count(tokens),
        "negative": 0 if chosen["softmax"] else 5,
        "sample": _default_sample(total),
        "alpha": alpha,
        "min_alpha": min(1e-4, alpha),
        "epochs": _default_epochs(total, widening),
    }
    return fill_unset(chosen, automatic)


def fill_unset(chosen: Mapping[str, Any], automatic: Mapping[str, Any]) -> Settings:
    return Settings({**chosen, **{k: v for k, v in automatic.items() if chosen[k] is None}})


def mean_context(settings: Settings) -> int:
    """How many words a window has, away from the ends of a sentence."""
    return int(settings.window + 1 if settings.shrink_windows else 2 * settings.window)


def predictions_a_centre(settings: Settings) -> int:
    """Skip-gram makes one from each word of the window, and CBOW one from them all."""
    return mean_context(settings) if settings.sg else 1


def default_min_count(tokens: int) -> int:
    """A short text keeps its words; a long one sheds those too rare to learn."""
    return 1 if tokens < 10_000 else 2 if tokens < 100_000 else 3 if tokens < 1_000_000 else 5


def _default_alpha(chosen: Mapping[str, Any], widening: float = 1) -> float:
    # Half the rate where steps pile up: on a tree's root, or on a context that is summed.
    alpha = 0.025 if chosen["hs"] or not (chosen["sg"] or chosen["cbow_mean"]) else 0.05
    # A wider window updates each word more often, so a lower rate gives steadier vectors.
    return float(f"{alpha / widening**0.4:.2g}")


def _default_sample(tokens: int) -> float:
    # Words seen under a few hundred times are never thinned: they need every example.
    return 0.0 if tokens < 2_000 else float(f"{max(1e-4, 100 / tokens):.1g}")


def _default_window(tokens: int) -> int:
    # A small corpus has few examples of each word. Skip-gram learns more from their farther
    # neighbours than from meeting the nearest again; CBOW's mean only blurs.
    window = round(_USUAL_WINDOW * (_TUNED_TOKENS / max(tokens, 1)) ** (1 / 4))
    return int(min(_WIDEST_WINDOW, max(_USUAL_WINDOW, window)))


def _default_epochs(tokens: int, widening: float) -> int:
    # A text 8 times smaller gets twice the epochs; fewer if its window was widened, which also
    # trains each word more.
    epochs = 10 * (_TUNED_TOKENS / max(tokens, 1)) ** (1 / 3) / widening
    return int(min(100, max(3, round(epochs))))
