"""What a word is: a string, or an integer such as an item's id. No vocabulary has both."""

import re
import zlib
from collections.abc import Sequence

Token = str | int

INT64 = range(-(2**63), 2**63)
_DIGITS = re.compile(r"0|-?[1-9][0-9]{0,18}")


def are_integers(words: Sequence[object]) -> bool:
    return bool(words) and isinstance(words[0], int)


def from_digits(word: Token) -> Token:
    """The integer that is printed as `word`, if there is one. Otherwise `word`."""
    is_printed = isinstance(word, str) and _DIGITS.fullmatch(word) and int(word) in INT64
    return int(word) if is_printed else word


def checksum(words: Sequence[Token]) -> int:
    return zlib.crc32("\n".join(map(str, words)).encode("utf-8", "surrogatepass"))
