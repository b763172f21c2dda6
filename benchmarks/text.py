"""From raw text to tokens and vectors, against the usual scripts.

python -m benchmarks.text --novels a.txt b.txt --english prose.txt --corpus wiki.txt
"""

import argparse
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from gensim.models import Word2Vec
from gensim.models.phrases import Phrases
from gensim.utils import simple_preprocess

import fastw2v
from benchmarks.engine import MODES
from benchmarks.harness import interleave, print_table
from fastw2v.text import chinese

SETTINGS = MODES["skip-gram"]
Row = list[str]


def row(job: str, peer: str, size: int, ours: float, theirs: float, agreement: str) -> Row:
    speeds = [f"{ours:.2f}", f"{size / 1e6 / ours:.1f}", peer, f"{theirs:.2f}"]
    return [job, *speeds, f"{theirs / ours:.1f}", agreement]


def lines(path: Path) -> Iterator[str]:
    with open(path, encoding="utf-8") as file:
        yield from file


def shared_tokens(corpus: Any, counts: Counter[str]) -> str:
    ours = Counter(dict(zip(corpus.words, corpus.counts.tolist(), strict=True)))
    return f"{(ours & counts).total() / max(ours.total(), counts.total()):.1%} of tokens the same"


def novels(paths: list[Path], threads: int, rounds: int) -> Iterator[Row]:
    def usual() -> Any:
        jieba = chinese.import_jieba()
        jieba.setLogLevel("ERROR")
        cutter = jieba.Tokenizer()
        cutter.tmp_dir = str(paths[0].parent)
        sentences = [
            [word for word in cutter.cut(line) if re.search(r"\w", word)]
            for path in paths
            for line in lines(path)
        ]
        return Word2Vec(sentences, workers=threads, **SETTINGS).wv

    def ours(tokenizer: str) -> Any:
        for cached in (chinese.load_jieba, chinese.load_rjieba, chinese.segmenter):
            cached.cache_clear()  # Both sides pay for loading the dictionary.
        return fastw2v.train(
            paths, tokenizer=tokenizer, threads=threads, progress=False, **SETTINGS
        )

    jobs: dict[str, Callable[[], Any]] = {name: partial(ours, name) for name in ("jieba", "rjieba")}
    times = interleave(jobs | {"usual": usual}, rounds)
    theirs = times["usual"]
    counts = Counter({w: theirs.result.get_vecattr(w, "count") for w in theirs.result.index_to_key})
    size = sum(path.stat().st_size for path in paths)
    for name in jobs:
        seconds, model = times[name]
        job, agreement = f"Novels to vectors, {name}", shared_tokens(model, counts)
        yield row(job, "jieba loop, gensim", size, seconds, theirs.seconds, agreement)


def prose(path: Path, threads: int, rounds: int) -> Row:
    jobs = {
        "ours": lambda: fastw2v.Corpus(path, threads=threads),
        "theirs": lambda: Counter(
            w for line in lines(path) for w in simple_preprocess(line, min_len=1)
        ),
    }
    ours, theirs = interleave(jobs, rounds).values()
    seconds = path.stat().st_size, ours.seconds, theirs.seconds
    agreement = shared_tokens(ours.result, theirs.result)
    return row("Raw prose to words", "simple_preprocess", *seconds, agreement)


def counting(path: Path, threads: int, rounds: int) -> Row:
    def scan() -> Counter[str]:
        model = Word2Vec()
        model.scan_vocab(corpus_file=str(path))
        return Counter(model.raw_vocab)

    jobs = {"ours": lambda: fastw2v.Corpus(path, threads=threads), "theirs": scan}
    ours, theirs = interleave(jobs, rounds).values()
    seconds = path.stat().st_size, ours.seconds, theirs.seconds
    return row("Counting words", "scan_vocab", *seconds, shared_tokens(ours.result, theirs.result))


def phrases(path: Path, threads: int, rounds: int) -> Row:
    def usual() -> Counter[str]:
        found = Phrases(map(str.split, lines(path)), scoring="npmi", threshold=0.5).freeze()
        return Counter(word for line in lines(path) for word in found[line.split()])

    jobs = {"ours": lambda: fastw2v.Corpus(path, phrases=True, threads=threads), "theirs": usual}
    ours, theirs = interleave(jobs, rounds).values()
    seconds = path.stat().st_size, ours.seconds, theirs.seconds
    agreement = shared_tokens(ours.result, theirs.result)
    return row("Finding and joining phrases", "Phrases, NPMI 0.5", *seconds, agreement)


def rows(arguments: argparse.Namespace, folder: Path) -> Iterator[Row]:
    def start_of(path: Path) -> Path:
        copy = folder / f"{len(list(folder.iterdir()))}.txt"
        with open(path, "rb") as file:
            text = file.read(int(arguments.megabytes * 1e6))
        copy.write_bytes(text.decode(errors="ignore").encode())
        return copy

    threads, rounds = arguments.threads, arguments.rounds
    if arguments.novels:
        yield from novels([start_of(path) for path in arguments.novels], threads, rounds)
    if arguments.english:
        yield prose(start_of(arguments.english), threads, rounds)
    if arguments.corpus:
        corpus = start_of(arguments.corpus)
        yield counting(corpus, threads, rounds)
        yield phrases(corpus, threads, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--novels", type=Path, nargs="+", help="Chinese text files in UTF-8")
    parser.add_argument("--english", type=Path, help="raw English prose in UTF-8")
    parser.add_argument("--corpus", type=Path, help="tokens between spaces, for counts and phrases")
    parser.add_argument("--megabytes", type=float, default=100, help="read this much of each file")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=2)
    header = ["Job", "Seconds", "MB/s", "Peer", "Peer's seconds", "Times as fast", "Agreement"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
