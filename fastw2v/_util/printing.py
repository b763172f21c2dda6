"""Showing users' words safely."""


def printable(word: str | int) -> str:
    """`word` with its control characters and odd spaces spelt out, as in ``\\t``."""
    word = str(word)
    if not word.strip():
        return repr(word)
    return word if word.isprintable() else repr(word)[1:-1]
