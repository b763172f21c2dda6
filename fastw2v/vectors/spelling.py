"""Explaining an unknown word, in a time that does not grow with the vocabulary."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

from fastw2v._util.options import is_whole
from fastw2v._util.words import from_digits

_SUGGESTIONS = 3
_COMMON_WORDS = 50_000


class WordKeyError(KeyError):
    """A KeyError that looks for near spellings only when shown, so catching it stays cheap."""

    def __init__(self, word: Any, explain: Callable[[Any], str]) -> None:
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


def explain_kind(word: Any, index: Mapping[Any, int], has_integers: bool) -> str:
    """For a word that is not of the vocabulary's type."""
    if has_integers:
        is_known = isinstance(word, str) and from_digits(word) in index
        remedy = f" Ask for {word}, without quotes." if is_known else ""
        return f"{word!r:.80} is not in the vocabulary, whose words are integers.{remedy}"
    remedy = "For a row, use .vectors[row]."
    if is_whole(word) and str(word) in index:
        remedy += f" For the word, ask for '{word}', or convert all: v.words = map(int, v.words)."
    return f"A word of these vectors is a str, not {word!r:.80}. {remedy}"


def near_spellings(word: str, index: Mapping[str, int]) -> list[str]:
    """Known words that `word` may stand for. `index` has the commonest words first."""
    from difflib import get_close_matches

    plain = "_".join(word.split())
    forms = [plain, plain.lower(), plain.title(), plain.upper()]
    if near := [form for form in dict.fromkeys(forms) if form in index]:
        return near[:_SUGGESTIONS]
    # difflib takes microseconds a word, so it gets only those of like length that share an end.
    typed = plain.lower()
    alike = [
        known
        for known in islice(index, _COMMON_WORDS)
        if (known[:1].lower() == typed[:1] or known[-2:] == typed[-2:])
        and abs(len(known) - len(typed)) <= 2
    ]
    return get_close_matches(typed, alike, _SUGGESTIONS, cutoff=0.65)
