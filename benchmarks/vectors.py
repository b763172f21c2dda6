"""Loading, saving, querying and scoring vectors, against gensim.

python -m benchmarks.vectors QUESTIONS [--words 200000] [--dimensions 300] [--rounds 1]
"""

import argparse
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

import fastw2v
from benchmarks.harness import interleave, print_table

SMALL_SHAPE = (2_000, 100)
SMALL_ROUNDS = 5
NEIGHBOURS = 1_000
SINGLE_QUERIES = 100


def make_vectors(words: int, dimensions: int, questions: list[str]) -> fastw2v.Vectors:
    """Noise, to which the two sides of each analogy pair add a shared part."""
    rng = np.random.default_rng(0)
    quads = [line.lower().split() for line in questions if not line.startswith(":")]
    names = list(dict.fromkeys(word for quad in quads for word in quad))[:words]
    names += [f"word{number}" for number in range(words - len(names))]
    vectors = fastw2v.Vectors(names, rng.standard_normal((words, dimensions), np.float32) / 10)
    for first, second in dict.fromkeys((quad[2], quad[3]) for quad in quads):
        if first in vectors and second in vectors:
            vectors.vectors[vectors.index[second]] += 0.3 * vectors[first]
    return vectors


def peak_memory(path: Path) -> str:
    """The peak while loading, besides the words, as a multiple of the matrix."""
    tracemalloc.start()
    loaded = fastw2v.load(path)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"peak {1 + (peak - kept) / loaded.vectors.nbytes:.2f} x matrix"


def same_neighbours(ours: list, theirs: list) -> str:
    same = sum(dict(a).keys() == dict(b).keys() for a, b in zip(ours, theirs, strict=True))
    return f"{same:,} of {len(ours):,} lists equal"


def measure(
    vectors: fastw2v.Vectors, questions: Path, folder: Path, rounds: int
) -> Iterator[list[str]]:
    keyed = vectors.to_gensim()

    def race(job: str, ours: Callable, theirs: Callable, check: Callable[..., Any]) -> list[str]:
        us, peer = interleave({"fastw2v": ours, "gensim": theirs}, rounds).values()
        times = [f"{us.seconds:.4f}", f"{peer.seconds:.4f}", f"{peer.seconds / us.seconds:.1f}"]
        return [f"{len(vectors):,} x {vectors.vector_size}", job, *times, check(us[1], peer[1])]

    def exactness(words: list[str], matrix: np.ndarray) -> str:
        is_exact = words == vectors.words and np.array_equal(matrix, keyed.vectors)
        return "exact" if is_exact else "DIFFERENT"

    def check_saved(path: Path, *_: None) -> str:
        loaded = fastw2v.load(path)
        return exactness(loaded.words, loaded.vectors)

    def check_loaded(path: Path, loaded: fastw2v.Vectors, _: KeyedVectors) -> str:
        # Tracing every number of a text file would take longer than all the rest.
        memory = f", {peak_memory(path)}" if path.suffix == ".bin" else ""
        return exactness(loaded.words, loaded.vectors) + memory

    for kind, suffix, binary in (("binary", "bin", True), ("text", "txt", False)):
        ours, theirs = folder / f"ours.{suffix}", folder / f"theirs.{suffix}"
        yield race(
            f"Save {kind}",
            partial(vectors.save_word2vec_format, ours),
            partial(keyed.save_word2vec_format, str(theirs), binary=binary),
            partial(check_saved, ours),
        )
        yield race(
            f"Load {kind}",
            partial(fastw2v.load, theirs),
            partial(KeyedVectors.load_word2vec_format, str(theirs), binary=binary),
            partial(check_loaded, theirs),
        )
    asked = vectors.words[:: max(1, len(vectors) // NEIGHBOURS)][:NEIGHBOURS]
    yield race(
        f"Neighbours of {len(asked):,} words",
        lambda: vectors.neighbors(asked),
        lambda: [keyed.most_similar(word) for word in asked],
        same_neighbours,
    )
    yield race(
        f"{SINGLE_QUERIES} single queries",
        lambda: [vectors.most_similar(word) for word in asked[:SINGLE_QUERIES]],
        lambda: [keyed.most_similar(word) for word in asked[:SINGLE_QUERIES]],
        same_neighbours,
    )
    yield race(
        "Analogy evaluation",
        lambda: fastw2v.evaluate(vectors, questions),
        lambda: keyed.evaluate_word_analogies(str(questions)),
        lambda ours, theirs: f"{ours.score:.4f} / {theirs[0]:.4f} on {ours.scored:,} questions",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="an analogy file: questions-words.txt")
    parser.add_argument("--words", type=int, default=200_000)
    parser.add_argument("--dimensions", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--every", type=int, default=5, help="ask every n-th analogy")
    options = parser.parse_args()
    lines = options.questions.read_text(encoding="utf-8").splitlines()
    asked = [line for at, line in enumerate(lines) if line[:1] == ":" or at % options.every == 0]
    sizes = [(SMALL_SHAPE, SMALL_ROUNDS), ((options.words, options.dimensions), options.rounds)]
    with tempfile.TemporaryDirectory() as name:
        questions = Path(name, "questions.txt")
        questions.write_text("\n".join(asked), encoding="utf-8")
        rows = (
            row
            for shape, rounds in sizes
            for row in measure(make_vectors(*shape, lines), questions, Path(name), rounds)
        )
        print_table(["Size", "Job", "fastw2v (s)", "gensim (s)", "Ratio", "Check"], rows)


if __name__ == "__main__":
    main()
