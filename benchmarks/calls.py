"""Whole calls against another, built, checkout: the gensim class, the command, a million words.

Each run has a process of its own. Compile both checkouts first (`python -m compileall`), as an
installation does, or the command's time is mostly that of compiling.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import fastw2v
from benchmarks.engine import COLUMNS, MODES, Run, corpus_parser, summarize
from benchmarks.harness import in_checkout, peak_megabytes, print_table, scores, train_by_command
from benchmarks.shelves import make_sessions, same_shelf


def gensim_class(text: Path, options: Any, settings: dict[str, Any]) -> Run:
    from fastw2v.gensim import Word2Vec

    start = time.perf_counter()
    model = Word2Vec(corpus_file=str(text), workers=options.threads, **settings)
    return Run(time.perf_counter() - start, peak_megabytes(), scores(model.wv, options.eval))


def command(text: Path, options: Any, settings: dict[str, Any]) -> Run:
    start = time.perf_counter()
    output = train_by_command(text, options.threads, settings)
    seconds = time.perf_counter() - start
    return Run(seconds, peak_megabytes(children=True), scores(fastw2v.load(output), options.eval))


def million_words(text: Path, options: Any, settings: dict[str, Any]) -> Run:
    train, settings = fastw2v.train, settings | {"vector_size": 128, "min_count": 1}
    start = time.perf_counter()
    model = train(text, threads=options.threads, progress=False, **settings)
    return Run(time.perf_counter() - start, peak_megabytes(), (same_shelf(model),))


def compare(call: Callable[..., Run], text: Path, options: Any) -> Iterator[list[str]]:
    for mode in ("skip-gram", "cbow"):
        runs: dict[str, list[Run]] = {"this": [], options.peer: []}
        for seed in range(1, options.seeds + 1):
            for checkout, done in zip((None, options.peer), runs.values(), strict=True):
                settings = MODES[mode] | {"seed": seed}
                done.append(in_checkout(checkout, call, text, options, settings))
        yield from ([call.__name__, mode, *row] for row in summarize(runs))


def compare_all(options: Any, folder: Path) -> Iterator[list[str]]:
    for name in options.calls:
        text = folder / f"{name}.txt"
        if CALLS[name] is million_words:
            np.savetxt(text, make_sessions(1_000_000, 6_000_000), "%d")
        else:
            text.write_bytes(Path(options.corpus).read_bytes())
        yield from compare(CALLS[name], text, options)


CALLS = {call.__name__: call for call in (gensim_class, command, million_words)}


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("peer", help="the other checkout")
    parser.add_argument("--calls", nargs="+", choices=CALLS, default=list(CALLS))
    parser.add_argument("--seeds", type=int, default=3, help="runs of each")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Call", "Mode", "Checkout", *COLUMNS],
            compare_all(options, Path(folder)),
        )


if __name__ == "__main__":
    main()
