"""Time per token and memory, on a corpus and on one several times as large (Linux only).

The large one repeats the text. Each repeat renames a quarter of the words outside the commonest
5,000, so that the vocabulary grows about as the square root of the length, as real text's does.
"""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import fastw2v
from benchmarks.engine import MODES, corpus_parser
from benchmarks.harness import format_scores, print_table, scores
from benchmarks.memory import anonymous_sizes
from fastw2v.training.weights import padded_width


def write_grown(source: str, path: Path, times: int) -> None:
    corpus, random = fastw2v.Corpus(source), np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        for repeat in range(times):
            words = np.array(corpus.words, object)
            renamed = (random.random(len(words)) < 0.25) & (np.arange(len(words)) >= 5_000)
            words[renamed] += str(repeat or "")
            for sentence in np.split(corpus.ids, corpus.offsets[1:-1]):
                file.write(" ".join(words[sentence].tolist()) + "\n")


def measure(path: Any, arguments: Any) -> list[str]:
    start = time.perf_counter()
    with anonymous_sizes() as sizes:
        settings = MODES[arguments.mode]
        model = fastw2v.train(path, threads=arguments.threads, progress=False, **settings)
    seconds = time.perf_counter() - start
    tokens = model.history[0].tokens
    matrices = 4 * len(model) * (2 * padded_width(model.vector_size) + model.vector_size)
    return [
        f"{tokens:,}",
        f"{len(model):,}",
        f"{seconds:.1f}",
        f"{seconds / tokens * 1e9:.0f}",
        f"{max(sizes) / 1e6:.0f}",
        f"{matrices / 1e6:.0f}",
        format_scores(scores(model, arguments.eval)),
    ]


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--mode", choices=list(MODES), default="skip-gram")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        grown = Path(folder, "grown.txt")
        write_grown(arguments.corpus, grown, arguments.times)
        print_table(
            ["Tokens", "Words", "Seconds", "ns a token", "Anonymous MB", "Matrices MB", "Scores"],
            (measure(path, arguments) for path in (arguments.corpus, grown, arguments.corpus)),
        )


if __name__ == "__main__":
    main()
