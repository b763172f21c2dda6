"""Removing the HTML of scraped text and Wikipedia extracts, and the colour codes of logs."""

import html
import html.entities
import re
from collections.abc import Iterable, Iterator

# A tag has one of these names, or an attribute with a value. So <Alice> and a<b or c>d are text.
_NAMES = (
    "a|abbr|article|b|big|blockquote|body|br|center|cite|code|dd|del|div|dl|doc|dt|em|font|h[1-6]|"
    "head|hr|html|i|img|li|nowiki|ol|p|pre|ref|s|section|small|span|strike|strong|sub|sup|table|"
    "tbody|td|th|thead|title|tr|tt|u|ul"
)
_ATTRIBUTE = r"""\s++[\w:-]++=(?:"[^"<>\n]*+"|'[^'<>\n]*+'|[^\s<>]++)"""
_TAG = re.compile(
    r'<(?:doc id="[^<\n]*">'  # WikiExtractor leaves the quotes in a title as they are.
    r"|(script|style)\b[^<>]*+>(?:[^<]|<(?!/?\1))*+</\1>"  # These hold code, not text.
    rf"|(?:{_NAMES})\s*+/?>|/[a-z][\w:-]*+>|[a-z][\w:-]*+(?:{_ATTRIBUTE})++\s*+/?>"
    r"|!--[^<>]*-->|!doctype[^<>]*+>)",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;)*(\w{2,32}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_UNFINISHED = re.compile(r"<[^<>]*\Z|&[\w#]*\Z|\x1b\[?[\d;]*\Z")
_LONGEST_TAG = 2_000


def strip_markup(text: str) -> str:
    """`text` with spaces for its tags, and characters for entities such as &amp;."""
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    return _TAG.sub(" ", text) if "<" in text else text


def _character(entity: re.Match[str]) -> str:
    character = html.entities.html5.get(f"{entity[1]};", entity[0])
    if entity[1][0] == "#":
        character = html.unescape(f"&{entity[1]};")
    return " " if character.isspace() else character


def without_markup(chunks: Iterable[str]) -> Iterator[str]:
    """`strip_markup` for a text in chunks, which may end in the middle of a tag."""
    rest = ""
    for chunk in chunks:
        text = rest + chunk
        unfinished = _UNFINISHED.search(text, max(0, len(text) - _LONGEST_TAG))
        stop = unfinished.start() if unfinished else len(text)
        rest = text[stop:]
        yield strip_markup(text[:stop])
    yield strip_markup(rest)
