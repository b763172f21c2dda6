"""Training on a Ray cluster on this machine: time, scores, traffic, and a killed worker."""

import argparse
import logging
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import psutil

import fastw2v
from benchmarks.harness import Timing, format_scores, interleave, print_table, scores
from tests.support.loopback import loopback_cluster

SETTINGS = {"window": 5, "min_count": 5, "sample": 1e-3, "alpha": 0.025}
PARTS = ["time", "4", "8", "killed"]


class Watcher(logging.Handler):
    """Collects the figures in the driver's log, and kills a worker after `fatal_round` rounds."""

    def __init__(self, fatal_round: int | None) -> None:
        super().__init__()
        self.fatal_round, self.startup, self.losses = fatal_round, 0.0, 0
        self.rounds: list[dict[str, int]] = []

    def emit(self, record: Any) -> None:
        if record.levelno == logging.WARNING:
            self.losses += 1
        elif "startup" in record.args:
            self.startup = record.args["startup"]
        else:
            self.rounds.append(record.args)
            if len(self.rounds) == self.fatal_round:
                own = psutil.Process().children(recursive=True)
                next(p for p in own if "ray::Worker" in "".join(p.cmdline()[:1])).kill()


def on_ray(train: Any, workers: int, fatal_round: int | None = None) -> tuple[Any, Watcher]:
    log, watcher = logging.getLogger("fastw2v.ray"), Watcher(fatal_round)
    log.setLevel(logging.INFO)
    log.addHandler(watcher)
    try:
        model = train(ray_workers=workers, threads=1)
    finally:
        log.removeHandler(watcher)
    if fatal_round and not watcher.losses:
        raise RuntimeError(f"No worker was lost after round {fatal_round}. Give more --epochs.")
    return model, watcher


def rows(path: Path, options: argparse.Namespace) -> Iterator[list[object]]:
    train = partial(fastw2v.train, path, epochs=options.epochs, **SETTINGS)

    def row(name: str, timing: Timing, unit: float | None = None) -> list[object]:
        model, watcher = timing.result
        seconds, rounds = timing.seconds - watcher.startup, watcher.rounds
        sizes = (
            sum(r[kind] for r in rounds) / max(1, len(rounds)) for kind in ("changed", "merged")
        )
        exact = all(epoch.tokens == model.counts.sum() for epoch in model.history)
        return [
            name,
            f"{seconds:.1f}" + (f" ({seconds / unit:.2f}x)" if unit else ""),
            format_scores(scores(model, options.evaluation)),
            "yes" if exact else "NO",
            f"{len(rounds)} + {watcher.losses}",
            " / ".join(f"{size / 1e6:.0f}" for size in sizes),
        ]

    if "time" in options.parts:
        jobs = {"1 process, 2 threads": lambda: (train(threads=2), Watcher(None))}
        timings = interleave(jobs | {"2 workers": partial(on_ray, train, 2)}, options.rounds)
        for name, timing in timings.items():
            yield row(name, timing, timings["1 process, 2 threads"].seconds)
    runs = {"4": ("4 workers", 4), "8": ("8 workers", 8), "killed": ("4 workers, 1 killed", 4, 16)}
    for name, *run in (runs[part] for part in options.parts if part in runs):
        yield row(name, interleave({name: partial(on_ray, train, *run)}, 1)[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("evaluation", help="the folder of the three evaluation sets")
    parser.add_argument("--lines", type=int, help="use only this many lines")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    header = ["Run", "Seconds, less start-up", "Analogies / WordSim / SimLex", "Exact token counts"]
    header += ["Rounds + redone", "MB a round, changed / merged"]
    with tempfile.TemporaryDirectory() as folder, options.corpus.open("rb") as lines:
        path = Path(folder, "corpus.txt")
        path.write_bytes(b"".join(islice(lines, options.lines)))
        with loopback_cluster(cpus=8):
            print_table(header, rows(path, options))


if __name__ == "__main__":
    main()
