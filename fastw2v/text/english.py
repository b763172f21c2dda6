"""English: lower case, contractions expanded, punctuation dropped, and lemmas."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence

_LETTERS = r"[^\W_]++(?:[\u0300-\u036f]++[^\W_]*+)*+"
_WORD = (
    r"(?:[^\W\d_]\.){2,12}(?!\w)"  # u.s.
    rf"|{_LETTERS}(?:(?:[-'_]|(?<=\d)[.,:](?=\d)){_LETTERS})*"  # cat-like, o'clock, 3.14
)
_PLAIN = {
    **str.maketrans("’‘ʼ´\u2010\u2011", "''''--", "\xad\u200c\u200d\u2060"),
    **{ord(ligature): unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"},
}
_COMMON_PUNCTUATION = ".,;:!?()'\"“”"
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


def normalize(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.translate(_PLAIN).lower())


class Cleaner:
    """Turns one piece of text between spaces into its words."""

    def __init__(self, names: Iterable[str] = (), stopwords: Container[str] = ()) -> None:
        # Without its symbols, the name C++ would claim every "c".
        pieces = {piece for name in names for piece in normalize(name).split()}
        symbolic = [piece for piece in pieces if re.search(r"^\.|[+#&@$*/]", piece)]
        kept = [rf"(?<!\w){re.escape(p)}(?!\w)" for p in sorted(symbolic, key=len, reverse=True)]
        self._find_words = re.compile("|".join([*kept, _WORD])).findall
        self._stopwords = stopwords
        self._edges = "" if kept else _COMMON_PUNCTUATION

    def __call__(self, piece: str) -> Sequence[str]:
        piece = normalize(piece)
        if (word := piece.strip(self._edges)).isalnum() and word != "cannot":
            return (word,)
        words = self._find_words(piece)
        if "'" not in piece and "cannot" not in piece:
            return tuple(words)
        expanded: list[str] = []
        for word in words:
            parts = _expand(word)
            if len(parts) == 1 or word not in self._stopwords:
                expanded += parts
        return expanded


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


def lemma(word: str) -> str:
    """The dictionary form of `word`, whatever its context."""
    from simplemma import lemmatize

    return lemmatize(word, lang="en").lower() if any(map(str.isalpha, word)) else word
