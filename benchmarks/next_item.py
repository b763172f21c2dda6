"""How often the last item of a session is among 20 recommended from those just before it."""

import argparse
from collections.abc import Iterator
from itertools import batched
from typing import Any

import gensim.models
import numpy as np

import fastw2v
import fastw2v.gensim
from benchmarks.harness import print_table

SETTINGS = {"sg": 1, "window": 5, "min_count": 1, "sample": 1e-3, "alpha": 0.025, "epochs": 10}
TOPN = 20
BASKET = 3
ASKED = 10_000


def read_sessions(path: str) -> list[list[int]]:
    users, items = np.loadtxt(path, np.int64, unpack=True)
    sessions = np.split(items, np.flatnonzero(np.diff(users)) + 1)
    return [session.tolist() for session in sessions if len(session) > 2]


def hit_rates(model: Any, sessions: list[list[int]]) -> Iterator[str]:
    """By the cosine, by the output rows alone as gensim predicts, and by `predict`."""
    if is_gensim := hasattr(model, "wv"):
        vectors = fastw2v.Vectors(map(int, model.wv.index_to_key), model.wv.vectors)
    else:
        vectors = model
    outputs = model.syn1neg if is_gensim else model.output_vectors
    known = [([i for i in s[-BASKET - 1 : -1] if i in vectors], s[-1]) for s in sessions]
    baskets, answers = zip(*(pair for pair in known if pair[0]), strict=True)

    def by_outputs() -> Iterator[list[tuple[int, float]]]:
        for batch in batched(baskets, 500):
            means = np.array([vectors[basket].mean(axis=0) for basket in batch])
            for basket, scores in zip(batch, means @ outputs.T, strict=True):
                scores[[vectors.index[item] for item in basket]] = -np.inf
                yield [(vectors.words[r], scores[r]) for r in scores.argpartition(-TOPN)[-TOPN:]]

    predicted = None if is_gensim else (model.predict(basket, TOPN) for basket in baskets)
    for rankings in (vectors.neighbors(baskets, TOPN), by_outputs(), predicted):
        hits = (item in dict(found) for found, item in zip(rankings or (), answers, strict=True))
        yield f"{sum(hits) / len(sessions):.3f}" if rankings else ""


def rows(options: argparse.Namespace) -> Iterator[list[str]]:
    sessions, threads = read_sessions(options.events), options.threads
    seen = [session[:-1] for session in sessions]
    # No query answers with an item that it was asked about.
    new = [session for session in sessions if session[-1] not in session[-BASKET - 1 : -1]]
    asked = new[:: max(1, len(new) // ASKED)][:ASKED]
    # gensim takes small integers for rows when it draws negative samples, so it gets strings.
    digits = [list(map(str, session)) for session in seen]
    jobs = {
        "gensim": lambda: gensim.models.Word2Vec(digits, workers=threads, **SETTINGS),
        "Our class": lambda: fastw2v.gensim.Word2Vec(seen, workers=threads, **SETTINGS),
        "`train`": lambda: fastw2v.train(seen, threads=threads, **SETTINGS),
    }
    for name, job in jobs.items():
        yield [name, *hit_rates(job(), asked)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", help="lines of 'session item', by session and then by time")
    parser.add_argument("--threads", type=int, default=2)
    header = ["Trainer", "`neighbors`", "Output rows alone", "`predict`"]
    print_table(header, rows(parser.parse_args()))


if __name__ == "__main__":
    main()
