"""The forms that the positive and negative sides of a query may take."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

Term = str | np.ndarray | Sequence[float]
Terms = str | np.ndarray | Iterable[Term | tuple[Term, float] | float] | None

_NUMBER = int | float | np.number


def weighted(terms: Any, sign: float) -> list[tuple[Any, float]]:
    """One side of a query, as (word or vector, weight) pairs."""
    if terms is None:
        return []
    if isinstance(terms, str | bytes) or not isinstance(terms, Iterable):
        return [(terms, sign)]
    terms = terms if isinstance(terms, np.ndarray) else list(terms)
    if len(terms) and isinstance(terms[0], _NUMBER):
        return [(terms, sign)]
    return [term if _is_pair(term) else (term, sign) for term in terms]


def _is_pair(term: Any) -> bool:
    return isinstance(term, tuple | list) and len(term) == 2 and not isinstance(term[0], _NUMBER)
