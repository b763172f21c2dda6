"""What a file format provides. `table.py` lists the formats."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fastw2v.io.atomic import StrPath
from fastw2v.io.streams import Content
from fastw2v.vectors.vectors import Vectors


class Request(NamedTuple):
    """The arguments of `load`, and a list for the warnings that it will give."""

    path: str
    is_plain: bool
    """Whether the content is the whole of the regular file at `path`, as it lies there."""
    limit: int | None
    mmap: bool
    binary: bool | None
    encoding: str | None
    warnings: list[str]


class Format(NamedTuple):
    recognises: Callable[[Content], bool]
    read: Callable[[Content, Request], Vectors]
    write: Callable[[Vectors, StrPath], None]
    suffixes: tuple[str, ...]
    """The names for which `save` chooses this format."""
    check_words: Callable[[Sequence[str]], object] = lambda words: None
    """Raises ValueError for a word that the format cannot hold."""
