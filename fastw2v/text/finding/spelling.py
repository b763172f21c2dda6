"""What a string's own characters say of it, by jieba's dictionary and by Chinese usage."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from fastw2v.text.chinese import dictionary_lines
from fastw2v.text.finding import usage
from fastw2v.text.finding.strings import ALPHABET, Clues, codes_of

_SMOOTHING = 3


class _Dictionary:
    def __init__(self) -> None:
        fields = " ".join(dictionary_lines()).split()
        words, tags = fields[::3], np.array([*fields[2::3], ""])
        self._rows = dict(zip(words, range(len(words)), strict=True))
        # The last row stands for every word that is not listed.
        counts = np.array([*map(int, fields[1::3]), 0])
        is_name = np.char.startswith(tags, "nr")
        self.as_name, self.as_word = counts * is_name, counts * ~is_name
        self.size = counts.sum()

        codes, lengths = codes_of("".join(words)), np.fromiter(map(len, words), int)
        ends = np.cumsum(lengths)
        firsts, lasts, is_long = codes[ends - lengths], codes[ends - 1], lengths > 1
        self.first = log_odds(firsts[is_long], is_name[:-1][is_long], _SMOOTHING)
        self.last = log_odds(lasts[is_long], is_name[:-1][is_long], _SMOOTHING)
        self.any = log_odds(codes, is_name[:-1].repeat(lengths), _SMOOTHING)
        self.foreign = log_odds(codes, (tags[:-1] == "nrt").repeat(lengths), _SMOOTHING)
        self.names_begun = np.log1p(np.bincount(firsts, is_name[:-1] & (lengths == 3), ALPHABET))

    def rows(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._rows.get(word, -1) for word in words], int)


dictionary = cache(_Dictionary)


def log_odds(
    codes: np.ndarray, in_name: np.ndarray, smoothing: float, weights: np.ndarray | float = 1
) -> np.ndarray:
    """For each code, how much likelier a name is where it stands than elsewhere."""
    totals = np.bincount(codes, np.broadcast_to(weights, len(codes)), ALPHABET)
    named = np.bincount(codes, in_name * weights, ALPHABET)
    return np.asarray(
        np.log((named / named.sum() * totals.sum() + smoothing) / (totals + smoothing))
    )


def among(characters: str, codes: np.ndarray) -> np.ndarray:
    table = np.zeros(ALPHABET, bool)
    table[codes_of(characters)] = True
    return np.asarray(table[codes])


def spelling_clues(strings: Sequence[str], rates: np.ndarray) -> Clues:
    """`rates` are the strings' counts, as shares of the text."""
    known = dictionary()
    rows, lengths = known.rows(strings), np.fromiter(map(len, strings), int)
    codes, ends = codes_of("".join(strings)), np.cumsum(lengths)
    first, second, last = codes[ends - lengths], codes[ends - lengths + 1], codes[ends - 1]
    stems = [usage.TITLE.sub("", string) for string in strings]
    stem_lengths = np.fromiter(map(len, stems), int)
    has_title, has_parts = stem_lengths < lengths, lengths > 2
    head, tail = known.rows([s[:2] for s in strings]), known.rows([s[-2:] for s in strings])
    surnames = "".join(surname for surname in usage.SURNAMES if len(surname) == 1)
    foreign = np.add.reduceat(known.foreign[codes], ends - lengths) / lengths
    is_double = np.isin([string[:2] for string in strings], usage.DOUBLE_SURNAMES)
    is_monk = np.array([bool(usage.MONK.fullmatch(string)) for string in strings], bool)
    titled = {stem for stem, string in zip(stems, strings, strict=True) if stem != string}
    return {
        "three": lengths == 3,
        "four": lengths == 4,
        "long": lengths > 4,
        "listed_word": np.log1p(known.as_word[rows]),
        "usual_word": np.log1p(30 * known.as_word[rows] / known.size / rates),
        "usual_name": np.log1p(30 * known.as_name[rows] / known.size / rates) * ~has_parts,
        "head_is_word": np.log1p(known.as_word[head]) * has_parts,
        "tail_is_word": np.log1p(known.as_word[tail]) * (has_parts & ~has_title),
        "surname": among(surnames, first),
        "names_begun": known.names_begun[first],
        "double_surname": is_double & has_parts,
        "first_of_names": known.first[first],
        "last_of_names": known.last[last],
        "all_of_names": np.add.reduceat(known.any[codes], ends - lengths) / lengths,
        "transliterated": (foreign > 1) * (lengths - 2).clip(max=3),
        "monk": is_monk,
        "takes_title": np.array([string in titled for string in strings]),
        "never_first": among(usage.NEVER_FIRST, first) & ~(is_monk & among("不", first)),
        "never_last": among(usage.NEVER_LAST, last),
        "group_or_place": among(usage.GROUPS_AND_PLACES, last) & ~has_title,
        "kind_of_person": np.array(
            [bool(usage.KIND_OF_PERSON.search(string)) for string in strings]
        ),
        "title": has_title & (stem_lengths > 0),
        "surname_and_title": has_title & np.isin(stems, list(usage.SURNAMES)),
        "bare_title": stem_lengths == 0,
        "pet_name": (among("老小阿", first) & among(surnames, second)) | among("儿", last),
    }
