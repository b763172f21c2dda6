"""Time and memory on a Parquet file of sessions, and on one with ten times the rows."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pyarrow.parquet as pq

import fastw2v
from benchmarks.harness import print_table
from benchmarks.memory import anonymous_sizes
from benchmarks.shelves import SETTINGS, as_table, make_sessions, same_shelf


def measure(path: Path, threads: int) -> list[str]:
    fastw2v.train(as_table(make_sessions(1_000, 2_000)), **SETTINGS)  # Imports all that is needed.
    start = time.perf_counter()
    with anonymous_sizes() as reading:
        corpus = fastw2v.Corpus(path, threads=threads)
    read = time.perf_counter()
    with anonymous_sizes() as training:
        model = fastw2v.train(corpus, threads=threads, **SETTINGS)
    seconds = [f"{end - start:.2f}" for end in (read, time.perf_counter())]
    sizes = [f"{max(part) / 1e6:.0f}" for part in (reading, training)]
    return [f"{len(corpus):,}", *seconds, *sizes, f"{same_shelf(model):.3f}"]


def rows(options: argparse.Namespace, path: Path) -> Iterator[list[str]]:
    for times in (1, 10):
        pq.write_table(as_table(make_sessions(options.items, times * options.tokens)), path)
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
            yield fresh.submit(measure, path, options.threads).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"items": 100_000, "tokens": 3 * 10**6, "threads": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    header = ["Rows", "Seconds to read", "And to train", "MB, reading", "Training", "Same shelf"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(parser.parse_args(), Path(folder, "sessions.parquet")))


if __name__ == "__main__":
    main()
