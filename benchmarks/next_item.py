"""How often the last item of a session is among 20 recommended from those just before it."""

import argparse
from collections.abc import Iterator
from functools import partial
from typing import Any

import gensim.models
import numpy as np

import fastw2v
import fastw2v.gensim
from benchmarks.harness import interleave, print_table

SETTINGS = {"sg": 1, "window": 5, "min_count": 1, "sample": 1e-3, "alpha": 0.025, "epochs": 20}
TOPN = 20
BASKET = 3


def read_sessions(path: str) -> list[list[int]]:
    users, items = np.loadtxt(path, np.int64, unpack=True)
    sessions = np.split(items, np.flatnonzero(np.diff(users)) + 1)
    return [session.tolist() for session in sessions if len(session) > 2]


def hit_rate(rankings: Any, answers: list[int]) -> float:
    return float(np.mean([a in dict(found) for found, a in zip(rankings, answers, strict=True)]))


def rows(options: argparse.Namespace) -> Iterator[list[str]]:
    sessions = read_sessions(options.events)
    seen, answers = [s[:-1] for s in sessions], [s[-1] for s in sessions]
    baskets = [session[-BASKET:] for session in seen]
    # gensim takes small integers for rows when it draws negative samples, so it gets strings.
    digits = [list(map(str, session)) for session in seen]
    jobs = {
        "gensim": partial(gensim.models.Word2Vec, digits, workers=options.threads, **SETTINGS),
        "Our class": partial(fastw2v.gensim.Word2Vec, seen, workers=options.threads, **SETTINGS),
        "`train`": partial(fastw2v.train, seen, threads=options.threads, **SETTINGS),
        "`train`, its own defaults": partial(fastw2v.train, seen, threads=options.threads),
    }
    for name, (seconds, model) in interleave(jobs, options.rounds).items():
        if hasattr(model, "wv"):
            vectors = fastw2v.Vectors(map(int, model.wv.index_to_key), model.wv.vectors)
        else:
            vectors = model
        known = [[item for item in basket if item in vectors] for basket in baskets]
        asked = [at for at, basket in enumerate(known) if basket]
        queries, wanted = [known[at] for at in asked], [answers[at] for at in asked]
        found = [vectors.neighbors(queries, TOPN)]
        if vectors is model:
            found.append([model.predict(basket, TOPN) for basket in queries])
        rates = [f"{hit_rate(part, wanted) * len(asked) / len(answers):.3f}" for part in found]
        yield [name, f"{seconds:.1f}", *rates, *[""] * (2 - len(rates))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", help="lines of 'user item', by user and then by time")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=1)
    header = ["Trainer", "Seconds", "Hit rate, `neighbors`", "Hit rate, `predict`"]
    print_table(header, rows(parser.parse_args()))


if __name__ == "__main__":
    main()
