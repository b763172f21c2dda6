"""Document vectors and clusters against the usual recipes.

python -m benchmarks.analysis --corpus wiki.txt
python -m benchmarks.analysis --novel sanguo.txt --names names.txt --factions characters.tsv
"""

import argparse
import json
import statistics
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import fastw2v
from benchmarks.harness import Timing, interleave, print_table
from fastw2v.analysis.kmeans import centres_of
from fastw2v.sklearn import Word2VecVectorizer
from fastw2v.vectors.search import unit_rows

WORDS_A_TEXT = 30
WORDS_A_CLUSTER = 200

# Whole programs, so that imports and start-up count. Arguments: novel, names, k, seed.
OUR_NOVEL = """
import json, sys, fastw2v
novel, names, k, seed = *sys.argv[1:3], *map(int, sys.argv[3:])
model = fastw2v.train(novel, tokenizer="jieba", names=names, seed=seed)
print(json.dumps(fastw2v.cluster(model, names, k=k, seed=seed).labels))
"""
USUAL_NOVEL = """
import json, sys, jieba
from gensim.models import Word2Vec
from sklearn.cluster import KMeans
novel, names, k, seed = *sys.argv[1:3], *map(int, sys.argv[3:])
names = [line.split()[0] for line in open(names, encoding="utf-8") if line.strip()]
lines = [jieba.lcut(line.strip()) for line in open(novel, encoding="utf-8")]
model = Word2Vec(lines, sg=1, vector_size=300, window=10, min_count=10, seed=seed)
found = [name for name in names if name in model.wv]
labels = KMeans(k, random_state=seed).fit_predict(model.wv[found])
print(json.dumps(dict(zip(found, labels.tolist()))))
"""


def row(job: str, timings: dict[str, Timing], quality: str) -> list[str]:
    ours, usual = timings["ours"].seconds, timings["usual"].seconds
    return [job, f"{ours:.2f}", f"{usual:.2f}", f"{usual / ours:.1f}", quality]


def transform(corpus: fastw2v.Corpus, vectors: fastw2v.Vectors, count: int) -> list[str]:
    tokens = (token for sentence in corpus for token in sentence)
    texts = [" ".join(islice(tokens, WORDS_A_TEXT)) for _ in range(count)]
    keyed = vectors.to_gensim()
    vectorizer = Word2VecVectorizer(vectors).fit(texts[:10])

    def mean_of(text: str) -> np.ndarray:
        found = [keyed[word] for word in text.split() if word in keyed]
        return np.mean(found, axis=0) if found else np.zeros(keyed.vector_size, np.float32)

    timings = interleave(
        {
            "ours": lambda: vectorizer.transform(texts),
            "usual": lambda: np.array([mean_of(text) for text in texts]),
        }
    )
    difference = np.abs(timings["ours"].result - timings["usual"].result).max()
    job = f"{count:,} texts to vectors; usual: `np.mean` over gensim look-ups"
    return row(job, timings, f"largest difference {difference:.0e}")


def vocabulary(vectors: fastw2v.Vectors) -> list[str]:
    k = max(2, len(vectors) // WORDS_A_CLUSTER)
    timings = interleave(
        {
            "ours": lambda: np.array(list(fastw2v.cluster(vectors, k=k).labels.values())),
            "usual": lambda: KMeans(k, random_state=1).fit_predict(vectors.vectors),
        },
        rounds=2,
    )
    units = unit_rows(vectors.vectors)
    fits = [
        np.einsum("ij,ij->i", units, centres_of(units, labels, k)[labels]).mean()
        for _, labels in timings.values()
    ]
    job = f"{len(vectors):,} words into {k} clusters; usual: plain `KMeans`"
    return row(job, timings, "mean cosine to the centre {:.3f} / {:.3f}".format(*fits))


def novel(path: Path, names: Path, factions: Path, seeds: int) -> list[str]:
    truth = dict(line.split("\t")[:2] for line in factions.read_text("utf-8").splitlines()[1:])
    k = len(set(truth.values()))
    runs: dict[str, list[dict[str, int]]] = {"ours": [], "usual": []}

    def run(side: str, program: str) -> None:
        command = [sys.executable, "-c", program, path, names, str(k), str(len(runs[side]) + 1)]
        runs[side].append(
            json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        )

    def agreement(labels: dict[str, int]) -> float:
        return float(adjusted_rand_score([truth[name] for name in labels], list(labels.values())))

    jobs = {"ours": lambda: run("ours", OUR_NOVEL), "usual": lambda: run("usual", USUAL_NOVEL)}
    timings = interleave(jobs, rounds=seeds)
    medians = " / ".join(f"{statistics.median(map(agreement, side)):.2f}" for side in runs.values())
    lost = " / ".join(str(len(truth) - len(side[0])) for side in runs.values())
    job = "A novel to its factions; usual: jieba, gensim, `KMeans`"
    return row(job, timings, f"median ARI {medians}; names lost {lost}")


def rows(args: argparse.Namespace) -> Iterator[list[str]]:
    if args.corpus:
        corpus = fastw2v.Corpus(args.corpus)
        model = fastw2v.train(corpus, min_count=1, epochs=args.epochs)
        vectors = fastw2v.Vectors(model.words[: args.size], model.vectors[: args.size])
        yield transform(corpus, vectors, args.size)
        yield vocabulary(vectors)
    if args.novel:
        yield novel(args.novel, args.names, args.factions, args.seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="English text, split at spaces")
    parser.add_argument("--size", type=int, default=100_000, help="texts, and words to cluster")
    parser.add_argument("--epochs", type=int, default=3, help="for the vectors that are used")
    parser.add_argument("--novel", type=Path, help="Chinese text in UTF-8")
    parser.add_argument("--names", type=Path, help="the novel's names file")
    parser.add_argument("--factions", type=Path, help="TSV with a header: name, then faction")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    if not (args.corpus or args.novel) or (args.novel and not (args.names and args.factions)):
        parser.error("give --corpus, or --novel with --names and --factions, or both")
    header = ["Job", "fastw2v (s)", "Usual (s)", "Times as fast", "Quality (fastw2v / usual)"]
    print_table(header, rows(args))


if __name__ == "__main__":
    main()
