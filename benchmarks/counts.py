"""GloVe against Stanford's four programs, and LSA against SciPy with scikit-learn.

python -m benchmarks.counts CORPUS EVALUATION_FOLDER [--stanford FOLDER] [--only glove|lsa]

Both sides go from a file of whitespace tokens to vectors. FOLDER holds the built programs
vocab_count, cooccur, shuffle and glove, which need many minutes for 17 million tokens.
"""

import argparse
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array, csr_array
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

import fastw2v
from benchmarks.harness import format_scores, interleave, print_table, scores

SHARED = {"vector_size": 100, "min_count": 5}
GLOVE = {**SHARED, "window": 8, "epochs": 15, "x_max": 10, "learning_rate": 0.05}
LSA = {**SHARED, "window": 5, "power": 0.5}


def stanford_glove(programs: Path, corpus: Path, threads: int, scratch: Path) -> Path:
    """Runs the four programs as their demo does, and returns the file of vectors."""
    vocabulary, counts, cells = (scratch / name for name in ("vocabulary", "counts", "cells"))

    def run(program: str, source: Path, target: Path, **options: object) -> None:
        command = [str(programs / program), "-verbose", "0"]
        for name, value in options.items():
            command += ["-" + name.replace("_", "-"), str(value)]
        with source.open("rb") as given, target.open("wb") as written:
            subprocess.run(
                command,
                stdin=given,
                stdout=written,
                stderr=subprocess.PIPE,
                cwd=scratch,
                check=True,
            )

    run("vocab_count", corpus, vocabulary, min_count=GLOVE["min_count"])
    run("cooccur", corpus, counts, memory=4, vocab_file=vocabulary, window_size=GLOVE["window"])
    run("shuffle", counts, cells, memory=4, seed=1)
    run(
        "glove",
        cells,
        scratch / "log",
        input_file=cells,
        vocab_file=vocabulary,
        save_file=scratch / "vectors",
        vector_size=GLOVE["vector_size"],
        iter=GLOVE["epochs"],
        x_max=GLOVE["x_max"],
        eta=GLOVE["learning_rate"],
        threads=threads,
        seed=1,
    )
    return scratch / "vectors.txt"


def scipy_lsa(corpus: Path, threads: int) -> fastw2v.Vectors:
    """Vectorised counting, a float32 PPMI matrix, and `randomized_svd` with its defaults."""
    lines = [line.split() for line in corpus.read_text("utf-8").splitlines()]
    counts = Counter(word for line in lines for word in line)
    words = [word for word, count in counts.most_common() if count >= LSA["min_count"]]
    index = {word: row for row, word in enumerate(words)}
    known = [np.array([index[w] for w in line if w in index], np.int32) for line in lines]
    ids, line_of = np.concatenate(known), np.repeat(np.arange(len(known)), list(map(len, known)))

    matrix = csr_array((len(words), len(words)), dtype=np.float32)
    for distance in range(1, int(LSA["window"]) + 1):
        same = line_of[distance:] == line_of[:-distance]
        pairs = ids[distance:][same], ids[:-distance][same]
        matrix += coo_array((np.ones(len(pairs[0]), np.float32), pairs), matrix.shape).tocsr()
    matrix = (matrix + matrix.T).tocsr()
    totals = matrix.sum(axis=1, dtype=np.float64)
    expected = np.repeat(totals / totals.sum(), np.diff(matrix.indptr)) * totals[matrix.indices]
    matrix.data = np.maximum(np.log(matrix.data / expected), 0).astype(np.float32)
    matrix.eliminate_zeros()
    with threadpool_limits(threads):
        left, values, _ = randomized_svd(matrix, LSA["vector_size"], random_state=1)
    return fastw2v.Vectors(words, left * values ** LSA["power"])


def compare(
    name: str, jobs: dict[str, Callable[[], object]], folder: Path, rounds: int
) -> list[str]:
    """A row of the table. `jobs` has ours, and the peer's if there is one."""
    cells, seconds = [name], []
    for taken, result in interleave(jobs, rounds).values():
        vectors = fastw2v.load(result) if isinstance(result, Path) else result
        cells += [f"{taken:.1f} s", format_scores(scores(vectors, folder))]
        seconds.append(taken)
    return cells + ([f"{seconds[1] / seconds[0]:.1f}x"] if len(jobs) > 1 else ["not run"] * 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("evaluation", type=Path, help="the folder of the three evaluation sets")
    parser.add_argument("--stanford", type=Path, help="the folder of Stanford's programs")
    parser.add_argument("--only", choices=["glove", "lsa"])
    parser.add_argument("--lines", type=int, help="use only this many lines of the corpus")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        corpus, threads = Path(folder, "corpus.txt"), options.threads
        with options.corpus.open("rb") as lines:
            corpus.write_bytes(b"".join(islice(lines, options.lines)))
        lsa = {
            "ours": partial(fastw2v.train_lsa, corpus, threads=threads, **LSA),
            "peer": partial(scipy_lsa, corpus, threads),
        }
        glove = {"ours": partial(fastw2v.train_glove, corpus, threads=threads, **GLOVE)}
        if options.stanford:
            programs = options.stanford.resolve()
            glove["peer"] = partial(stanford_glove, programs, corpus, threads, Path(folder))
        methods = {"lsa": ("LSA / SciPy, scikit-learn", lsa), "glove": ("GloVe / Stanford", glove)}
        print_table(
            ["Method / peer", "fastw2v", "Its scores", "Peer", "Its scores", "Ratio"],
            (
                compare(name, jobs, options.evaluation, options.rounds)
                for method, (name, jobs) in methods.items()
                if options.only in (None, method)
            ),
        )
    print("\nScores: analogies / WordSim-353 / SimLex-999")


if __name__ == "__main__":
    main()
