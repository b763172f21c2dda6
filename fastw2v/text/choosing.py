"""The default tokenizer: what a sample of the text shows it to be."""

import re
from collections import Counter
from collections.abc import Sequence

from fastw2v.text.characters import HAN, KANA, SOUTHEAST_ASIAN
from fastw2v.text.markup import strip_markup

_CJK = f"[{HAN}{KANA}]"
# Compiled on first use, which a text in ASCII never comes to.
_CLAUSE = (
    rf"{_CJK}{{4}}[，。！？；]|{_CJK}{{2}}[，。！？；：、,][“「]?{_CJK}|[{SOUTHEAST_ASIAN}]{{20}}"
)
_LONG_RUN = rf"{_CJK}{{7}}"

_OPENING, _CLOSING = "\"'“‘„«»([¿¡_*", "\"'”’“»«)]_*"
_STOPS = ".,;:!?…।॥،؛؟۔։።"
# Below this many different pieces, a word is not expected to occur both with and without a stop.
_FEW_PIECES = 300
# A novel has over 20%. Tokens have a few by chance, such as "no." beside "no".
_PROSE_SHARE = 0.04


def choose_tokenizer(sample: str, name: str) -> str:
    """The name "jieba" for raw Chinese, "words" for other prose, and "whitespace" for tokens."""
    is_wiki_extract = sample.startswith('<doc id="')
    sample = strip_markup(sample)
    pieces = sample.split()
    if not sample.isascii() and (clauses := unsegmented(pieces) or _unspaced_lines(sample)):
        if not _is_chinese(clauses):
            raise needs_segmenter(clauses, name)
        return "jieba"
    is_prose = is_wiki_extract or _is_prose(Counter(pieces), has_capitals=not sample.islower())
    return "words" if is_prose else "whitespace"


def _is_prose(counts: Counter[str], has_capitals: bool) -> bool:
    """Whether many entries are a word with sentence punctuation stuck to it."""
    is_short = has_capitals and len(counts) < _FEW_PIECES
    entries = tokens = 0
    for piece, count in counts.items():
        if piece.isalnum():
            continue
        stopped = piece.rstrip(_CLOSING)
        word = stopped.rstrip(_STOPS + _CLOSING).lstrip(_OPENING)
        if not word or stopped[-1] not in _STOPS:
            continue
        # A full stop may be part of a token, as in "inc."; a comma after a word hardly is.
        is_written = not word[-1].isdigit() and "_" not in word
        if word in counts or (is_written and (is_short or stopped[-1] not in ".!:")):
            entries, tokens = entries + 1, tokens + count
    # Whoever cut a text into tokens set its punctuation apart, or removed it.
    apart = sum(counts[stop] for stop in ".,。，")
    return entries > _PROSE_SHARE * len(counts) and tokens > apart


def unsegmented(pieces: Sequence[str]) -> list[str]:
    """The pieces that are whole clauses, if they make up much of the text."""
    candidates = [piece for piece in pieces if not piece.isascii()]
    clauses = [piece for piece in candidates if re.search(_CLAUSE, piece)]
    if 3 * _size(clauses) > _size(pieces):
        return clauses
    runs = [piece for piece in candidates if re.search(_LONG_RUN, piece)]
    return runs if 2 * len(runs) > len(pieces) else []


def _unspaced_lines(sample: str) -> list[str]:
    """Short texts such as reviews may lack punctuation, but tokens do not come one to a line."""
    lines = list(filter(None, map(str.strip, sample.split("\n"))))
    runs = [line for line in lines if re.fullmatch(rf"{_CJK}{{4}}\S*", line)]
    return runs if len(runs) > max(1, len(lines) / 2) else []


def _size(pieces: Sequence[str]) -> int:
    """In bytes, because a Chinese character says as much as several letters."""
    return len("".join(pieces).encode(errors="replace"))


def _is_chinese(clauses: Sequence[str]) -> bool:
    text = "".join(clauses)
    return 10 * len(re.findall(f"[{KANA}{SOUTHEAST_ASIAN}]", text)) < len(text)


def segmenter_advice(clauses: Sequence[str]) -> str:
    if _is_chinese(clauses):
        return "Pass tokenizer='jieba' (or the faster 'rjieba') to have Chinese cut into words."
    return (
        "Put spaces between its words first, or in Python pass a tokenizer function, such as one "
        "from fugashi for Japanese or from PyThaiNLP for Thai."
    )


def needs_segmenter(clauses: Sequence[str], name: str) -> ValueError:
    return ValueError(
        f"{name} looks unsegmented: split at spaces, it has words such as {clauses[0][:30]!r}. "
        f"{segmenter_advice(clauses)} If these are the words you want, pass token lists."
    )
