"""Opening fastText models of made-up words and numbers (Linux only).

One is shaped like cc.en.300.bin, and is mapped. One is shaped like a model trained at fastText's
defaults, and is loaded whole, by gensim too. They take 8 GB of disk while this runs.
"""

import argparse
import os
import struct
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import fastw2v
from benchmarks.harness import in_new_process, print_table
from fastw2v.formats.fasttext import layout

BUCKETS = 2_000_000
BLOCK_ROWS = 10_007


def word_at(row: int) -> str:
    """Distinct words, a few of them outside ASCII."""
    return (
        f"{row * 2654435761 % 2**32:x}"[: 1 + row % 7] + ("é" if row % 50 == 0 else "z") + str(row)
    )


def write_model(path: Path, words: int, width: int, min_n: int, max_n: int) -> None:
    settings = width, 5, 5, 5, 5, 1, layout.NEGATIVES, layout.CBOW, BUCKETS, min_n, max_n, 100, 1e-4
    block = np.random.default_rng(0).normal(size=(BLOCK_ROWS, width)).astype("<f4")
    with path.open("wb") as file:
        file.write(layout.MAGIC + struct.pack("<i", layout.VERSION))
        file.write(
            layout.HEADER.pack(*settings, words, words, 0, words**2) + layout.PRUNED.pack(-1)
        )
        file.writelines(word_at(n).encode() + struct.pack("<xqx", words - n) for n in range(words))
        for rows in (words + BUCKETS, words):
            file.write(b"\0" + layout.SHAPE.pack(rows, width))
            file.writelines(block[: rows - at].data for at in range(0, rows, BLOCK_ROWS))
        file.flush()
        os.fsync(file.fileno())


def forget(path: Path) -> None:
    """Take the file out of the system's cache."""
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def look_up(vectors: Any) -> str:
    """500 words of the vocabulary and 500 unseen ones, one at a time."""
    rows = np.random.default_rng(0).integers(len(vectors), size=500).tolist()
    return (
        f"{sum(vectors[word_at(row) + ending].sum() for row in rows for ending in ('', 's')):.2f}"
    )


def search(vectors: Any) -> str:
    return str(vectors.most_similar("unseen")[0][0])


def measure(path: Path, loader: str, use: Callable[[Any], str]) -> list[str]:
    if loader == "gensim":
        from gensim.models.fasttext import load_facebook_vectors as load
    else:
        load = partial(fastw2v.load, mmap=loader == "mapped")
    start = time.perf_counter()
    answer = use(vectors := load(str(path)))
    seconds, memory = time.perf_counter() - start, psutil.Process().memory_info()
    return [
        f"{len(vectors):,}",
        f"{seconds:.2f}",
        f"{(memory.rss - memory.shared) / 1e6:.0f}",
        answer,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", help="where the files go; by default, the temporary folder")
    with tempfile.TemporaryDirectory(dir=parser.parse_args().folder) as folder:
        large, usual = Path(folder, "large.bin"), Path(folder, "usual.bin")
        write_model(large, 2_000_000, 300, 5, 5)
        write_model(usual, 68_000, 100, 3, 6)
        rows = [["Mapped", *in_new_process(measure, large, "mapped", look_up)]]
        forget(large)
        rows.append(["Mapped, not cached", *in_new_process(measure, large, "mapped", look_up)])
        for loader in ("fastw2v", "gensim") * 2:
            rows.append([f"Loaded by {loader}", *in_new_process(measure, usual, loader, search)])
    print_table(["Job", "Words", "Seconds", "Private MB", "Answer"], rows)


if __name__ == "__main__":
    main()
