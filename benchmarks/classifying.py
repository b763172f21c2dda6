"""TF-IDF against averaged word vectors, as features for a classifier, by the number of labels.

python -m benchmarks.classifying REVIEWS.csv...

Each file has the columns review and label. Both kinds of features are learned from all the training
texts, labelled or not. A fifth of the texts are kept apart for the score.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fastw2v
from benchmarks.harness import print_table
from fastw2v.sklearn import Word2VecVectorizer

FEW_LABELS = (50, 200, 1_000)
DRAWS = 5
STRENGTHS = [0.01, 0.1, 1, 10, 100]


def accuracy(train, labels, test, answers, size: int) -> float:
    """The mean over several draws of `size` labelled texts."""
    everything, results = np.arange(len(labels)), []
    for seed in range(DRAWS if size < len(labels) else 1):
        rows = everything
        if size < len(labels):
            rows, _ = train_test_split(rows, train_size=size, stratify=labels, random_state=seed)
        model = LogisticRegressionCV(Cs=STRENGTHS, cv=3, scoring="accuracy", max_iter=300)
        results.append(model.fit(train[rows], labels[rows]).score(test, answers))
    return float(np.mean(results))


def rows(path: Path) -> Iterator[list[object]]:
    table = pd.read_csv(path).dropna().drop_duplicates("review")
    pipeline = fastw2v.Pipeline.from_options(tokenizer="rjieba")
    texts = [pipeline.tokenize(text) for text in table["review"]]
    train, test, labels, answers = train_test_split(
        texts, table["label"].to_numpy(), test_size=0.2, stratify=table["label"], random_state=0
    )
    averaging = make_pipeline(Word2VecVectorizer(), StandardScaler())
    makers = TfidfVectorizer(analyzer=list, sublinear_tf=True), averaging
    features = [(maker.fit_transform(train), maker.transform(test)) for maker in makers]
    for size in (*FEW_LABELS, len(labels)):
        results = (accuracy(seen, labels, unseen, answers, size) for seen, unseen in features)
        yield [path.stem, f"{size:,}", *(f"{result:.3f}" for result in results)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    header = ["Reviews", "Labels", "TF-IDF", "Averaged vectors"]
    print_table(header, (row for path in parser.parse_args().files for row in rows(path)))


if __name__ == "__main__":
    main()
