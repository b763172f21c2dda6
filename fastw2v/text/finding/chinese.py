"""Names in Chinese: repeated strings are weighed by their spelling and their company."""

import re
from collections.abc import Mapping

import numpy as np

from fastw2v.text.characters import HAN
from fastw2v.text.chinese import simplified
from fastw2v.text.finding.company import company_clues, learned_clues, outside_names
from fastw2v.text.finding.spelling import among, spelling_clues
from fastw2v.text.finding.strings import ALPHABET, Clues, codes_of, repeated_strings
from fastw2v.text.finding.usage import SHARED, SURNAMES, TITLE
from fastw2v.text.finding.weights import FIRST_LOOK, SECOND_LOOK

_FEWEST = 4


class Candidates:
    """The strings of a text that might be names."""

    def __init__(self, text: str) -> None:
        # A banner on every page, or a second copy of a chapter, is no evidence.
        self._text = "\n".join(["", *dict.fromkeys(text.split("\n")), "", ""])
        simple = simplified(self._text)
        self._codes = codes_of(simple)
        letters = re.sub(f"[^A-Z{HAN}]", "", "".join(set(simple)))  # Some names have a capital.
        is_letter = among(letters, np.arange(ALPHABET))
        self._mentions, self._own = repeated_strings(self._codes, is_letter, _FEWEST)
        self.counts = np.bincount(self._mentions.owners)
        _, starts, ends = self._mentions.where(np.cumsum(self.counts) - 1)
        self.strings = [simple[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        self._own |= spelling_clues(self.strings, self.counts / len(simple))

    def first_clues(self) -> Clues:
        return self._own | company_clues(self._codes, self._mentions, self.counts)

    def second_clues(self, chances: np.ndarray) -> Clues:
        """`chances` are what the first clues made of each string."""
        mentions = outside_names(self._mentions, chances > 0.5, len(self._codes))
        counts = np.bincount(mentions.owners, minlength=len(self.strings))
        clues = self._own | company_clues(self._codes, mentions, counts)
        clues |= learned_clues(self._codes, self.strings, mentions, chances)
        return clues | {
            "outside_names": np.log((counts + 1) / (self.counts + 1)),
            "full_name": clues["tail_is_name"] * clues["surname"],
            "name_and_title": clues["head_is_name"] * clues["title"],
        }

    def spellings(self, rows: list[int]) -> set[str]:
        """The chosen strings as the text writes them, which may be in traditional characters."""
        _, starts, ends = self._mentions.where(np.isin(self._mentions.owners, rows))
        return {self._text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)}


def chances_by(weights: dict[str, float], clues: Clues) -> np.ndarray:
    total = weights["bias"] + sum(weights[name] * values for name, values in clues.items())
    return np.asarray(0.5 + 0.5 * np.tanh(total / 2))


def _is_epithet(clues: Clues) -> np.ndarray:
    """A nickname is made of ordinary words and seldom speaks, but it announces its bearer."""
    objections = [clues[name] for name in ("never_first", "never_last", "group_or_place")]
    objections += [clues["usual_word"] > 0.6, clues["variety_before"] < 0.25]
    is_short = clues["three"] | clues["four"]
    return np.asarray(clues["announces_name"] & is_short & ~np.any(objections, axis=0))


def _is_phrase(name: str, counts: Mapping[str, int]) -> bool:
    """Whether `name` is another one with something added that is not its own."""
    if 4 * counts[name] < counts.get(TITLE.sub("", name), 0):  # A title that is seldom used.
        return True
    for at in range(1, len(name) - 1):
        lead, rest = name[:at], name[at:]
        if rest not in counts:
            continue
        # A surname that is not listed shows by how often it comes with the given name.
        is_surname = lead in SURNAMES or (len(name) <= 4 and 5 * counts[name] >= counts[rest])
        if lead[-1] in "和与" or (rest[0] in SURNAMES and not is_surname):
            return True
    return False


def without_spaces(text: str) -> str:
    return re.sub(r"[^\S\n]+", "", text)


def chinese_names(text: str) -> set[str]:
    candidates = Candidates(text)
    if not candidates.strings:
        return set()
    clues = candidates.second_clues(chances_by(FIRST_LOOK, candidates.first_clues()))
    is_name = (chances_by(SECOND_LOOK, clues) > 0.5) | _is_epithet(clues)
    is_shared = clues["bare_title"] | [bool(SHARED.fullmatch(s)) for s in candidates.strings]
    rows = {candidates.strings[row]: row for row in np.flatnonzero(is_name & ~is_shared).tolist()}
    counts = {name: int(candidates.counts[row]) for name, row in rows.items()}
    return candidates.spellings(
        [row for name, row in rows.items() if not name.isascii() and not _is_phrase(name, counts)]
    )
