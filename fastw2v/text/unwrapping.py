"""Rejoining the paragraphs of a text that was broken into lines of a fixed width."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from fastw2v.text.characters import HAN, KANA

_MARGINS = range(30, 201)
_SAMPLE_CHARACTERS = 1 << 17
_SAMPLE_LINES = 400
# Lines break this many characters early, to keep punctuation off the start of the next.
_SLACK = 2
_NEAR = 0.75
_CLOSING = frozenset("。！？…”’」』）】》；：.!?:\"')»“~～।؟")
_UNSPACED = f"{HAN}{KANA}\u3001-\u303f\uff01-\uff60"
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").search
_FIRST_WORD = re.compile(rf"\s*+([^\s{_UNSPACED}]*)")


def _columns(line: str) -> int:
    """A Latin letter is half as wide as a Chinese character, in GB18030 as on the screen."""
    return len(line.encode("gb18030", "replace")) // 2


class _Layout(NamedTuple):
    measure: Callable[[str], int]
    margin: int
    indent: int  # Of a paragraph's later lines.
    is_double_spaced: bool
    marks_paragraphs: bool = False  # With blank lines or indents.

    def is_full(self, line: str, following: str) -> bool:
        """Whether the first word of the following line would not have fitted on `line`."""
        word = _FIRST_WORD.findall(following[: self.margin])[0]
        room = self.margin - self.measure(f"{line} {word}")
        return room < (0 if word else _SLACK)

    def runs_on(self, line: str, following: str) -> bool:
        """Whether two lines that are not blank belong to one paragraph."""
        is_closed = line[-1] in _CLOSING
        is_indented = _indent(following) > (self.indent if is_closed else _indent(line))
        if is_closed and (is_indented or not self.marks_paragraphs):
            return not is_indented and self.is_full(line, following)
        # People wrap by hand too, so it is enough to come near the margin.
        is_long = not is_indented and self.measure(line) > _NEAR * self.margin
        return is_long or self.is_full(line, following)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _find_layout(head: str) -> _Layout | None:
    """A text is wrapped if many lines stop in mid-sentence at one margin, and paragraphs end."""
    lines = [line.rstrip() for line in head[:_SAMPLE_CHARACTERS].split("\n")]
    written = [(number, line) for number, line in enumerate(lines) if line]
    written += [(number + 1, ".") for number, _ in written[-1:]]  # So that the last line counts.
    pairs = [(line, after, to - at - 1) for (at, line), (to, after) in pairwise(written)]
    pairs = pairs[:: len(pairs) // _SAMPLE_LINES | 1]  # An odd step, as lines may alternate.
    broken = [pair for pair in pairs if pair[0][-1] not in _CLOSING]
    if len(broken) < 2 or 4 * len(broken) < len(pairs):
        return None
    is_double_spaced = 10 * sum(blanks > 0 for *_, blanks in broken) > 9 * len(broken)
    indent = sorted(_indent(after) for _, after, _ in broken)[len(broken) // 2]
    for measure in (_columns, len) if _IS_UNSPACED("".join(lines)) else (len,):
        widths = sorted(measure(line) for line, *_ in broken)
        layout = _Layout(measure, widths[len(widths) * 9 // 10], indent, is_double_spaced)
        if layout.margin not in _MARGINS:
            continue
        near = layout._replace(margin=layout.margin * 19 // 20)
        full = sum(near.is_full(line, after) for line, after, _ in broken)
        if 5 * full <= 3 * len(broken):
            continue
        marked = sum(blanks > is_double_spaced or _indent(to) > indent for _, to, blanks in pairs)
        short = [line[-1] in _CLOSING for line, to, _ in pairs if not near.is_full(line, to)]
        if 100 * marked > len(pairs) and 2 * marked > sum(short):
            return layout._replace(marks_paragraphs=True)
        # Separate texts that were cut to one length reach a margin too. But none of them is short,
        # or the short ones end anyhow, or each starts with a capital.
        capitals = sum(after[0].isupper() for _, after, _ in broken)
        ends = sum(short)
        if 100 * ends > len(pairs) and 4 * ends > 3 * len(short) and 2 * capitals < len(broken):
            return layout
    return None


def unwrap(chunks: Iterable[str]) -> Iterator[str]:
    """The text with each paragraph on one line, or unchanged if it is not wrapped."""
    chunks, head = iter(chunks), ""
    while len(head) < _SAMPLE_CHARACTERS and (chunk := next(chunks, None)) is not None:
        head += chunk
    layout, chunks = _find_layout(head), chain([head], chunks)
    yield from _join_lines(chunks, layout, set(head[:_SAMPLE_CHARACTERS])) if layout else chunks


def _join_lines(chunks: Iterable[str], layout: _Layout, characters: set[str]) -> Iterator[str]:
    # Most lines are long, and end and start with these. That spares them the slower `runs_on`.
    long = int(_NEAR * layout.margin + 1) * (1 if layout.measure is len else 2)
    firsts = {c for c in characters if not (c.isspace() or c == "-" or _IS_UNSPACED(c))}
    lasts = firsts if layout.marks_paragraphs else firsts - _CLOSING
    previous = rest = ""
    blanks, spacing = 0, int(layout.is_double_spaced)
    for chunk in chain(chunks, ["\n"]):
        *lines, rest = (rest + chunk).split("\n")
        out: list[str] = []
        for line in map(str.rstrip, lines):
            if not line:
                blanks += 1
                continue
            if blanks > spacing or not previous:
                out += "\n" if previous else "", line
            elif len(previous) >= long and previous[-1] in lasts and line[0] in firsts:
                out += " ", line
            elif layout.runs_on(previous, line):
                out += _joint(previous, line.lstrip()), line.lstrip()
            else:
                out += "\n", line
            previous, blanks = line, 0
        if len(rest) > _SAMPLE_CHARACTERS:  # Part of an endless line: do not let it pile up.
            out += ["\n" if previous else "", rest[: -_MARGINS.stop]]
            previous, rest = "", rest[-_MARGINS.stop :]
        yield "".join(out)


def _joint(before: str, after: str) -> str:
    """A line end stands for a space, but not in Chinese nor after a word's hyphen."""
    last = before[-1]
    if last == "-":
        return "" if before[-2:-1].isalpha() else " "
    return "" if max(last, after[0]) > "\u2e7f" and _IS_UNSPACED(last + after[0]) else " "
