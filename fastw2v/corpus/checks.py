"""Refusing a corpus from which nothing sensible could be learnt."""

import re

import numpy as np

from fastw2v._util.words import are_integers
from fastw2v.corpus.counting import Encoded
from fastw2v.corpus.spool import STEP, release
from fastw2v.text import choosing
from fastw2v.text.characters import HAN, KANA

_SAMPLED_TOKENS = 400


def check_segmented(text: Encoded, name: str) -> None:
    """Refuse a text whose "words" between spaces are whole clauses."""
    if are_integers(text.words):
        return
    ids = text.ids
    if len(ids) > _SAMPLED_TOKENS:  # Steps of the golden ratio do not fall in with a text's period.
        ids = ids[(np.arange(_SAMPLED_TOKENS) * 0.6180339887 % 1 * len(ids)).astype(np.int64)]
    release(text.ids)
    tokens = [text.words[index][:1000] for index in ids.tolist()]
    if clauses := choosing.unsegmented(tokens):
        raise choosing.needs_segmenter(clauses, name)


def check_trainable(text: Encoded, name: str, pieces: int) -> None:
    """`pieces` is the number of tokens before cleaning."""
    if not text.words:
        cause = "Nothing is left once punctuation and stop words are dropped. " if pieces else ""
        raise ValueError(f"{name} has no words. {cause}Check that it is the text you meant.")
    starts = range(0, len(text.offsets) - 1, STEP)
    if not any(np.diff(text.offsets[at : at + STEP + 1]).max() > 1 for at in starts):
        runs = re.findall(f"[{HAN}{KANA}]{{4,}}", " ".join(map(str, text.words[:100])))
        raise ValueError(
            f"{name} has only one word in every text, so no word has a neighbour and nothing can "
            "be learnt. If it is one flat list of words, pass [words]; in a file, put each "
            "sentence on one line; in a table of events, group the rows into lists."
            f"{' ' + choosing.segmenter_advice(runs) if runs else ''}"
        )
