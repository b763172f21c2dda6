"""The text options, as `Corpus`, `train`, `tokenize` and the command line take them."""

import codecs
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, TypedDict

from fastw2v._util.options import FLAG, Option, Values, is_whole, table_of
from fastw2v.text.tokenizers import TOKENIZERS
from fastw2v.text.words import has_lemmas

MAX_PHRASE_PASSES = 5

TokenizerFunction = Callable[[str], Iterable[str]]
WordList = str | os.PathLike[str] | Iterable[str]
NameList = WordList | Iterable[Iterable[str]] | Mapping[str, Iterable[str] | None]


def _is_file_or_list(value: Any) -> bool:
    return isinstance(value, os.PathLike | Iterable) and not isinstance(value, bytes)


def _is_encoding(value: Any) -> bool:
    try:
        return isinstance(codecs.getincrementaldecoder(value)().decode(b""), str)
    except (LookupError, TypeError, ValueError):
        return False


class CuttingOptions(TypedDict, total=False):
    """How a text becomes tokens."""

    tokenizer: Annotated[
        str | TokenizerFunction | None,
        Option(
            None,
            Values(
                str,
                f"one of {', '.join(map(repr, TOKENIZERS))}, or a function from text to tokens",
                lambda v: callable(v) or (isinstance(v, str) and v in TOKENIZERS),
            ),
            f"How text is cut into words: {', '.join(TOKENIZERS)}. By default, prose gets words, "
            "Chinese gets jieba, and text that is already tokens is left as it is.",
        ),
    ]
    names: Annotated[
        NameList | None,
        Option(
            None,
            Values(str, "'auto', a file, a list of names, or {name: [aliases]}", _is_file_or_list),
            "File of names to keep whole, one a line: the main name, then its aliases. With auto, "
            "the names of people are found in the text.",
        ),
    ]
    user_dict: Annotated[
        WordList | None,
        Option(
            None,
            Values(str, "a jieba dictionary file, or a list of its lines", _is_file_or_list),
            "Extra words for jieba or rjieba, one a line: word, optional frequency, optional tag.",
        ),
    ]
    stopwords: Annotated[
        WordList | None,
        Option(
            None,
            Values(str, "'english', 'chinese', a file or a list of words", _is_file_or_list),
            "Words to drop: a file, or the built-in list english or chinese.",
        ),
    ]
    lemmatize: Annotated[
        bool | str | None,
        Option(
            False,
            Values(
                str,
                "True for English, or the code of a language that simplemma has, such as 'de'",
                lambda v: has_lemmas(v) if isinstance(v, str) else FLAG.accepts(v),
            ),
            "Reduce words to their dictionary forms, in English or in the language of this code.",
        ),
    ]
    phrases: Annotated[
        int | None,
        Option(
            0,
            Values(
                int,
                f"True, False or a number of passes from 0 to {MAX_PHRASE_PASSES}",
                lambda v: isinstance(v, bool) or (is_whole(v) and 0 <= v <= MAX_PHRASE_PASSES),
            ),
            "Passes that join collocations: 1 finds new_york, 2 also new_york_times.",
        ),
    ]


class TextOptions(CuttingOptions, total=False):
    """Also where in a file the text is."""

    column: Annotated[
        str | int | None,
        Option(
            None,
            Values(
                str,
                "a column's name, or its number from 0 in a table without a header",
                lambda v: (isinstance(v, str) and bool(v.strip())) or (is_whole(v) and v >= 0),
            ),
            "The column that holds the text, in a CSV, TSV, xlsx or JSON Lines file.",
        ),
    ]
    encoding: Annotated[
        str | None,
        Option(
            None,
            Values(str, "the name of a text encoding, such as 'utf-8' or 'gb18030'", _is_encoding),
            "The encoding of the text files. By default it is detected.",
        ),
    ]


TEXT_OPTIONS = table_of(TextOptions)
