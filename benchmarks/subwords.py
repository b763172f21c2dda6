"""Subwords against Facebook's fastText at its defaults: whole-call time, peak memory and scores.

Each run has a process of its own. Build the `fasttext` package for this CPU, with
CXXFLAGS="-O3 -DNDEBUG -funroll-loops -march=native": with its assertions it takes twice as long.
Both sides' vectors are scored by `fastw2v.evaluate`.
"""

import argparse
import tempfile
import time
from pathlib import Path

import fastw2v
from benchmarks.harness import ANALOGY_VOCABULARY, in_new_process, peak_megabytes, print_table

FASTTEXT_DEFAULTS = {
    "vector_size": 100,
    "window": 5,
    "negative": 5,
    "min_count": 5,
    "sample": 1e-4,
    "alpha": 0.05,
    "epochs": 5,
    "ns_exponent": 0.5,
}


def score(vectors: fastw2v.Vectors, path: str) -> str:
    """With subwords, every pair is scored, whatever the limit on the vocabulary."""
    result = fastw2v.evaluate(vectors, path, ANALOGY_VOCABULARY)
    return f"{result.score:.3f} ({result.scored:,})"


def measure(trainer: str, mode: str, arguments: argparse.Namespace) -> list[str]:
    if trainer == "fastText":
        from fasttext import train_unsupervised as train

        options = {"model": mode, "thread": arguments.threads, "verbose": 0}
    else:
        train = fastw2v.train
        options = FASTTEXT_DEFAULTS | {"sg": mode == "skipgram", "subwords": trainer != "words"}
        options |= {"threads": arguments.threads, "progress": False}
        if trainer[0].isdigit():
            options["min_n"], options["max_n"] = map(int, trainer.split("-"))
    wall, cpu = time.perf_counter(), time.process_time()
    model = train(arguments.corpus, **options)
    wall, cpu, peak = time.perf_counter() - wall, time.process_time() - cpu, peak_megabytes()
    if trainer == "fastText":
        with tempfile.TemporaryDirectory() as folder:
            model.save_model(path := str(Path(folder, "model.bin")))
            model = fastw2v.load(path)
    scores = " / ".join(score(model, path) for path in arguments.sets)
    return [mode, trainer, f"{wall:.2f}", f"{cpu:.1f}", f"{peak:.0f}", scores]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a plain text file of words and spaces")
    parser.add_argument("sets", nargs="*", help="files of analogies or rated pairs")
    parser.add_argument("--threads", type=int, default=2)
    modes = ("skipgram", "cbow")
    parser.add_argument("--modes", nargs="+", choices=modes, default=modes)
    parser.add_argument(
        "--trainers",
        nargs="+",
        default=["fastText", "subwords", "words"],
        help="fastText; ours with subwords, or with plain words; or ours with lengths, such as 1-2",
    )
    arguments = parser.parse_args()
    print_table(
        ["Mode", "Trainer", "Seconds", "CPU seconds", "Peak MB", "Scores (items scored)"],
        (
            in_new_process(measure, trainer, mode, arguments)
            for mode in arguments.modes
            for trainer in arguments.trainers
        ),
    )


if __name__ == "__main__":
    main()
