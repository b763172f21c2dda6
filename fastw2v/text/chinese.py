"""Chinese: segmenting with jieba or rjieba, with names and words of other scripts kept whole."""

import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from fastw2v.text.characters import HAN, plain, word_pattern
from fastw2v.text.matching import any_of

Cut = Callable[[str], Iterable[str]]
# Words with their frequencies. None leaves the frequency to the library; 0 removes the word.
UserWords = tuple[tuple[str, int | None], ...]

# What jieba hands to its dictionary. It cuts at any other character.
_IN_DICTIONARY = r"[\u4e00-\u9fd5a-zA-Z0-9+#&._%-]+"
_LETTER = rf"[^\W_{HAN}]"
_NAME_LETTER = "[0-9A-Za-z\xc0-\u1fff]"  # A name is not found inside a word of these scripts.
# Quick to search for, and most Chinese has none.
_MAYBE_FOREIGN = rf"[^\0-&(-\x7f\u2000-\u2018\u201a-\u206f\u3000-\u303f\uff00-\uff65{HAN}]"
_SPACES = re.compile(r"[^\S\n]+")
# jieba takes quadratic time on a run without punctuation.
_LONGEST_RUN = 2_000
_RUN = re.compile(rf"[\w+#&.%-]{{1,{_LONGEST_RUN}}}")
# In jieba's dictionary, "names" rarer than this are mostly a name stuck to its neighbour: 宋江道.
_REAL_NAME_COUNT = 100


class Recipe(NamedTuple):
    """All that a segmenter is built from, in this process or another."""

    load: Callable[[UserWords], Cut]
    user_words: UserWords
    names: tuple[tuple[str, str], ...]  # A name or alias as written, and its token.


class Segmenter:
    """Puts spaces between words. Line ends and punctuation stay."""

    def __init__(self, recipe: Recipe) -> None:
        usual: dict[str, int | None] = {}
        self._tokens = {}
        for written, count in recipe.user_words:
            if re.fullmatch(_IN_DICTIONARY, word := plain(written)):
                usual[simplified(word)] = count
            elif count != 0 and (parts := word.split()):
                self._tokens[" ".join(parts)] = "_".join(parts)
        self._cut = recipe.load(tuple(usual.items()))
        self._tokens.update(recipe.names)
        self._has_spaces = any(" " in name for name in self._tokens)
        self._names = re.compile(f"({any_of(self._tokens, _NAME_LETTER)})")
        self._lettered = re.compile(word_pattern(_LETTER))

    def __call__(self, text: str) -> str:
        text = _SPACES.sub(" ", plain(text)) if self._has_spaces else plain(text)
        # Names are taken out first: in the dictionary they would lose to entries such as 孔明曰.
        parts = self._names.split(text) if self._tokens else [text]
        parts[1::2] = map(self._tokens.__getitem__, parts[1::2])
        parts[::2] = [" ".join(self._words(part)) for part in parts[::2]]
        return " ".join(parts)

    def _words(self, text: str) -> Iterator[str]:
        start = 0
        for word in self._lettered.finditer(text) if re.search(_MAYBE_FOREIGN, text) else ():
            if not re.fullmatch(_IN_DICTIONARY, word[0]):  # It would cut café at the é.
                yield self._segment(text[start : word.start()])
                yield word[0]
                start = word.end()
        yield self._segment(text[start:])

    def _segment(self, text: str) -> str:
        """The dictionary is in simplified characters; the words keep the writer's."""
        text = _shorten_runs(text)
        simple = simplified(text)
        words = self._cut(simple)
        if simple != text:
            words = [text[a:b] for a, b in pairwise(accumulate(map(len, words), initial=0))]
        return " ".join(words)


segmenter = lru_cache(maxsize=2)(Segmenter)


def _shorten_runs(text: str) -> str:
    if len(text) <= _LONGEST_RUN or max(map(len, _RUN.findall(text)), default=0) < _LONGEST_RUN:
        return text
    return _RUN.sub(r"\g<0> ", text)


def simplified(text: str) -> str:
    pattern, table = _traditional()
    return pattern.sub(lambda found: table[found[0]], text)


@cache
def _traditional() -> tuple[re.Pattern[str], Mapping[str, str]]:
    """One character for one, so that a position means the same in both spellings."""
    from opencc import OpenCC

    # 乾 is a simplified character too, as in 乾隆.
    characters = [chr(code) for code in range(0x4E00, 0xA000) if chr(code) != "乾"]
    simple = OpenCC("t2s").convert(" ".join(characters)).split()
    table = {a: b for a, b in zip(characters, simple, strict=True) if a != b and len(b) == 1}
    return re.compile(f"[{''.join(table)}]"), table


def import_jieba() -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "pkg_resources is deprecated|.*invalid escape sequence")
        import jieba
    return jieba


def dictionary_lines() -> list[str]:
    """The lines of the dictionary that both libraries use: a word, its count and its tag."""
    with import_jieba().Tokenizer().get_dict_file() as file:
        return file.read().decode().splitlines()


def _unwanted(user_words: UserWords) -> set[str]:
    """Words that the user removed, and false names that would swallow a word of the user's."""
    wanted = {word for word, count in user_words if count != 0}
    unwanted = {word for word, count in user_words if count == 0}
    for line in dictionary_lines() if wanted else ():
        if line.endswith(" nr"):
            word, count, _ = line.split()
            parts = (part for at in range(2, len(word)) for part in (word[:at], word[-at:]))
            if int(count) < _REAL_NAME_COUNT and not wanted.isdisjoint(parts):
                unwanted.add(word)
    return unwanted - wanted


def _with_user_words(cutter: Any, user_words: UserWords) -> Cut:
    """Each gets at least the frequency that keeps it whole."""
    for word, count in user_words:
        if count != 0:
            cutter.add_word(word, max(count or 0, cutter.suggest_freq(word)), None)
    return cutter.cut


@lru_cache(maxsize=2)
def load_rjieba(user_words: UserWords) -> Cut:
    import rjieba

    cutter = rjieba.Jieba()
    for word in _unwanted(user_words):
        cutter.add_word(word, 0, None)
    return _with_user_words(cutter, user_words)


@lru_cache(maxsize=2)
def load_jieba(user_words: UserWords) -> Cut:
    import logging
    import tempfile

    cutter, log = import_jieba().Tokenizer(), logging.getLogger("jieba")
    with tempfile.TemporaryDirectory(prefix="fastw2v-") as folder:
        # jieba would trust anybody's cache file in the shared folder. Here it finds none, and
        # spends no time on writing one.
        cutter.tmp_dir = str(Path(folder, "absent"))
        if unwanted := _unwanted(user_words):  # del_word would reach jieba's other users too.
            kept = (line for line in dictionary_lines() if line.partition(" ")[0] not in unwanted)
            path = Path(folder, "dictionary.txt")
            path.write_bytes("\n".join(kept).encode())
            cutter.set_dictionary(str(path))
        level = log.level
        log.setLevel(logging.CRITICAL)
        try:
            cutter.initialize()
        finally:
            log.setLevel(level)
    return _with_user_words(cutter, user_words)


def trim(word: str) -> str:
    """`word` without the Chinese punctuation around it."""
    return word.strip('，。！？；：、…—“”‘’「」『』《》（）,!?"')


def cleaner(_names: Iterable[str], _stopwords: Collection[str]) -> Callable[[str], list[str]]:
    """Drops punctuation."""
    return lambda word: [word] if word.isalnum() or any(map(str.isalnum, word)) else []
