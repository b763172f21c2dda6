"""Word2vec against gensim at equal settings: whole-call time, peak memory and scores.

Each run has a process of its own. gensim reads with `corpus_file=`, its fastest path.
"""

import argparse
import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import fastw2v
from benchmarks.harness import format_scores, print_table, scores

SETTINGS = {
    "vector_size": 100,
    "window": 5,
    "negative": 5,
    "min_count": 5,
    "sample": 1e-3,
    "alpha": 0.025,
    "epochs": 5,
}
MODES: dict[str, dict[str, Any]] = {
    "skip-gram": SETTINGS | {"sg": 1},
    "cbow": SETTINGS | {"sg": 0},
    "skip-gram-tree": SETTINGS | {"sg": 1, "hs": 1, "negative": 0},
    "cbow-tree": SETTINGS | {"sg": 0, "hs": 1, "negative": 0},
    "skip-gram-300": SETTINGS | {"sg": 1, "vector_size": 300, "window": 10, "min_count": 10},
    "defaults": {},
}


class Run(NamedTuple):
    seconds: float
    megabytes: float
    scores: tuple[float, float, float]


def measure(trainer: str, arguments: argparse.Namespace, settings: dict[str, Any]) -> Run:
    """Train with gensim, or with the kernel named `trainer`."""
    if trainer == "gensim":
        from gensim.models import Word2Vec

        start = time.perf_counter()
        vectors = Word2Vec(corpus_file=arguments.corpus, workers=arguments.threads, **settings).wv
    else:
        fastw2v.use_kernel(trainer)
        train = fastw2v.train
        start = time.perf_counter()
        vectors = train(arguments.corpus, threads=arguments.threads, progress=False, **settings)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return Run(seconds, megabytes, scores(vectors, arguments.eval))


def compare(mode: str, arguments: argparse.Namespace) -> Iterator[list[str]]:
    runs: dict[str, list[Run]] = {name: [] for name in [*arguments.kernels, "gensim"]}
    for seed in range(1, arguments.seeds + 1):
        for trainer, done in runs.items():
            if trainer == arguments.kernels[0] or seed <= arguments.other_seeds:
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    job = pool.submit(measure, trainer, arguments, MODES[mode] | {"seed": seed})
                    done.append(job.result())
    seconds = {name: statistics.median(run.seconds for run in done) for name, done in runs.items()}
    for trainer, done in runs.items():
        yield [
            mode,
            trainer,
            str(len(done)),
            f"{seconds[trainer]:.1f}",
            f"{seconds['gensim'] / seconds[trainer]:.1f}",
            f"{max(run.megabytes for run in done):.0f}",
            format_scores(map(statistics.mean, zip(*(run.scores for run in done), strict=True))),
        ]


def corpus_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", help="a plain text file of words and spaces")
    parser.add_argument(
        "--eval",
        help="folder with questions-words.txt, wordsim353.tsv and simlex999.txt; "
        "by default, the copies that gensim ships",
    )
    parser.add_argument("--threads", type=int, default=2)
    return parser


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--modes", nargs="+", choices=list(MODES), default=list(MODES)[:4])
    parser.add_argument("--kernels", nargs="+", default=[fastw2v.kernel()])
    parser.add_argument("--seeds", type=int, default=1, help="runs of the first kernel")
    parser.add_argument("--other-seeds", type=int, default=99, help="at most so many of the rest")
    arguments = parser.parse_args()
    print_table(
        ["Mode", "Trainer", "Runs", "Seconds", "Times gensim", "Peak MB", "Scores"],
        (row for mode in arguments.modes for row in compare(mode, arguments)),
    )


if __name__ == "__main__":
    main()
