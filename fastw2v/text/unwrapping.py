"""Rejoining the paragraphs of a Chinese text that was broken into lines of a fixed width."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

MIN_WRAP_CHARACTERS = 30
_MAX_WRAP_CHARACTERS = 1_000
_SAMPLE_LINES = 2_000
# Lines break this many characters early or late, to keep punctuation off the start of the next.
_SLACK = 2
_CLOSING = tuple("。！？…”’」』）】》；.!?\"')~～")


def _columns(line: str) -> float:
    """A Latin letter is half as wide as a Chinese character, in GB18030 as on the screen."""
    return len(line.encode("gb18030", "replace")) / 2


def _full_line_test(head: str) -> Callable[[str], bool] | None:
    """If the text is wrapped, a test for the lines that reach the margin."""
    lines = [line.rstrip() for line in head.split("\n", _SAMPLE_LINES)[:-1] if line.strip()]
    if len(set(lines)) < 3:
        return None
    measure: Callable[[str], float]
    for measure in (_columns, len):
        widths = [measure(line) for line in lines]
        margin = Counter(widths).most_common(1)[0][0]
        running_on = sum(
            abs(width - margin) <= _SLACK and not line.endswith((*_CLOSING, "，"))
            for line, width in zip(lines, widths, strict=True)
        )
        is_shared = (
            3 * widths.count(margin) > len(lines) > 10 * sum(w > margin + _SLACK for w in widths)
        )
        if (
            is_shared
            and 2 * running_on > len(lines)
            and MIN_WRAP_CHARACTERS <= margin <= _MAX_WRAP_CHARACTERS
        ):
            return lambda line: abs(measure(line) - margin) <= _SLACK
    return None


def unwrap(chunks: Iterable[str]) -> Iterator[str]:
    """The text with its wrapped lines joined, or unchanged if it is not wrapped."""
    chunks = iter(chunks)
    head = next(chunks, "")
    is_full = _full_line_test(head)
    if is_full is None:
        yield from chain([head], chunks)
        return
    previous = rest = ""
    for chunk in chain([head], chunks, ["\n"]):
        *lines, rest = (rest + chunk).split("\n")
        out = []
        for line in map(str.rstrip, lines):
            if not line and not previous.endswith(_CLOSING):
                continue  # Double spacing, or a page break inside a sentence.
            is_new_paragraph = line[:1].isspace() and previous.endswith(_CLOSING)
            if not line or is_new_paragraph or not is_full(previous):
                out.append("\n")
            elif previous[-1].isascii() and line.lstrip()[0].isascii():
                out.append(" ")
            out.append(line.lstrip())
            previous = line
        if len(rest) > _MAX_WRAP_CHARACTERS * 4:  # Part of an endless line: do not let it pile up.
            out += ["\n" if previous else "", rest]
            previous, rest = "", ""
        yield "".join(out)
