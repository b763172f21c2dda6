"""English: words, with contractions expanded."""

from collections.abc import Collection, Iterable

from fastw2v.text import words

_ENDINGS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'m": "am"}
_IRREGULAR = {
    "ain't": ("is", "not"),
    "can't": ("can", "not"),
    "cannot": ("can", "not"),
    "let's": ("let", "us"),
    "shan't": ("shall", "not"),
    "won't": ("will", "not"),
    "y'all": ("you", "all"),
}
# After any other word, 's may be a possessive.
_BEFORE_IS = "he she it that there here what who where when why how".split()  # noqa: SIM905
_IRREGULAR |= {f"{word}'s": (word, "is") for word in _BEFORE_IS}
# Elsewhere 'd is the past tense of verse, as in "lov'd".
_BEFORE_WOULD = {"i", "you", "we", "they", *_BEFORE_IS}


def cleaner(names: Iterable[str], stopwords: Collection[str]) -> words.Clean:
    """A contraction that is itself a stop word is dropped whole."""
    find_words = words.cleaner(names)

    def clean(piece: str) -> list[str]:
        found = find_words(piece)
        if "'" not in "".join(found) and "cannot" not in found:
            return found
        expanded: list[str] = []
        for word in found:
            parts = _expand(word)
            if len(parts) == 1 or word not in stopwords:
                expanded += parts
        return expanded

    return clean


def _expand(word: str) -> tuple[str, ...]:
    tail: list[str] = []
    while word not in _IRREGULAR:
        ending = word[-2:] if word[-2:] in _ENDINGS else word[-3:]
        stem = word[: -len(ending)]
        if ending not in _ENDINGS or not stem or (ending == "'d" and stem not in _BEFORE_WOULD):
            break
        word = stem
        tail.append(_ENDINGS[ending])
    return *_IRREGULAR.get(word, (word,)), *reversed(tail)
