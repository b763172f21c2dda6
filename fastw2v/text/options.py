"""The text options, as `Corpus`, `train`, `tokenize` and the command line take them."""

import codecs
import os
from collections.abc import Iterable
from typing import Any

from fastw2v._util.options import FLAG, Option, Table, Values, is_whole

TOKENIZERS = ("whitespace", "english", "jieba", "rjieba")
MAX_PHRASE_PASSES = 5


def _is_file_or_list(value: Any) -> bool:
    return isinstance(value, os.PathLike | Iterable) and not isinstance(value, bytes)


def _is_encoding(value: Any) -> bool:
    try:
        return isinstance(codecs.getincrementaldecoder(value)().decode(b""), str)
    except (LookupError, TypeError, ValueError):
        return False


TEXT_OPTIONS: Table = {
    "tokenizer": Option(
        "whitespace",
        Values(
            str,
            f"one of {', '.join(map(repr, TOKENIZERS))}, or a function from text to tokens",
            lambda v: callable(v) or (isinstance(v, str) and v in TOKENIZERS),
        ),
        "How text is cut into words: whitespace, english, or for Chinese jieba or rjieba (faster).",
    ),
    "names": Option(
        None,
        Values(str, "a file, a list of names, or {name: [aliases]}", _is_file_or_list),
        "File of names to keep whole, one a line: the main name, then its aliases.",
    ),
    "user_dict": Option(
        None,
        Values(str, "a jieba dictionary file, or a list of its lines", _is_file_or_list),
        "Extra words for jieba or rjieba, one a line: word, optional frequency, optional tag.",
    ),
    "stopwords": Option(
        None,
        Values(str, "'english', 'chinese', a file or a list of words", _is_file_or_list),
        "Words to drop: a file, or the built-in list english or chinese.",
    ),
    "lemmatize": Option(False, FLAG, "Reduce English words to their dictionary forms."),
    "phrases": Option(
        0,
        Values(
            int,
            f"True, False or a number of passes from 0 to {MAX_PHRASE_PASSES}",
            lambda v: isinstance(v, bool) or (is_whole(v) and 0 <= v <= MAX_PHRASE_PASSES),
        ),
        "Passes that join collocations: 1 finds new_york, 2 also new_york_times.",
    ),
    "column": Option(
        None,
        Values(
            str,
            "a column's name, or its number from 0 in a table without a header",
            lambda v: (isinstance(v, str) and bool(v.strip())) or (is_whole(v) and v >= 0),
        ),
        "The column that holds the text, in a CSV, TSV, xlsx or JSON Lines file.",
    ),
    "encoding": Option(
        None,
        Values(str, "the name of a text encoding, such as 'utf-8' or 'gb18030'", _is_encoding),
        "The encoding of the text files. By default it is detected.",
    ),
}
