"""The gensim class against `fastw2v.train` and gensim, from a file and from token lists."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import gensim.models

import fastw2v
import fastw2v.gensim
from benchmarks.harness import format_scores, interleave, print_table, scores

SETTINGS = {"window": 5, "min_count": 5, "sample": 1e-3, "alpha": 0.025}


def run_class(kind: type, preparations: list[float], **arguments: Any) -> Any:
    """Train, and add the time of gensim's own vocabulary preparation to `preparations`."""

    class Timed(kind):
        def scan_vocab(self, **options: Any) -> Any:
            result = super().scan_vocab(**options)
            self.scanned = time.perf_counter()
            return result

        def build_vocab(self, **options: Any) -> None:
            super().build_vocab(**options)
            preparations.append(time.perf_counter() - self.scanned)

    return Timed(**arguments).wv


def rows(path: Path, options: argparse.Namespace) -> Iterator[list[str]]:
    settings = {**SETTINGS, "sg": options.sg, "epochs": options.epochs}
    lists = list(gensim.models.word2vec.LineSentence(path))
    preparations: dict[str, list[float]] = {}

    def job(name: str, kind: type, **corpus: Any) -> dict[str, Any]:
        arguments = {**settings, **corpus, "workers": options.threads}
        return {name: partial(run_class, kind, preparations.setdefault(name, []), **arguments)}

    jobs = {
        "fastw2v.train, file": partial(fastw2v.train, path, threads=options.threads, **settings)
    }
    jobs |= job("our class, file", fastw2v.gensim.Word2Vec, corpus_file=str(path))
    jobs |= job("our class, token lists", fastw2v.gensim.Word2Vec, sentences=lists)
    timings = interleave(jobs, options.rounds)
    if not options.without_gensim:
        timings |= interleave(job("gensim, file", gensim.models.Word2Vec, corpus_file=str(path)), 1)
    native = timings["fastw2v.train, file"].seconds
    for name, (seconds, vectors) in timings.items():
        preparing = min(preparations.get(name, [0]))
        times = [f"{seconds:.1f}", f"{preparing:.1f}"]
        shares = [f"{native / (seconds - preparing):.0%}", f"{native / seconds:.0%}"]
        yield [name, *times, *shares, format_scores(scores(vectors, options.evaluation))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("evaluation", help="the folder of the three evaluation sets")
    parser.add_argument("--lines", type=int, help="use only this many lines")
    for name, default in {"threads": 2, "epochs": 5, "sg": 1, "rounds": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--without-gensim", action="store_true", help="its one run is the slowest")
    options = parser.parse_args()
    header = ["Trainer", "Seconds", "Of which gensim's preparation", "Speed without it", "With it"]
    with tempfile.TemporaryDirectory() as folder, options.corpus.open("rb") as lines:
        path = Path(folder, "corpus.txt")
        path.write_bytes(b"".join(islice(lines, options.lines)))
        print_table([*header, "Analogies / WordSim / SimLex"], rows(path, options))


if __name__ == "__main__":
    main()
