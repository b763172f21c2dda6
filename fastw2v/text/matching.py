"""A pattern for any of many strings."""

import re
from collections.abc import Iterable
from itertools import batched, groupby

_BRANCHES_A_BLOCK = 64


def any_of(strings: Iterable[str], letter: str) -> str:
    """A regular expression for the longest of `strings` that does not cut a run of `letter`s.

    Strings share the test of their common start, so matching does not slow with their number.
    """
    is_letter = re.compile(letter).match

    def rest(group: list[str], done: int) -> str:
        at = done
        while at < len(group[0]) and group[0][at] == group[-1][at]:
            at += 1
        longer = groupby((string for string in group if len(string) > at), lambda s: s[at])
        branches = [rest(list(strings), at) for _, strings in longer]
        if len(group[0]) == at:
            branches.append("")
        return re.escape(group[0][done:at]) + f"(?:{'|'.join(branches)})"

    branches = {
        first: re.escape(first) + f"(?<!{letter}.)" * bool(is_letter(first)) + rest(list(group), 1)
        for first, group in groupby(sorted(set(strings)), lambda string: string[0])
    }
    return f"{_by_first(branches)}(?!(?<={letter}){letter})"


def _by_first(branches: dict[str, str]) -> str:
    """`re` tries branches one by one. Chinese names have hundreds, so it skips whole blocks."""
    if len(branches) <= 2 * _BRANCHES_A_BLOCK:
        return f"(?:{'|'.join(branches.values())})"
    blocks = (
        f"(?=[{re.escape(firsts[0])}-{re.escape(firsts[-1])}])"
        f"(?:{'|'.join(branches[first] for first in firsts)})"
        for firsts in batched(branches, _BRANCHES_A_BLOCK)
    )
    return f"(?=[{re.escape(''.join(branches))}])(?:{'|'.join(blocks)})"
