"""Names in Chinese: repeated strings are weighed by their spelling and their company."""

import re
from collections.abc import Container

import numpy as np

from fastw2v.text.characters import HAN
from fastw2v.text.chinese import simplified
from fastw2v.text.finding.company import company_clues, learned_clues, outside_names
from fastw2v.text.finding.spelling import spelling_clues
from fastw2v.text.finding.strings import ALPHABET, Clues, codes_of, repeated_strings
from fastw2v.text.finding.usage import SHARED, SURNAMES
from fastw2v.text.finding.weights import FIRST_LOOK, SECOND_LOOK

_FEWEST = 4


class Candidates:
    """The strings of a text that might be names."""

    def __init__(self, text: str) -> None:
        self._text = f"\n{text}\n\n"
        simple = simplified(self._text)
        self._codes = codes_of(simple)
        is_letter = np.zeros(ALPHABET, bool)
        is_letter[codes_of("".join(re.findall(f"[A-Z{HAN}]", "".join(set(simple)))))] = True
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


def _is_phrase(name: str, names: Container[str]) -> bool:
    """Whether `name` is another one with something before it that is not its surname."""
    for at in range(1, len(name) - 1):
        lead, rest = name[:at], name[at:]
        is_added = lead[-1] in "和与" or (rest[0] in SURNAMES and lead not in SURNAMES)
        if rest in names and is_added:
            return True
    return False


def without_spaces(text: str) -> str:
    return re.sub(r"[^\S\n]+", "", text)


def chinese_names(text: str) -> set[str]:
    # A banner on every page, or a second copy of a chapter, is no evidence.
    candidates = Candidates("\n".join(dict.fromkeys(text.split("\n"))))
    if not candidates.strings:
        return set()
    clues = candidates.second_clues(chances_by(FIRST_LOOK, candidates.first_clues()))
    is_name = (chances_by(SECOND_LOOK, clues) > 0.5) | _is_epithet(clues)
    is_shared = clues["bare_title"] | [bool(SHARED.fullmatch(s)) for s in candidates.strings]
    rows = {candidates.strings[row]: row for row in np.flatnonzero(is_name & ~is_shared).tolist()}
    return candidates.spellings(
        [row for name, row in rows.items() if not name.isascii() and not _is_phrase(name, rows)]
    )
