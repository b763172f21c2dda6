"""What every benchmark shares: interleaved timing, scores and Markdown tables."""

import multiprocessing
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import fastw2v

ANALOGY_VOCABULARY = 30_000


class Timing(NamedTuple):
    seconds: float
    result: Any


def interleave(jobs: Mapping[str, Callable[[], Any]], rounds: int = 3) -> dict[str, Timing]:
    """Run the jobs in turn, `rounds` times. Gives each one's median time and last result."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    results = {}
    for _ in range(rounds):
        for name, job in jobs.items():
            results[name] = None  # Freeing the last result is not part of the job.
            start = time.perf_counter()
            results[name] = job()
            seconds[name].append(time.perf_counter() - start)
    return {name: Timing(statistics.median(seconds[name]), results[name]) for name in jobs}


def in_new_process[T](job: Callable[..., T], *arguments: Any) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def in_checkout[T](folder: str | None, job: Callable[..., T], *arguments: Any) -> T:
    """In a new process, which imports fastw2v from `folder` if one is given."""
    with tempfile.TemporaryDirectory() as first, mock.patch.object(sys, "path", [first, *sys.path]):
        if folder:
            Path(first, "fastw2v").symlink_to(Path(folder, "fastw2v").resolve())
        return in_new_process(job, *arguments)


def train_by_command(text: Path, threads: int, settings: Mapping[str, Any]) -> Path:
    """Run `fastw2v train` from the checkout in use. Returns the file of vectors."""
    output = text.with_suffix(".bin")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    command = ["-m", "fastw2v", "train", str(text), "-o", str(output), f"--threads={threads}"]
    checkout = Path(fastw2v.__file__).parents[1]
    subprocess.run(
        [sys.executable, *command, *flags], check=True, capture_output=True, cwd=checkout
    )
    return output


def peak_megabytes(children: bool = False) -> float:
    peak = resource.getrusage(
        resource.RUSAGE_CHILDREN if children else resource.RUSAGE_SELF
    ).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def scores(vectors: Any, folder: str | Path | None = None) -> tuple[float, float, float]:
    """Analogies, WordSim-353 and SimLex-999, for our vectors or gensim's `KeyedVectors`."""
    if not isinstance(vectors, fastw2v.Vectors):
        vectors = fastw2v.Vectors(vectors.index_to_key, vectors.vectors)
    # gensim ships the three sets.
    folder = folder or Path(str(distribution("gensim").locate_file("gensim/test/test_data")))
    analogies = Path(folder, "questions-words.txt")
    return (
        fastw2v.evaluate(vectors, analogies, restrict_vocab=ANALOGY_VOCABULARY).score,
        fastw2v.evaluate(vectors, Path(folder, "wordsim353.tsv")).score,
        fastw2v.evaluate(vectors, Path(folder, "simlex999.txt")).score,
    )


def format_scores(values: Iterable[float]) -> str:
    return " / ".join(f"{value:.3f}" for value in values)


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    fields = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    if "model name" not in fields:
        return platform.processor() or platform.machine()
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as it arrives, so that a long run can be watched."""
    print(f"\nCPU: {cpu_name()}\n")
    print("| " + " | ".join(header) + " |\n" + "| --- " * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
