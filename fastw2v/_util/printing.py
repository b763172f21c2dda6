"""Showing users' words safely."""

from collections.abc import Iterable


def printable(word: str | int) -> str:
    """`word` with its control characters and odd spaces spelt out, as in ``\\t``."""
    word = str(word)
    if not word.strip():
        return repr(word)
    return word if word.isprintable() else repr(word)[1:-1]


def listed(words: Iterable[str], most: int) -> str:
    """The first few words, and how many more there are."""
    words = list(words)
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest
