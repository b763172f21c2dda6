"""The matrix that fills an embedding layer. `Vectors.embedding_matrix` documents it."""

from collections.abc import Mapping, Sequence

import numpy as np

from fastw2v._util.limits import require_memory
from fastw2v._util.options import check_value, choice, is_whole
from fastw2v.vectors.vectors import Vectors


def embedding_matrix(
    vectors: Vectors, word_index: Mapping[str, int] | Sequence[str], unknown: str
) -> np.ndarray:
    check_value("unknown", unknown, choice("zeros", "mean", "random"))
    words = _words_by_row(vectors, word_index)
    shape = (max(words, default=0) + 1, vectors.vector_size)
    require_memory(4 * shape[0] * shape[1], "The matrix", "Number the words without gaps.")
    matrix = np.zeros(shape, np.float32)
    found = {row: word for row, word in words.items() if word in vectors}
    matrix[list(found)] = known = vectors[found.values()]
    if unknown != "zeros":
        missing = sorted(words.keys() - {0, *found})
        sample = known if len(known) > 1 else vectors.vectors
        spread = sample.std(axis=0) if unknown == "random" else 0
        draws = np.random.default_rng(0).standard_normal((len(missing), shape[1]))
        matrix[missing] = sample.mean(axis=0) + spread * draws
    return matrix


def _words_by_row(
    vectors: Vectors, word_index: Mapping[str, int] | Sequence[str]
) -> dict[int, str]:
    if isinstance(word_index, str):
        raise TypeError("word_index must be a dict of word: row, or a list of words.")
    if isinstance(word_index, Mapping):
        pairs = list(word_index.items())
    else:
        pairs = [(word, row) for row, word in enumerate(word_index)]
    words: dict[int, str] = {}
    for word, row in pairs:
        if not (isinstance(word, str) and is_whole(row) and row >= 0):
            raise ValueError(f"word_index must map words to rows, not {word!r} to {row!r}.")
        if row == 0 and word in vectors:
            raise ValueError(
                f"word_index gives {word!r} row 0, which is for padding. Number the words "
                "from 1, or put a padding token such as '<pad>' first."
            )
        if (other := words.get(row)) in vectors and word in vectors:
            raise ValueError(f"word_index gives {other!r} and {word!r} one row. Give each its own.")
        if other not in vectors:
            words[int(row)] = word
    return words
