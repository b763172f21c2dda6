"""The strings that a Chinese text repeats, and how firmly each holds together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

ALPHABET = 0x40000
"""The codes of Chinese characters are below this."""

Clues = dict[str, np.ndarray]
"""By its name, each clue's value for every string."""

_LONGEST = 8
# A string with one neighbour this often, on either side, is only a part of a longer one.
_MOST_FIXED = 0.97
_MOST_NEIGHBOURS = 100


class Mentions(NamedTuple):
    """Where strings occur: for each occurrence, the string's number, its start and its end."""

    owners: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def where(self, is_kept: np.ndarray) -> "Mentions":
        return Mentions(*(column[is_kept] for column in self))


def codes_of(text: str) -> np.ndarray:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
    return np.minimum(codes, ALPHABET - 1)


def repeated_strings(
    codes: np.ndarray, is_letter: np.ndarray, fewest: int
) -> tuple[Mentions, Clues]:
    """Strings of letters that occur `fewest` times or more, between varying neighbours.

    `is_letter` is by code. The text must not start or end with a letter.
    """
    found, measured, total = [], [], 0
    uses = np.bincount(codes)
    for mentions, shorter in _by_length(codes, is_letter, fewest):
        owners, starts, ends = mentions
        counts = np.bincount(owners)
        start, end = np.empty((2, len(counts)), np.int32)
        start[owners], end[owners] = starts, ends  # Any one mention.
        fixed_before, before = _variety(owners, codes[starts - 1], is_letter, counts)
        fixed_after, after = _variety(owners, codes[ends], is_letter, counts)
        clues = {
            "count": np.log(counts),
            "variety_before": before,
            "variety_after": after,
            "share_of_head": np.log(counts / shorter[start]),
            "share_of_first": np.log(counts / uses[codes[start]]),
            "share_of_last": np.log(counts / uses[codes[end - 1]]),
            "spread": _spread(mentions, counts, len(codes)),
        }
        is_free = np.maximum(fixed_before, fixed_after) < _MOST_FIXED
        numbers = (total + np.cumsum(is_free) - 1).astype(np.int32)
        found.append(Mentions(numbers[owners], starts, ends).where(is_free[owners]))
        measured.append({name: values[is_free] for name, values in clues.items()})
        total += is_free.sum()
    joined = {name: np.concatenate([clues[name] for clues in measured]) for name in measured[0]}
    return Mentions(*map(np.concatenate, zip(*found, strict=True))), joined


def _by_length(
    codes: np.ndarray, is_letter: np.ndarray, fewest: int
) -> Iterator[tuple[Mentions, np.ndarray]]:
    """Mentions, by string and then by place, with the count of the next shorter string there.

    A string can repeat only where two shorter ones that repeat overlap, so each round is smaller.
    """
    numbers = codes.astype(np.int64)
    shorter = (np.bincount(codes, minlength=ALPHABET) * is_letter).astype(np.int32)[codes]
    for length in range(2, _LONGEST + 1):
        starts = np.flatnonzero(np.minimum(shorter[:-1], shorter[1:]) >= fewest).astype(np.int32)
        keys = numbers[starts] * ALPHABET + codes[starts + length - 1]
        order = np.argsort(keys, kind="stable")
        counts = np.diff(np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1)))
        starts = starts[order][np.repeat(counts >= fewest, counts)]
        counts = counts[counts >= fewest]
        owners = np.arange(len(counts)).repeat(counts)
        yield Mentions(owners, starts, starts + length), shorter
        shorter = np.zeros_like(shorter)
        shorter[starts], numbers[starts] = counts[owners], owners


def _variety(
    owners: np.ndarray, neighbours: np.ndarray, is_letter: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The share of each string's commonest neighbouring letter, and its neighbours' entropy."""
    pairs, times = np.unique(owners * ALPHABET + neighbours, return_counts=True)
    owner, neighbour = np.divmod(pairs, ALPHABET)
    shares, fixed = times / counts[owner], np.zeros(len(counts))
    np.maximum.at(fixed, owner, shares * is_letter[neighbour])
    entropy = np.bincount(owner, -shares * np.log(shares), len(counts))
    return fixed, entropy / np.log1p(np.minimum(counts, _MOST_NEIGHBOURS))


def _spread(mentions: Mentions, counts: np.ndarray, size: int) -> np.ndarray:
    """The usual gap between mentions, against an even spread. People come and go."""
    is_same = np.diff(mentions.owners) == 0
    owners, gaps = mentions.owners[1:][is_same], np.diff(mentions.starts)[is_same]
    return np.bincount(owners, np.log(gaps * counts[owners] / size), len(counts)) / counts
