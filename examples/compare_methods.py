"""Compare four ways to make word vectors on one text, in a table of time and scores.

python examples/compare_methods.py corpus.txt questions-words.txt wordsim353.tsv

The files after the text are analogy or similarity sets, as `fastw2v.evaluate` reads them.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import fastw2v


def score(vectors: fastw2v.Vectors, path: Path) -> str:
    result = fastw2v.evaluate(vectors, path)
    return f"{result.score:.3f} (covers {result.coverage:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--tokenizer", default="whitespace")
    parser.add_argument(
        "--words", type=int, default=1_000, help="vocabulary size; softmax's time grows with it"
    )
    parser.add_argument("--epochs", type=int, default=10, help="of the two word2vec methods")
    options = parser.parse_args()

    corpus = fastw2v.Corpus(options.corpus, tokenizer=options.tokenizer)  # Read once for all four.
    # CBOW, because skip-gram would score the whole vocabulary once for each word of a window.
    word2vec = partial(fastw2v.train, sg=False, epochs=options.epochs)
    methods = {
        "CBOW, negative sampling": word2vec,
        "CBOW, exact softmax": partial(word2vec, softmax=True),
        "GloVe": fastw2v.train_glove,
        "LSA": fastw2v.train_lsa,
    }
    header = ["Method", "Seconds", *(path.stem for path in options.sets)]
    print("| " + " | ".join(header) + " |\n" + "| --- " * len(header) + "|")
    for name, train in methods.items():
        began = time.perf_counter()
        vectors = train(corpus, window=5, max_final_vocab=options.words)
        seconds = f"{time.perf_counter() - began:.1f}"
        row = [name, seconds, *(score(vectors, path) for path in options.sets)]
        print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    main()
