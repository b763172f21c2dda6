"""The forms that the positive and negative sides of a query may take."""

from collections.abc import Iterable
from typing import Any

import numpy as np

type Terms[Word] = Iterable[np.ndarray | Word | tuple[np.ndarray | Word, float]] | Word | None
"""A word, a vector, or a list of them, each with a weight or without."""
Integer = int | np.integer

_FRACTION = float | np.floating
_NUMBER = _FRACTION | Integer


def plain(values: Any) -> Any:
    """Python's own values for those of NumPy, pandas, polars or pyarrow. A table gives its rows."""
    if hasattr(values, "columns"):
        values = np.asarray(values)
    for method in ("tolist", "to_pylist", "as_py"):
        if hasattr(values, method):
            return getattr(values, method)()
    return values


def is_one(words: Any) -> bool:
    return isinstance(words, str | bytes) or not isinstance(words, Iterable)


def listed(words: Any) -> list[Any]:
    """One word or many, as plain Python values."""
    words = plain(words)
    words = [words] if is_one(words) else list(words)
    if words and isinstance(words[0], bool | np.bool_):  # They would pass for the items 0 and 1.
        raise TypeError("True and False are no words. For a mask, pass np.array(v.words)[mask].")
    return words


def as_list(terms: Any, has_integers: bool) -> Any:
    """`terms`, in a list of its own if it is one word or one vector."""
    if isinstance(terms, str | Integer):
        return [terms]
    if not isinstance(terms, np.ndarray) or not terms.ndim:
        terms = listed(terms)
    is_vector = len(terms) and isinstance(terms[0], _NUMBER)
    if is_vector and has_integers:  # Whole numbers are then words.
        is_vector = any(isinstance(term, _FRACTION) for term in terms)
    return [terms] if is_vector else terms


def weighted(terms: Any, sign: float, has_integers: bool) -> list[tuple[Any, float]]:
    """One side of a query, as (word or vector, weight) pairs."""
    if terms is None:
        return []
    coordinate = _FRACTION if has_integers else _NUMBER

    def is_pair(term: Any) -> bool:
        if not isinstance(term, tuple | list) or len(term) != 2:
            return False
        is_basket = isinstance(term, list) and all(isinstance(part, Integer) for part in term)
        return not (is_basket or isinstance(term[0], coordinate) or isinstance(term[1], str))

    return [term if is_pair(term) else (term, sign) for term in as_list(terms, has_integers)]
