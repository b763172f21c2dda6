"""Refusing a corpus from which nothing sensible could be learnt."""

import re

import numpy as np

from fastw2v.corpus.counting import Encoded
from fastw2v.corpus.spool import STEP

_SAMPLED_TOKENS = 400
_HAN = r"[\u3040-\u30ff\u3400-\u9fff]"
_CLAUSE = re.compile(rf"{_HAN}{{4}}[，。！？；]|{_HAN}{{2}}[，。！？；、,]{_HAN}{{2}}")
_LONG_RUN = re.compile(rf"{_HAN}{{7}}")
_USE_JIEBA = "Pass tokenizer='jieba' (or the faster 'rjieba') to have Chinese cut into words."


def check_segmented(text: Encoded, name: str) -> None:
    """Refuse Chinese whose "words" between spaces are whole clauses."""
    ids = text.ids
    if len(ids) > _SAMPLED_TOKENS:  # Steps of the golden ratio do not fall in with a text's period.
        ids = ids[(np.arange(_SAMPLED_TOKENS) * 0.6180339887 % 1 * len(ids)).astype(np.int64)]
    tokens = [text.words[index][:1000] for index in ids.tolist()]
    candidates = [token for token in tokens if not token.isascii()]
    clauses = list(filter(_CLAUSE.search, candidates))
    runs = list(filter(_LONG_RUN.search, candidates))
    is_punctuated = 3 * sum(map(len, clauses)) > sum(map(len, tokens))
    if is_punctuated or 2 * len(runs) > len(tokens):
        example = (clauses or runs)[0][:30]
        raise ValueError(
            f"{name} looks unsegmented: split at spaces, it has words such as {example!r}. "
            f"{_USE_JIEBA} If these are the words you want, pass token lists."
        )


def check_trainable(text: Encoded, name: str, pieces: int) -> None:
    """`pieces` is the number of tokens before cleaning."""
    if not text.words:
        cause = "Nothing is left once punctuation and stop words are dropped. " if pieces else ""
        raise ValueError(f"{name} has no words. {cause}Check that it is the text you meant.")
    starts = range(0, len(text.offsets) - 1, STEP)
    if not any(np.diff(text.offsets[at : at + STEP + 1]).max() > 1 for at in starts):
        is_chinese = re.search(f"{_HAN}{{4}}", " ".join(text.words[:100]))
        raise ValueError(
            f"{name} has only one word in every text, so no word has a neighbour and nothing can "
            "be learnt. If it is one flat list of words, pass [words]; in a file, put each "
            f"sentence on one line.{' ' + _USE_JIEBA if is_chinese else ''}"
        )
