"""Reading, training and querying a million integer items, against NumPy, pyarrow and gensim."""

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gensim.models
import numpy as np
import pyarrow.parquet as pq

import fastw2v
import fastw2v.gensim
from benchmarks.harness import interleave, print_table
from benchmarks.shelves import SETTINGS, as_table, make_sessions, same_shelf

BASKET = 5


def reading(sessions: np.ndarray, options: argparse.Namespace) -> Iterator[list[str]]:
    read = partial(fastw2v.Corpus, threads=options.threads)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sessions.parquet")
        pq.write_table(as_table(sessions), path)
        jobs = {
            "`np.unique`": partial(np.unique, sessions.ravel(), return_inverse=True),
            "pyarrow's `read_table`": partial(pq.read_table, path),
            "`Corpus`, array": partial(read, sessions),
            "`Corpus`, Parquet": partial(read, path),
            "`Corpus`, lists": partial(read, sessions.tolist()),
        }
        for name, (seconds, _) in interleave(jobs, options.rounds).items():
            yield [name, f"{seconds:.2f}", f"{sessions.size / seconds / 1e6:.0f}M tokens a second"]


def training(sessions: np.ndarray, options: argparse.Namespace) -> Iterator[list[str]]:
    lists = sessions.tolist()

    def fit(kind: type) -> Any:
        return kind(lists, workers=options.threads, **SETTINGS).wv

    def scan(kind: type) -> None:
        kind(workers=options.threads).scan_vocab(lists)

    ours = {
        "`train`": partial(fastw2v.train, lists, threads=options.threads, **SETTINGS),
        "Our gensim class": partial(fit, fastw2v.gensim.Word2Vec),
        "Our class's scan": partial(scan, fastw2v.gensim.Word2Vec),
    }
    theirs = {
        "gensim": partial(fit, gensim.models.Word2Vec),
        "gensim's scan": partial(scan, gensim.models.Word2Vec),
    }
    timings = interleave(ours, options.rounds) | interleave(theirs, 1)
    for name, (seconds, vectors) in timings.items():
        score = "" if vectors is None else f"{same_shelf(vectors):.3f} on the same shelf"
        yield [name, f"{seconds:.2f}", score]


def querying(sessions: np.ndarray, options: argparse.Namespace) -> Iterator[list[str]]:
    model = fastw2v.train(sessions, threads=options.threads, **SETTINGS)
    baskets = sessions[:1_000, :BASKET].tolist()
    model.most_similar(baskets[0])
    jobs = {
        "1,000 baskets, `neighbors`": partial(model.neighbors, baskets),
        "The same, a loop of `most_similar`": lambda: list(map(model.most_similar, baskets)),
    }
    timings = interleave(jobs, 1)
    answers = [[dict(near).keys() for near in found] for _, found in timings.values()]
    agreed = sum(batched == single for batched, single in zip(*answers, strict=True))
    for name, (seconds, _) in timings.items():
        yield [name, f"{seconds:.2f}", f"{agreed:,} answers agree"]


def main() -> None:
    parts = {part.__name__: part for part in (reading, training, querying)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    for name, default in {"items": 10**6, "tokens": 6 * 10**6, "threads": 2, "rounds": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    sessions = make_sessions(options.items, options.tokens)
    rows = (row for name in options.parts for row in parts[name](sessions, options))
    print_table(["Job", "Seconds", "Result"], rows)


if __name__ == "__main__":
    main()
