"""Hard settings, drawn at random, on hard texts: our vectors beside gensim's.

The score is WordSim-353 for a text file, and for the planted texts the share of words whose nearest
neighbour is of their group. Many workers are simulated. The length is that of the longest vector.
"""

import argparse
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
from gensim.models import Word2Vec

import fastw2v
import fastw2v.gensim
from benchmarks.harness import print_table, scores
from tests.support import hard_texts
from tests.support.simulation import taking_turns

CHOICES: dict[str, list[Any]] = {
    "alpha": [0.025, 0.05, 0.1, 0.15, 0.25],
    "window": [2, 5, 10, 20],
    "shrink_windows": [True, False],
    "negative": [0, 1, 5, 5, 15, 64],
    "sg": [0, 1],
    "sample": [0, 1e-3],
    "workers": [1, 2, 16, 64],
}
FIXED = {"vector_size": 50, "epochs": 3, "min_count": 5}


def judge(words: list[str], vectors: np.ndarray, is_planted: bool) -> str:
    if not np.isfinite(vectors).all():
        return "not finite"
    if is_planted:
        score = hard_texts.group_share(words, vectors)
    else:
        score = scores(fastw2v.Vectors(words, vectors))[1]
    return f"{score:.2f} ({hard_texts.longest(vectors):.0f})"


def compare(text: list[list[str]], settings: dict[str, Any], is_planted: bool) -> Iterator[str]:
    def by_train() -> tuple[list[str], np.ndarray]:
        ours = {name: value for name, value in settings.items() if name != "workers"}
        model = fastw2v.train(text, threads=settings["workers"], progress=False, **ours)
        return model.words, model.vectors

    def by_class(kind: type, **changes: Any) -> tuple[list[str], np.ndarray]:
        vectors = kind(text, **settings | changes).wv
        return vectors.index_to_key, vectors.vectors

    for train in (by_train, lambda: by_class(fastw2v.gensim.Word2Vec)):
        try:
            with taking_turns():
                yield judge(*train(), is_planted)
        except ValueError as error:
            yield str(error).partition(":")[0]
    yield judge(*by_class(Word2Vec, workers=1), is_planted)


def sweep(name: str, text: list[list[str]], cases: int, seed: int) -> Iterator[list[str]]:
    draws = random.Random(f"{name}{seed}")
    for _ in range(cases):
        drawn = {key: draws.choice(values) for key, values in CHOICES.items()}
        settings = FIXED | drawn | {"hs": int(not drawn["negative"])}
        if name == "text":  # gensim would take many minutes over the widest tiles.
            settings |= {"negative": min(drawn["negative"], 15), "sample": 1e-4}
        shown = [f"{settings[key]:g}" for key in CHOICES]
        yield [name, *shown, *compare(text, settings, name != "text")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", help="a file of about a million words, in place of planted texts")
    parser.add_argument("--cases", type=int, default=40, help="for each text")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.text:
        with open(arguments.text, encoding="utf-8") as file:
            texts = {"text": [line.split() for line in file]}
    else:
        texts = {
            "baskets": hard_texts.baskets(2_000, 40),
            "padded": hard_texts.padded(),
            "refrains": hard_texts.refrains(),
        }
    print_table(
        ["Text", *CHOICES, "train", "Our class", "gensim"],
        (
            row
            for name, text in texts.items()
            for row in sweep(name, text, arguments.cases, arguments.seed)
        ),
    )


if __name__ == "__main__":
    main()
