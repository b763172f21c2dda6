"""The forms that the positive and negative sides of a query may take."""

from collections.abc import Iterable
from typing import Any

import numpy as np

type Terms[Word] = Iterable[np.ndarray | Word | tuple[np.ndarray | Word, float]] | Word | None
"""A word, a vector, or a list of them, each with a weight or without."""
Integer = int | np.integer

_FRACTION = float | np.floating
_NUMBER = _FRACTION | Integer


def listed(words: Any) -> list[Any]:
    """One word or many, as plain Python values."""
    words = words.tolist() if hasattr(words, "tolist") else words
    is_one = isinstance(words, str | bytes) or not isinstance(words, Iterable)
    return [words] if is_one else list(words)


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
        is_two = isinstance(term, tuple | list) and len(term) == 2
        return is_two and not isinstance(term[0], coordinate)

    return [term if is_pair(term) else (term, sign) for term in as_list(terms, has_integers)]
