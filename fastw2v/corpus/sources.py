"""What a source is: files, or items such as strings and token lists."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from typing import IO, Any, NamedTuple, cast

from fastw2v.corpus import folders
from fastw2v.io import arrow, columns, integer_lists
from fastw2v.io.columns import Column


class File(NamedTuple):
    """A path or a binary stream; or texts that stood between paths in a list."""

    content: "str | IO[bytes] | Items"
    name: str
    span: tuple[int, int] | None = None  # Only these bytes, which are in this encoding.
    encoding: str | None = None
    part: arrow.Part | None = None  # Only this part of an Arrow file's rows.


class Files(NamedTuple):
    """Files that have already been found."""

    files: list[File]


class Items(NamedTuple):
    """Strings and token lists, each one sentence, and batches of `IntegerLists`."""

    items: Iterable[Any]
    name: str = "the corpus"


def name_of(found: list[File] | Items) -> str:
    return found[0].name if isinstance(found, list) and len(found) == 1 else "The corpus"


def is_saved_file(source: Any) -> bool:
    """Whether `source` is the path of a file in fastw2v's own format."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):
        return False
    with open(source, "rb") as file:
        if b"\0" not in file.read(8):  # Spares plain text the import.
            return False
    from fastw2v.io.container import is_container

    return is_container(source)


def resolve(source: Any, column: Column | None, column_is_optional: bool) -> list[File] | Items:
    """The files that `source` names, in a fixed order, or else its items."""
    if isinstance(source, Items):
        return source
    if isinstance(source, Files):
        return source.files
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return _frame_column(source, column)
    if isinstance(source, str | os.PathLike):
        return _files(source)
    if isinstance(source, io.TextIOBase):
        return [File(cast(IO[bytes], _Encoder(source)), _stream_name(source), None, "utf-8")]
    if isinstance(source, io.BufferedIOBase | io.RawIOBase):
        return [File(source, _stream_name(source))]  # type: ignore[arg-type]
    if (arrays := arrow.arrays_of(source, column, column_is_optional)) is not None:
        return Items(columns.restore_lists(arrow.cells(arrays, arrow.NAME), arrow.NAME))
    if integer_lists.is_integer_matrix(source) and (column is None or column_is_optional):
        return Items(integer_lists.rows_of(source))
    if not isinstance(source, Iterable) or isinstance(source, bytes | bytearray | Mapping):
        raise TypeError(
            f"The corpus is of type {type(source).__name__}. Pass a path, a list of paths, or an "
            "iterable of strings or token lists."
        )
    # Among token lists, looking for paths would take a twentieth of the reading's time.
    if isinstance(source, list | tuple) and source and not isinstance(source[0], list):
        if any(issubclass(kind, os.PathLike) for kind in set(map(type, source))):
            return _files_and_texts(source)
        _check_are_texts(source)
    items: Iterator[Any] = iter(source)
    first = list(islice(items, 1))
    if first and isinstance(first[0], os.PathLike):
        paths = [*first, *items]  # As from Path.glob, whose order is not fixed.
        return _files_and_texts(paths if isinstance(source, map) else sorted(paths, key=str))
    items = chain(first, items)
    if first and hasattr(type(first[0]), "columns"):  # A table that comes in parts.
        parts = (cast(Items, resolve(part, column, column_is_optional)) for part in items)
        return Items(chain.from_iterable(part.items for part in parts))
    if (first and isinstance(first[0], Mapping) and column is not None) or (
        column is not None and not column_is_optional
    ):
        items = columns.record_column(items, "the corpus", column)
    elif not hasattr(source, "iloc"):
        return Items(items)
    return Items(columns.restore_lists(items, "The corpus"))


class _Encoder(io.RawIOBase):
    """An open text file as UTF-8, so that it is read as any other file is."""

    def __init__(self, text: io.TextIOBase) -> None:
        self._text, self._ready = text, io.BytesIO()

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._text.fileno()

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
    cells = map(columns.cell_text, frame.iloc[:, position])
    return Items(columns.restore_lists(cells, "The DataFrame"), f"the column {column!r}")


def _check_are_texts(items: list[Any] | tuple[Any, ...]) -> None:
    if all(isinstance(s, str) and s.strip("./\\") and os.path.exists(s) for s in items):
        raise ValueError(
            f"Every string in the list names a file or folder, such as {items[0]!r}, but in a list "
            "a string is text. To read the files, pass map(Path, names), with Path from pathlib. "
            "To read the strings as text, pass iter(texts)."
        )


def _files_and_texts(items: Iterable[Any]) -> list[File]:
    files = []
    for are_paths, group in groupby(items, lambda item: isinstance(item, os.PathLike)):
        if are_paths:
            files += [file for path in group for file in _files(path)]
        else:
            files.append(File(Items(list(group)), "A text in the list"))
    return files


def _files(path: str | os.PathLike[str]) -> list[File]:
    found = folders.expand(os.fsdecode(path))
    return [File(name, "Standard input" if name == "-" else name) for name in found]
