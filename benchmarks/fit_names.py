"""Fit the weights with which Chinese names are found, and print the module that holds them.

python -m benchmarks.fit_names NOVEL.txt... > weights.py

Beside each novel, NOVEL.cast is a names file of everyone who is mentioned 12 times or more. Strings
in NOVEL.unsure, such as a title that mostly means one person, count neither way.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.names import text_of
from fastw2v.text.finding.chinese import Candidates, chances_by, without_spaces
from fastw2v.text.finding.strings import Clues

LABELLED_FROM = 12
COST_OF_A_MISS = 2
HEAD = '"""Logistic weights of the clues to a Chinese name, written by benchmarks/fit_names.py."""'


def listed(strings: list[str], path: Path) -> np.ndarray:
    return np.isin(strings, path.read_text("utf-8").split() if path.exists() else [])


def fit(clues: list[Clues], is_name: np.ndarray, importance: np.ndarray) -> dict[str, float]:
    table = np.vstack([np.column_stack(list(novel.values())) for novel in clues])
    kept = importance > 0
    model = LogisticRegression(solver="newton-cholesky")
    model.fit(table[kept], is_name[kept], importance[kept])
    values = np.append(model.intercept_, model.coef_).round(2).tolist()
    return dict(zip(["bias", *clues[0]], values, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", nargs="+", type=Path, help="in simplified characters")
    paths = parser.parse_args().novels
    novels = [Candidates(without_spaces(text_of(path))) for path in paths]
    is_name, is_unsure = (
        np.concatenate(
            [listed(n.strings, p.with_suffix(suffix)) for n, p in zip(novels, paths, strict=True)]
        )
        for suffix in (".cast", ".unsure")
    )
    counts = np.concatenate([novel.counts for novel in novels])
    # A mistake costs more the nearer it stands to the top of the list.
    importance = np.sqrt(counts / 20 + 0.5) * np.where(is_name, COST_OF_A_MISS, 1)
    importance[is_unsure | (counts < LABELLED_FROM)] = 0
    clues = [novel.first_clues() for novel in novels]
    first = fit(clues, is_name, importance)
    clues = [n.second_clues(chances_by(first, c)) for n, c in zip(novels, clues, strict=True)]
    print(HEAD)
    for name, weights in {"FIRST": first, "SECOND": fit(clues, is_name, importance)}.items():
        print(f"\n{name}_LOOK = {{")
        print(*(f'    "{clue}": {weight},' for clue, weight in weights.items()), "}", sep="\n")


if __name__ == "__main__":
    main()
