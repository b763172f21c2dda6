"""Word2vec against gensim, one factor at a time, on the start of a corpus."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from gensim.models import Word2Vec

import fastw2v
import fastw2v.gensim
from benchmarks.engine import SETTINGS, corpus_parser
from benchmarks.harness import interleave, print_table, scores, train_by_command

TREE = {"hs": 1, "negative": 0}
# Name, changed settings, shape of the text, and how we are called.
CASES: list[tuple[str, dict[str, Any], str, str]] = [
    ("base", {}, "lines", "file"),
    *((f"{size} dimensions", {"vector_size": size}, "lines", "file") for size in (4, 50, 128, 300)),
    *((f"window {window}", {"window": window}, "lines", "file") for window in (2, 15)),
    *((f"negative {count}", {"negative": count}, "lines", "file") for count in (1, 25)),
    ("tree", TREE, "lines", "file"),
    ("tree and negatives", {"hs": 1}, "lines", "file"),
    ("sample 0", {"sample": 0}, "lines", "file"),
    ("3-word lines", {}, "short", "file"),
    ("one line", {}, "endless", "file"),
    ("2 million more words", {"min_count": 1}, "rare", "file"),
    *((way, {}, "lines", way) for way in ("list", "generator", "command line", "gensim class")),
    ("one page", {"min_count": 1}, "page", "file"),
]


def shape_text(words: list[str], shape: str) -> list[list[str]]:
    if shape == "rare":
        words = words + [f"rare{number}" for number in range(2_000_000)]
    words = words[:400] if shape == "page" else words
    length = {"short": 3, "endless": len(words), "page": 20}.get(shape, 1000)
    return [words[start : start + length] for start in range(0, len(words), length)]


def our_job(way: str, path: Path, text: Any, threads: int, settings: Any) -> Callable[[], Any]:
    if way == "command line":
        return lambda: fastw2v.load(train_by_command(path, threads, settings))
    if way == "gensim class":
        return lambda: (
            fastw2v.gensim.Word2Vec(corpus_file=str(path), workers=threads, **settings).wv
        )
    source = {"file": lambda: path, "list": lambda: text, "generator": lambda: iter(text)}[way]
    return lambda: fastw2v.train(source(), threads=threads, progress=False, **settings)


def compare(words: list[str], folder: Path, arguments: Any, sg: int, case: Any) -> Iterator[str]:
    _, changes, shape, way = case
    text, path = shape_text(words, shape), folder / "text.txt"
    path.write_text("".join(" ".join(line) + "\n" for line in text), encoding="utf-8")
    settings = SETTINGS | {"epochs": arguments.epochs, "sg": sg} | changes
    # From a file, gensim would train only the first 10,000 words of an endless line.
    source = {"sentences": shape_text(words, "lines")} if shape == "endless" else {}
    source = source or {"corpus_file": str(path)}
    jobs = {
        "ours": our_job(way, path, text, arguments.threads, settings),
        "gensim": lambda: Word2Vec(**source, workers=arguments.threads, **settings).wv,
    }
    ours, theirs = interleave(jobs, 9 if shape == "page" else 1).values()
    yield f"{ours.seconds:.3g} / {theirs.seconds:.3g}"
    yield f"{theirs.seconds / ours.seconds:.1f}"
    if shape == "page":
        yield "too few words"
    else:
        yield " / ".join(f"{scores(run.result, arguments.eval)[1]:.2f}" for run in (ours, theirs))


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--tokens", type=int, default=1_000_000)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[case[0] for case in CASES])
    arguments = parser.parse_args()
    with open(arguments.corpus, encoding="utf-8") as file:
        words = list(islice((word for line in file for word in line.split()), arguments.tokens))
    fastw2v.train([words[:100]], progress=False)  # Imports are not part of a call.
    columns = ["seconds, ours / gensim", "times gensim", "WordSim, ours / gensim"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Case", *(f"{mode}: {name}" for mode in ("Skip-gram", "CBOW") for name in columns)],
            (
                [
                    case[0],
                    *(
                        c
                        for sg in (1, 0)
                        for c in compare(words, Path(folder), arguments, sg, case)
                    ),
                ]
                for case in CASES
                if case[0] in arguments.only
            ),
        )


if __name__ == "__main__":
    main()
