"""What a source is: files, or items such as strings and token lists."""

import glob
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any, NamedTuple

_FILE_NAME = re.compile(r"[^\n]{1,255}\.(txt|csv|tsv|xlsx|jsonl|gz|bz2|xz|zst)", re.IGNORECASE)
_HAS_SUFFIX = re.compile(r"[^\n]{1,1024}\.\w{1,8}")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
# How many strings of a list are looked at to tell file names from texts.
_PROBES = 32


class File(NamedTuple):
    """A path or a binary stream."""

    content: str | IO[bytes]
    name: str


class Items(NamedTuple):
    """Strings and token lists, each one sentence."""

    items: Iterable[Any]
    name: str = "the corpus"


def resolve(source: Any, column: str | int | None = None) -> list[File] | Items:
    """The files that `source` names, in a fixed order, or else its items."""
    if isinstance(source, Items):
        return source
    if isinstance(source, str | os.PathLike):
        return _files([source])
    if isinstance(source, io.BufferedIOBase | io.RawIOBase):
        return [File(source, str(getattr(source, "name", "The stream")))]  # type: ignore[arg-type]
    if not isinstance(source, Iterable) or isinstance(source, bytes | bytearray | Mapping):
        raise TypeError(
            f"The corpus is of type {type(source).__name__}. Pass a path, a list of paths, or an "
            "iterable of strings or token lists."
        )
    if isinstance(source, list | tuple) and _are_paths(source):
        return _files(source)
    items: Iterator[Any] = iter(source)
    first = list(islice(items, 1))
    if first and isinstance(first[0], os.PathLike):
        return _files(sorted(chain(first, items), key=os.fspath))
    return Items(chain(first, items))


def _are_paths(items: list[Any] | tuple[Any, ...]) -> bool:
    probes = items[:_PROBES]
    if not probes or not all(isinstance(item, str | os.PathLike) for item in probes):
        return False
    return (
        any(isinstance(item, os.PathLike) for item in probes)
        or all(_FILE_NAME.fullmatch(item) for item in probes)
        or all(os.path.exists(item) and item.strip("./\\") for item in probes)
        or any(_HAS_SUFFIX.fullmatch(item) and os.path.isfile(item) for item in probes)
    )


def _files(paths: Iterable[Any]) -> list[File]:
    found = [file for path in paths for file in _expand(os.fsdecode(path))]
    return [File(path, "Standard input" if path == "-" else path) for path in found]


def _expand(path: str) -> list[str]:
    if not os.path.exists(path):
        path = os.path.expanduser(path) if "\0" not in path else path
    if os.path.isdir(path):
        if files := list(_walk(path, frozenset())):
            return files
        raise FileNotFoundError(f"The folder {path} has no files to read. Check the path.")
    if path == "-" or os.path.exists(path):
        return [path]
    is_pattern = re.fullmatch(r"[^\n\0]{1,1024}", path) and re.search(r"[*?[]", path)
    matches = sorted(glob.glob(path, recursive=True)) if is_pattern else []
    files = [
        file
        for match in matches
        if not _is_hidden(os.path.basename(match))
        for file in (_walk(match, frozenset()) if os.path.isdir(match) else [match])
    ]
    if files:
        return list(dict.fromkeys(files))
    raise FileNotFoundError(
        f"There is no file, folder or pattern match {path!r:.200}. Check the path; to read a "
        "string as text, put it in a list: [text]."
    )


def _is_hidden(name: str) -> bool:
    """Dot files, Office's lock files and what file managers leave behind."""
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES


def _walk(folder: str, above: frozenset[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in above:  # A link back to a folder being read.
        return
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        if _is_hidden(name):
            continue
        if os.path.isdir(path):
            yield from _walk(path, above | {real})
        elif os.path.isfile(path):
            yield path
        else:
            raise ValueError(f"{path} is a broken link, a pipe or a device. Move it elsewhere.")
