"""What one sentence of a source may be: a text, or a list of strings or of integers."""

from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

from fastw2v._util.limits import MAX_WORD_BYTES
from fastw2v._util.options import is_whole
from fastw2v._util.words import INT64
from fastw2v.io.columns import is_missing
from fastw2v.io.integer_lists import IntegerLists, too_large

Item = str | list[Any] | IntegerLists
StandIn = Callable[[Any, bool], Any]
"""Gives a string for any token, or an integer if its second argument is true."""

_MIXED_REMEDY = "Make them all one kind, as in [str(token) for token in tokens]."


def long_word(place: str) -> ValueError:
    return ValueError(
        f"{place} has a word of over {MAX_WORD_BYTES:,} bytes. If the text has no spaces, as in "
        "Chinese, pass tokenizer='jieba'; otherwise remove that word."
    )


def mixed_kinds(place: str) -> TypeError:
    return TypeError(f"{place} mixes integer tokens with strings. {_MIXED_REMEDY}")


def has_integers(item: Item) -> bool:
    return isinstance(item, IntegerLists) or (len(item) > 0 and is_whole(item[0]))


def as_item(item: Any, position: int, name: str) -> Item:
    """Any other collection of tokens becomes a list. The tokens are not looked at."""
    item = item.as_py() if hasattr(item, "as_py") else item  # A row of a pyarrow column.
    if hasattr(item, "tolist") and isinstance(tokens := item.tolist(), list):
        return tokens
    if type(item) is list or isinstance(item, str | IntegerLists):
        return item
    if is_missing(item):
        return ""
    if not isinstance(item, Iterable) or isinstance(item, bytes | bytearray | Mapping | Set):
        remedy = " If all are the tokens of one sequence, pass [tokens]." * is_whole(item)
        raise TypeError(
            f"Item {position:,} of {name} is of type {type(item).__name__} ({item!r:.60}), but "
            f"each must be a string or a list of tokens. Convert it or leave it out.{remedy}"
        )
    return list(item)


def checked_item(item: Any, position: int, name: str, integers: bool | None = None) -> Item:
    """An item whose tokens are all `integers` or all not; by default, as its first is."""
    item, place = as_item(item, position, name), f"Item {position:,} of {name}"
    integers = has_integers(item) if integers is None else integers
    if not isinstance(item, list) and item and has_integers(item) != integers:
        raise mixed_kinds(f"{place}, with those before it,")
    if isinstance(item, IntegerLists):
        return item
    if integers:
        _check_kinds(item, place, is_whole)
        if not all(int(token) in INT64 for token in item):
            raise too_large(place)
        return item or []
    tokens = [item] if isinstance(item, str) else item
    try:
        size = len("".join(tokens).encode())
    except TypeError:
        _check_kinds(tokens, place, lambda token: isinstance(token, str))
        raise
    except UnicodeEncodeError:
        raise ValueError(
            f"{place} has a lone surrogate, left by bytes that were decoded wrongly. "
            "Read its source with the right encoding."
        ) from None
    is_long = size > MAX_WORD_BYTES and isinstance(item, list)
    if is_long and max(len(token.encode()) for token in tokens) > MAX_WORD_BYTES:
        raise long_word(place)
    return item


def _check_kinds(tokens: Iterable[Any], place: str, is_right: Callable[[Any], bool]) -> None:
    for token in tokens:
        if is_right(token):
            continue
        found = f"{place} has a token of type {type(token).__name__} ({token!r:.60})"
        if isinstance(token, str) or is_whole(token):
            problem = f"{found}, which mixes integers with strings. {_MIXED_REMEDY}"
        else:
            problem = (
                f"{found}, but tokens must be strings or integers. Drop any missing values, and "
                "convert the rest with str() or int()."
            )
        raise TypeError(problem) from None
