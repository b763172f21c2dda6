"""The words that are drawn when none are given: the commonest that mean something."""

import re
from itertools import islice
from typing import Any

from fastw2v._util.words import are_integers
from fastw2v.analysis.selection import pipeline_of
from fastw2v.text.characters import HAN
from fastw2v.text.chinese import simplified
from fastw2v.text.wordlists import read_stopwords
from fastw2v.vectors.vectors import Vectors

# The stop lists spare negations and words of degree, which a classifier needs.
_ALSO = (
    "not no nor never cannot nothing much many less least one two another others even ever still "
    "quite rather however therefore thus since till yes oh mr mrs </s> "
    "没有 不是 不能 不可 不得 不知 如此 何故 只是 可以 一面 两个 时候 起来 出来"
)
_FRAGMENT = re.compile(rf"[\W\d_]*|[a-z{HAN}]|\w+n['’]t|\w*['’](m|re|ve|ll|d)|['’]s")
# In a language without a list, function words are the short ones among the very commonest.
_COMMONEST, _SHORT = 100, 4
_FEWEST_TO_GUESS = 1_000


def default_words(vectors: Vectors, count: int) -> list[Any]:
    if are_integers(vectors.words):
        return vectors.words[:count]
    listed = read_stopwords("english") | read_stopwords("chinese") | {*_ALSO.split()}

    def is_listed(word: str) -> bool:
        return (word if word.isascii() else simplified(word)).lower().removesuffix("'s") in listed

    commonest, guessed = vectors.words[:_COMMONEST], set()
    if len(vectors) >= _FEWEST_TO_GUESS and 5 * sum(map(is_listed, commonest)) < _COMMONEST:
        guessed = {w for w in commonest if len(w) <= _SHORT and w.isalpha() and w.islower()}
    names = pipeline_of(vectors).protected
    meaningful = (
        word
        for word in vectors
        if word in names or not (is_listed(word) or word in guessed or _FRAGMENT.fullmatch(word))
    )
    chosen = list(islice(meaningful, count))
    # Ids, or single characters, are all that some vocabularies have.
    return chosen if 4 * len(chosen) >= min(count, len(vectors)) else vectors.words[:count]
