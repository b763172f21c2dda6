"""Whether `compare` finds words that were swapped in one half of a text.

python -m benchmarks.comparing TEXT
"""

import argparse
import random
import time
from collections.abc import Iterator

import numpy as np

import fastw2v
from benchmarks.harness import print_table
from fastw2v.vectors.search import unit_rows

SWAPPED = 20
RANKS = [(100, 500), (500, 1_000), (1_000, 2_000)]


def by_plain_distance(a: fastw2v.Vectors, b: fastw2v.Vectors, words: list[str]) -> list[str]:
    cosines = (unit_rows(fastw2v.align(a, b)[words]) * unit_rows(b[words])).sum(axis=1)
    return [words[at] for at in np.argsort(cosines)]


def rows(name: str, first: list, second: list, seed: int) -> Iterator[list[object]]:
    a, in_second = fastw2v.train(first), set(fastw2v.Corpus(second).words[:10_000])
    for low, high in RANKS:
        chosen = random.Random(seed).sample(
            [w for w in a.words[low:high] if w in in_second], SWAPPED
        )
        swap = dict(zip(chosen, reversed(chosen), strict=True))
        b = fastw2v.train(([swap.get(word, word) for word in line] for line in second), seed=2)
        start = time.perf_counter()
        words = fastw2v.compare(a, b).words
        seconds = time.perf_counter() - start
        found = [len(swap.keys() & at[:SWAPPED]) for at in (words, by_plain_distance(a, b, words))]
        yield [name, f"{a.counts[high]} to {a.counts[low]}", *found, f"{seconds:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", help="about 2 million tokens")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    lines = list(fastw2v.Corpus(args.text))
    middle = len(lines) // 2
    halves = {
        "Alternate lines": (lines[::2], lines[1::2]),
        "First and second": (lines[:middle], lines[middle:]),
    }
    header = ["Halves", "Counts in a half", "Among the first 20", "By plain distance", "Seconds"]
    print_table(
        header, (row for name, two in halves.items() for row in rows(name, *two, args.seed))
    )


if __name__ == "__main__":
    main()
