"""Word2vec against gensim at equal settings: whole-call time, peak memory and scores.

Each run has a process of its own. gensim reads with `corpus_file=`, its fastest path. A peer may
also be the folder of another, built, checkout of fastw2v.
"""

import argparse
import statistics
import time
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import fastw2v
from benchmarks.harness import format_scores, in_checkout, peak_megabytes, print_table, scores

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
    "cbow-300": SETTINGS | {"sg": 0, "vector_size": 300, "window": 10, "min_count": 10},
    "defaults": {},
}
COLUMNS = ["Seconds", "Times as long", "Peak MB", "Scores"]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    scores: tuple[float, ...]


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
    return Run(seconds, peak_megabytes(), scores(vectors, arguments.eval))


def measure_apart(trainer: str, arguments: argparse.Namespace, settings: dict[str, Any]) -> Run:
    if trainer != "gensim" and trainer in arguments.peers:
        return in_checkout(trainer, measure, arguments.kernels[0], arguments, settings)
    return in_checkout(None, measure, trainer, arguments, settings)


def compare(mode: str, arguments: argparse.Namespace) -> Iterator[list[str]]:
    runs: dict[str, list[Run]] = {name: [] for name in [*arguments.kernels, *arguments.peers]}
    for seed in range(1, arguments.seeds + 1):
        for trainer, done in runs.items():
            if trainer != "gensim" or seed <= arguments.gensim_seeds:
                done.append(measure_apart(trainer, arguments, MODES[mode] | {"seed": seed}))
    return ([mode, *row] for row in summarize(runs))


def summarize(runs: Mapping[str, list[Run]]) -> Iterator[list[str]]:
    """Each one's name and `COLUMNS`. Median times are compared with the first one's."""
    medians = [statistics.median(run.seconds for run in done) for done in runs.values()]
    for (name, done), median in zip(runs.items(), medians, strict=True):
        seconds, megabytes, scored = zip(*done, strict=True)
        yield [
            name,
            " ".join(f"{one:.3g}" for one in seconds),
            f"{median / medians[0]:.2f}",
            f"{max(megabytes):.0f}",
            format_scores(map(statistics.mean, zip(*scored, strict=True))),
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
    parser.add_argument("--peers", nargs="*", default=["gensim"])
    parser.add_argument("--seeds", type=int, default=1, help="runs of each")
    parser.add_argument("--gensim-seeds", type=int, default=1, help="at most so many of gensim")
    arguments = parser.parse_args()
    print_table(
        ["Mode", "Trainer", *COLUMNS],
        (row for mode in arguments.modes for row in compare(mode, arguments)),
    )


if __name__ == "__main__":
    main()
