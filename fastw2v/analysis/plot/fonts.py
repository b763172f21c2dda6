"""Finding installed fonts that have the glyphs of a text."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties, fontManager

from fastw2v.io.atomic import StrPath

_BUNDLED = "DejaVu Sans"
# These have a placeholder for every character, which is the box that must not be drawn.
_PLACEHOLDERS = re.compile(r"last ?resort|adobe (blank|notdef)", re.IGNORECASE)
_PREFERRED = re.compile(r"Sans.* (SC|CN)$|YaHei|PingFang SC|Hiragino Sans GB|Hei")


def covering_families(texts: Iterable[str], font: StrPath | None) -> list[str]:
    """Font families, `font` first, that between them can draw all of `texts`."""
    texts = list(texts)
    families = [_BUNDLED] if font is None else [_family_of(font), _BUNDLED]
    needed = set("".join(texts))
    for family in families:
        needed -= _glyphs(_file_of(family), needed)
    candidates = _installed()
    while needed and (entry := next(candidates, None)):
        with suppress(OSError, RuntimeError, ValueError):  # Removed or damaged since it was listed.
            if _glyphs(entry.fname, needed) and (drawn := _glyphs(_file_of(entry.name), needed)):
                families.append(entry.name)
                needed -= drawn
    if needed:
        text = next(text for text in texts if needed.intersection(text))
        raise ValueError(
            f"No installed font can draw {''.join(sorted(needed)[:10])!r}, as in {text!r}. Install "
            "one, such as Noto Sans CJK for Chinese (Debian and Ubuntu: apt install "
            "fonts-noto-cjk), or pass a font file as font='path/to/font.ttf'. Or save as .html, "
            "which uses the browser's fonts."
        )
    return families


def _installed() -> Iterator[font_manager.FontEntry]:
    known = list(fontManager.ttflist)
    yield from _best_first(known)
    # matplotlib lists the fonts once, and never notices one that is installed later.
    for path in sorted(set(font_manager.findSystemFonts()) - {entry.fname for entry in known}):
        with suppress(OSError, RuntimeError, ValueError):  # Bitmap fonts are refused.
            fontManager.addfont(path)
    yield from _best_first(fontManager.ttflist[len(known) :])


def _best_first(entries: list[font_manager.FontEntry]) -> list[font_manager.FontEntry]:
    real = [entry for entry in entries if not _PLACEHOLDERS.search(entry.name)]
    return sorted(real, key=lambda e: (not _PREFERRED.search(e.name), "Sans" not in e.name, e.name))


def _family_of(font: StrPath) -> str:
    if not os.path.isfile(font):
        name = os.fspath(font)
        if entry := next((e for e in _installed() if e.name.lower() == name.lower()), None):
            return entry.name
        raise ValueError(
            f"font={name!r} is neither a file nor an installed font. Check it, or leave it out."
        )
    try:
        fontManager.addfont(font)
    except RuntimeError as error:
        raise ValueError(f"{font} is not a usable font. Pass a .ttf, .otf or .ttc file.") from error
    return font_manager.get_font(os.fspath(font)).family_name


def _file_of(family: str) -> str:
    return fontManager.findfont(FontProperties(family=[family]), fallback_to_default=False)


def _glyphs(path: str, characters: set[str]) -> set[str]:
    face = font_manager.get_font(path)
    return {character for character in characters if face.get_char_index(ord(character))}
