"""What a source is: files, or items such as strings and token lists."""

import glob
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from fastw2v.io import columns, tables
from fastw2v.io.columns import Column

_FILE_NAME = re.compile(r"[^\n]{1,255}\.(txt|csv|tsv|xlsx|jsonl|gz|bz2|xz|zst)", re.IGNORECASE)
_HAS_SUFFIX = re.compile(r"[^\n]{1,1024}\.\w{1,8}")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
# How many strings of a list are looked at to tell file names from texts.
_PROBES = 32


class File(NamedTuple):
    """A path or a binary stream."""

    content: str | IO[bytes]
    name: str
    span: tuple[int, int] | None = None  # Only these bytes, which are in this encoding.
    encoding: str | None = None


class Files(NamedTuple):
    """Files that have already been found."""

    files: list[File]


class Items(NamedTuple):
    """Strings and token lists, each one sentence."""

    items: Iterable[Any]
    name: str = "the corpus"


def is_saved_file(source: Any) -> bool:
    """Whether `source` is the path of a file in fastw2v's own format."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):
        return False
    with open(source, "rb") as file:
        if b"\0" not in file.read(8):  # Spares plain text the import.
            return False
    from fastw2v.io.container import is_container

    return is_container(source)


def shares(source: Any, n: int, pipeline: Any = None) -> list[Files | Items]:
    """See `fastw2v.corpus.dividing.shares`."""
    from fastw2v.corpus import dividing as sharing

    return sharing.shares(source, n, pipeline)


def resolve(source: Any, column: Column | None, column_is_optional: bool) -> list[File] | Items:
    """The files that `source` names, in a fixed order, or else its items."""
    if isinstance(source, Items):
        return source
    if isinstance(source, Files):
        return source.files
    if hasattr(source, "columns") and hasattr(source, "iloc"):
        return _frame_column(source, column)
    if isinstance(source, str | os.PathLike):
        return _files([source])
    if isinstance(source, io.TextIOBase):
        return [File(io.BufferedReader(_Encoder(source)), _stream_name(source), None, "utf-8")]
    if isinstance(source, io.BufferedIOBase | io.RawIOBase):
        return [File(source, _stream_name(source))]  # type: ignore[arg-type]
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
    items = chain(first, items)
    if (first and isinstance(first[0], Mapping) and column is not None) or (
        column is not None and not column_is_optional
    ):
        return Items(tables.record_column(items, "the corpus", column))
    return Items(items)


class _Encoder(io.RawIOBase):
    """An open text file as UTF-8, so that it is read as any other file is."""

    def __init__(self, text: io.TextIOBase) -> None:
        self._text, self._ready = text, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (size := self._ready.readinto(buffer)):
            self._ready = io.BytesIO(self._text.read(len(buffer)).encode("utf-8", "surrogatepass"))
            size = self._ready.readinto(buffer)
        return size


def _stream_name(stream: Any) -> str:
    name = getattr(stream, "name", None)
    return name if name and isinstance(name, str) else "The stream"


def _frame_column(frame: Any, column: Column | None) -> Items:
    names = list(frame.columns)
    position = None if column is None else columns.match_column(names, column, "The DataFrame")
    if position is None:
        raise columns.missing_column("The DataFrame", names, column)
    return Items(map(columns.cell_text, frame.iloc[:, position]), f"the column {column!r}")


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
