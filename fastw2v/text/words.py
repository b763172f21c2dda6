"""Words of any language that writes spaces: lower case, without punctuation."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache

from fastw2v.text.characters import plain, word_pattern
from fastw2v.text.matching import any_of

# Turns one piece of text between spaces into its words.
Clean = Callable[[str], list[str]]

# Armenian writes its question and exclamation marks inside the word.
_RESPELT = str.maketrans("’‘ʼ´\u2010\u2011İ", "''''--i", "՛՜՞")
_NEEDS_RESPELLING = re.compile(f"[{''.join(map(chr, _RESPELT))}]").search
# Without any of these, Latin, Greek and Cyrillic text needs only lower case.
_UNUSUAL = re.compile("[^\0-¬µ-įı-ɏΌ-ώЀ-ҁ»–—“”„…]").search
_COMMON_PUNCTUATION = ".,;:!?()[]'\"“”‘’«»—…-_"
_HAS_SYMBOL = re.compile(r"^\.|[+#&@$*/]").search


def fold(text: str) -> str:
    """`text` in lower case, with plain characters, apostrophes and hyphens."""
    if text.isascii() or not _UNUSUAL(text):
        return text.lower()
    text = plain(text)
    return (text.translate(_RESPELT) if _NEEDS_RESPELLING(text) else text).lower()


@cache
def _word() -> str:
    word = word_pattern(r"[^\W_]")
    initials = r"(?:[^\W\d_]\.){2,12}(?!\w)"  # u.s.
    return rf"{initials}|{word}(?:(?:[-_]|(?<=\d)[.,:](?=\d)){word})*"  # cat-like, 3.14


def cleaner(names: Iterable[str] = (), _stopwords: Collection[str] = ()) -> Clean:
    """`names` keep their symbols: without them, C++ would claim every "c"."""
    symbolic = [piece for name in names for piece in name.split() if _HAS_SYMBOL(piece)]
    kept = rf"(?<!\w)(?:{any_of(symbolic, '[a-z0-9]')})(?!\w)|" if symbolic else ""
    find_words = re.compile(kept + _word()).findall
    edges = "" if symbolic else _COMMON_PUNCTUATION

    def clean(piece: str) -> list[str]:
        word = piece.strip(edges)
        word = word.lower() if word.isascii() else fold(word)
        return [word] if word.isalnum() else find_words(fold(piece))

    return clean


def lemma(word: str, language: str) -> str:
    """The dictionary form of `word`, whatever its context."""
    from simplemma import lemmatize

    return lemmatize(word, lang=language).lower() if any(map(str.isalpha, word)) else word


def has_lemmas(language: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return language in SUPPORTED_LANGUAGES
