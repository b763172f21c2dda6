"""Explaining an unknown word, in a time that does not grow with the vocabulary."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

_SUGGESTIONS = 3
_COMMON_WORDS = 30_000
_ALPHABET_WORDS = 2_000
_LONGEST_EDITED = 40


class WordKeyError(KeyError):
    """A KeyError that looks for near spellings only when shown, so catching it stays cheap."""

    def __init__(self, word: str, explain: Callable[[str], str]) -> None:
        super().__init__(word)
        self.word, self._explain = word, explain

    @property
    def args(self) -> tuple[str]:  # type: ignore[override]
        return (str(self),)

    def __str__(self) -> str:
        return self._explain(self.word)

    def __repr__(self) -> str:
        return f"KeyError({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyError, self.args


def near_spellings(word: str, index: Mapping[str, int]) -> list[str]:
    """Known words that `word` may stand for. `index` has the commonest words first."""
    from difflib import get_close_matches

    plain = "_".join(word.split())
    forms = [plain, plain.lower(), plain.title(), plain.upper()]
    if near := [form for form in dict.fromkeys(forms) if form in index]:
        return near[:_SUGGESTIONS]
    if not 1 < len(word) <= _LONGEST_EDITED:
        return []
    alphabet = {letter for known in islice(index, _ALPHABET_WORDS) for letter in known[:20]}
    edits = {edit for form in set(forms[:2]) for edit in _edits(form, alphabet) if edit in index}
    if edits:
        return sorted(edits, key=index.__getitem__)[:_SUGGESTIONS]
    initial = word[0].lower()
    alike = [known for known in islice(index, _COMMON_WORDS) if known[:1].lower() == initial]
    return get_close_matches(word, alike, _SUGGESTIONS, cutoff=0.7)


def _edits(word: str, alphabet: set[str]) -> Iterator[str]:
    """Everything one deletion, swap, insertion or replacement away."""
    for cut in range(len(word) + 1):
        left, right = word[:cut], word[cut:]
        yield left + right[1:]
        yield left + right[1:2] + right[:1] + right[2:]
        for letter in alphabet:
            yield left + letter + right
            yield left + letter + right[1:]
