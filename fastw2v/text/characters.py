"""Classes of characters, and one spelling for characters that Unicode has twice."""

import re
import unicodedata
from functools import cache
from itertools import chain

# These go between the brackets of a regular expression.
HAN = "\u2e80-\u2fdf々〇\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KANA = "\u3041-\u30fa\u30fc-\u30ff"
# Thai, Lao, Burmese and Khmer, which like Chinese and Japanese put no spaces between words.
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"

# Soft hyphens, radicals, ligatures, Arabic's joined shapes, full and half widths, and bold or
# italic letters. NFKC as a whole would also glue "TM" to a brand and turn x² into x2.
_VARIANT = re.compile(
    "[\xad\u2060\u2e80-\u2fdf\ufb00-\ufdef\ufe70-\ufefc＃％＆＋．０-９＠-Ｚａ-ｚ\uff66-\uffdc"
    "\U0001d400-\U0001d7ff]"
)
# PDFs hold these radicals for the characters that look the same, and NFKC does not know them.
_BEYOND_NFKC = str.maketrans(
    "⺠⻁⻄⻅⻆⻉⻋⻓⻔⻗⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰",
    "民虎西见角贝车长门雨青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙",
    "\xad\u2060",
)


def plain(text: str) -> str:
    """`text` with each character in its usual form. Letter case stays."""
    return text if text.isascii() else unicodedata.normalize("NFC", _VARIANT.sub(_usual, text))


def _usual(variant: re.Match[str]) -> str:
    if variant[0] == "．":  # A decimal point, or else a full stop that must stay apart from words.
        return "." if variant.string[variant.end() : variant.end() + 1].isdigit() else "．"
    return unicodedata.normalize("NFKC", variant[0].translate(_BEYOND_NFKC))


@cache
def marks() -> str:
    """Accents and vowel signs, which belong to the letter before them but which `\\w` omits."""
    codes = chain(range(0x300, 0x3100), range(0xA600, 0xAC00), range(0xFB00, 0xFE30))
    found = "".join(c for c in map(chr, codes) if unicodedata.category(c)[0] == "M")
    # Whole blocks for the rarer scripts, such as Chakma and Adlam: `re` is slow with long lists.
    return found + "\U00010a00-\U00010a3f\U00011000-\U00011fff\U0001e900-\U0001e94b"


def word_pattern(letter: str) -> str:
    """A regular expression for a run of `letter`s with their marks, such as o'clock or हिन्दी."""
    run = rf"{letter}++(?:[{marks()}]++{letter}*+)*+"
    # Joiners in Persian and Indian scripts, Hebrew's abbreviation marks, Catalan's l·l.
    inside = "['’\u200c\u200d׳״]|(?<=[א-ת])\"|(?<=l)·(?=l)"
    return rf"{run}(?:(?:{inside}){run})*+"
