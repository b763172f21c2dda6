"""The matrix that fills an embedding layer. `Vectors.embedding_matrix` documents it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fastw2v._util.limits import require_memory
from fastw2v._util.options import check_value, choice, is_whole


def embedding_matrix(
    vectors: np.ndarray,
    index: Mapping[Any, int],
    find: Callable[[Any], Any],
    unseen: Callable[[Iterable[str]], np.ndarray] | None,
    word_index: Mapping[Any, int] | Sequence[Any],
    unknown: str,
) -> np.ndarray:
    check_value("unknown", unknown, choice("zeros", "mean", "random"))
    pairs = _pairs(word_index)
    found: dict[int, Any] = {}
    others: dict[int, str] = {}
    for word, row in pairs:
        # Cleaned as text is, a marker such as "<unk>" or the padding would become a real word.
        is_marker = row == 0 or (isinstance(word, str) and not word[:1].isalnum())
        if (token := word if is_marker else find(word)) is None or token not in index:
            if not is_marker:
                others[row] = word
            continue
        if row == 0:
            raise ValueError(
                f"word_index gives {word!r} row 0, which is for padding. Number the words "
                "from 1, or put a padding token such as '<pad>' first."
            )
        if (other := found.setdefault(row, token)) != token:
            raise ValueError(f"word_index gives {other!r} and {word!r} one row. Give each its own.")
    rows = {row for _, row in pairs}
    shape = (max(rows, default=0) + 1, vectors.shape[1])
    require_memory(4 * shape[0] * shape[1], "The matrix", "Number the words without gaps.")
    matrix = np.zeros(shape, np.float32)
    if unseen is not None:
        matrix[list(others)] = unseen(others.values())
    matrix[list(found)] = known = vectors[[index[token] for token in found.values()]]
    if unknown != "zeros":
        missing = [row for row in sorted(rows - {0, *found}) if not matrix[row].any()]
        sample = known if len(known) > 1 else np.asarray(vectors)
        spread = sample.std(axis=0) if unknown == "random" else 0
        draws = np.random.default_rng(0).standard_normal((len(missing), shape[1]))
        matrix[missing] = sample.mean(axis=0) + spread * draws
    return matrix


def _pairs(word_index: Mapping[Any, int] | Sequence[Any]) -> list[tuple[Any, int]]:
    if isinstance(word_index, str):
        raise TypeError("word_index must be a dict of word: row, or a list of words.")
    if isinstance(word_index, Mapping):
        pairs = list(word_index.items())
    else:
        pairs = [(word, row) for row, word in enumerate(word_index)]
    for word, row in pairs:
        if not ((isinstance(word, str) or is_whole(word)) and is_whole(row) and row >= 0):
            raise ValueError(f"word_index must map words to rows, not {word!r} to {row!r}.")
    return pairs
