"""Rules that rewrite a sentence: cleaning, names, stop words, lemmas and phrases."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

# Sequences of words and the word that each becomes, longest first, filed under the first word.
Joins = Mapping[str, Sequence[tuple[tuple[str, ...], str]]]


def file_joins(joined: Mapping[tuple[str, ...], str]) -> Joins:
    """Filed so, a short text is rewritten without a look at the rules that cannot apply."""
    joins = defaultdict(list)
    for sequence in sorted(joined, key=len, reverse=True):
        joins[sequence[0]].append((sequence, joined[sequence]))
    return dict(joins)


def join_pairs(pairs: Sequence[tuple[str, str]]) -> "Rules":
    return Rules(joins=file_joins({pair: "_".join(pair) for pair in pairs}))


class Rules(NamedTuple):
    """One pass from left to right. The longest join wins; any other word goes to `each_word`."""

    each_word: Callable[[str], list[str]] = lambda word: [word]
    joins: Joins = MappingProxyType({})

    def apply(self, words: Sequence[str]) -> list[str]:
        """Rewrite one sentence. `corpus.rewriting` does the same to the ids of a whole text."""
        result: list[str] = []
        at = 0
        while at < len(words):
            for sequence, joined in self.joins.get(words[at], ()):
                if tuple(words[at : at + len(sequence)]) == sequence:
                    result.append(joined)
                    at += len(sequence)
                    break
            else:
                result += self.each_word(words[at])
                at += 1
        return result
