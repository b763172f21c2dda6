"""The table of built-in tokenizers."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from fastw2v.text import characters, chinese, english, words


class Tokenizer(NamedTuple):
    """Text is segmented, then split at spaces, and then each distinct piece is cleaned."""

    fold: Callable[[str], str] = str
    """Spells a name or a stop word as this tokenizer spells words."""
    cleaner: Callable[[Iterable[str], Collection[str]], words.Clean] | None = None
    """Given the names and stop words, what turns a piece into words. With one, the text is taken
    for prose: its markup is removed, and a file's wrapped lines are joined."""
    segmenter: Callable[[chinese.UserWords], chinese.Cut] | None = None
    """Loads what cuts text that has no spaces."""
    holds_gil: bool = False
    """The segmenter needs processes to use several cores."""


TOKENIZERS = {
    "whitespace": Tokenizer(),
    "words": Tokenizer(words.fold, words.cleaner),
    "english": Tokenizer(words.fold, english.cleaner),
    "jieba": Tokenizer(characters.plain, chinese.cleaner, chinese.load_jieba, holds_gil=True),
    "rjieba": Tokenizer(characters.plain, chinese.cleaner, chinese.load_rjieba),
}
