"""Chinese: segmenting with jieba or rjieba, with names kept whole."""

import math
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any, NamedTuple

# What jieba hands to its dictionary. It cuts a user's word at any other character.
_IN_DICTIONARY = re.compile(r"[\u4e00-\u9fd5a-zA-Z0-9+#&._%-]+")
_LATIN = "[A-Za-z0-9]"
# jieba takes quadratic time on a run without punctuation.
_LONGEST_RUN = 2_000
_RUN = re.compile(rf"[\w+#&.%-]{{1,{_LONGEST_RUN}}}")


class Recipe(NamedTuple):
    """All that a segmenter is built from, in this process or another."""

    library: str
    user_words: tuple[tuple[str, int | None], ...]
    names: tuple[tuple[str, str], ...]  # A name or alias as written, and its token.


class Segmenter:
    """Puts spaces between words. Line ends and punctuation stay."""

    def __init__(self, recipe: Recipe) -> None:
        usual = tuple(entry for entry in recipe.user_words if _IN_DICTIONARY.fullmatch(entry[0]))
        self._cut = _load(recipe.library, usual)
        unusual = set(recipe.user_words) - set(usual)
        pieces = (word.split() for word, count in unusual if count != 0)
        self._tokens = {" ".join(parts): "_".join(parts) for parts in pieces if parts}
        self._tokens.update(recipe.names)
        self._names = _name_pattern(self._tokens) if self._tokens else None

    def __call__(self, texts: list[str]) -> list[str]:
        return [self._segment(text) for text in texts]

    def _segment(self, text: str) -> str:
        # Names are taken out first: in the dictionary they would lose to entries such as 孔明曰.
        parts = self._names.split(text) if self._names else [text]
        parts[1::2] = [self._tokens[" ".join(name.split())] for name in parts[1::2]]
        parts[::2] = [" ".join(self._cut(_shorten_runs(part))) for part in parts[::2]]
        return " ".join(parts)


def _shorten_runs(text: str) -> str:
    if len(text) <= _LONGEST_RUN or max(map(len, _RUN.findall(text)), default=0) < _LONGEST_RUN:
        return text
    return _RUN.sub(r"\g<0> ", text)


def _name_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Matches the longest name. Grouping by first character keeps thousands of names quick."""
    tails = defaultdict(list)
    for name in sorted(names, key=len, reverse=True):
        tail = r"[^\S\n]+".join(map(re.escape, name[1:].split(" ")))
        tails[name[0]].append(tail + (f"(?!{_LATIN})" if re.match(_LATIN, name[-1]) else ""))
    branches = [
        re.escape(first)
        + (f"(?<!{_LATIN}.)" if re.match(_LATIN, first) else "")
        + f"(?:{'|'.join(rests)})"
        for first, rests in tails.items()
    ]
    return re.compile(f"({'|'.join(branches)})")


def import_jieba() -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "pkg_resources is deprecated|.*invalid escape sequence")
        import jieba
    return jieba


@lru_cache(maxsize=2)
def _load(
    library: str, user_words: tuple[tuple[str, int | None], ...]
) -> Callable[[str], Iterable[str]]:
    """A private segmenter. A user's word gets at least the frequency that keeps it whole."""
    if library == "rjieba":
        import rjieba

        fast = rjieba.Jieba()
        for word, count in user_words:
            fast.add_word(word, 0 if count == 0 else max(count or 0, fast.suggest_freq(word)), None)
        return fast.cut
    cutter = import_jieba().Tokenizer()
    # jieba's own start-up is no quicker, logs, and trusts a cache file in the shared temp folder.
    cutter.FREQ, cutter.total = cutter.gen_pfdict(cutter.get_dict_file())
    cutter.initialized = True
    for word, count in user_words:
        if count != 0:
            cutter.add_word(word, max(count or 0, cutter.suggest_freq(word)))
        elif word in cutter.FREQ:
            cutter.FREQ[word] = 0  # add_word would split it for every other jieba user too.
    cutter.get_DAG = len  # The graph is not needed.
    cutter.calc = partial(_find_route, cutter.FREQ.get, math.log(cutter.total))
    return cutter.cut


def _find_route(
    frequency: Callable[[str], int | None],
    log_total: float,
    clause: str,
    _graph: object,
    route: dict[int, tuple[float, int]],
) -> None:
    """For each position, the log probability of the best cut from there and its first word's end.

    jieba first builds a graph of all the words in the clause, then searches it, which takes
    over half of its time. One pass gives the same route sooner.
    """
    size = len(clause)
    route[size] = (0, 0)
    scores = [0.0] * (size + 1)
    for start in range(size - 1, -1, -1):
        best, last, stop = None, start, start + 1
        count = frequency(clause[start])
        while count is not None:  # A count of 0 marks the start of a longer word.
            if count:
                score = math.log(count) - log_total + scores[stop]
                if best is None or score >= best:
                    best, last = score, stop - 1
            stop += 1
            count = frequency(clause[start:stop]) if stop <= size else None
        scores[start] = best = scores[start + 1] - log_total if best is None else best
        route[start] = best, last


def drop_punctuation(word: str) -> tuple[str, ...]:
    return (word,) if word.isalnum() or any(map(str.isalnum, word)) else ()
