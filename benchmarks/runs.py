"""What averaging runs does to the overlap of neighbours between seeds, and to the scores.

python -m benchmarks.runs TEXT [--eval EVAL]
"""

import argparse
import random
import time

import numpy as np

import fastw2v
from benchmarks.harness import format_scores, print_table, scores

COMMONEST = 1_000


def overlap(a: fastw2v.Vectors, b: fastw2v.Vectors) -> float:
    """The share of ten neighbours that both have, over the commonest words."""
    words = [word for word in a.words[:COMMONEST] if word in b]
    pairs = zip(a.neighbors(words), b.neighbors(words), strict=True)
    return float(np.mean([len(dict(x).keys() & dict(y).keys()) / 10 for x, y in pairs]))


def row(name: str, corpora: list, runs: int, folder: str | None) -> list[object]:
    start = time.perf_counter()
    models = [fastw2v.train(text, runs=runs, seed=seed) for seed, text in enumerate(corpora, 1)]
    seconds = (time.perf_counter() - start) / len(models)
    scored = format_scores(np.mean([scores(m, folder) for m in models], axis=0)) if folder else ""
    return [name, runs, f"{seconds:.1f}", f"{overlap(*models):.2f}", scored]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text")
    parser.add_argument("--eval", help="the folder of the three English sets")
    parser.add_argument("--resample", action="store_true", help="also draw the paragraphs anew")
    args = parser.parse_args()
    corpus = fastw2v.Corpus(args.text)
    jobs = [("The same", [corpus] * 2, runs) for runs in (1, 5)]
    if args.resample:
        drawn = [random.Random(seed).choices(list(corpus), k=len(corpus)) for seed in (1, 2)]
        jobs.append(("Resampled", drawn, 1))
    header = ["Text", "Runs", "Seconds", "Overlap between two seeds", "Scores"]
    print_table(header, (row(*job, args.eval) for job in jobs))


if __name__ == "__main__":
    main()
