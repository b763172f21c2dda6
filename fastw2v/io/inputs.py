"""The files that a result was made from, and the check that no writer replaces one of them."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from fastw2v.io.atomic import StrPath, check_writable

# A file's device, number, size and time, which it keeps when it is renamed.
_Identity = tuple[int, int, int, int]


@dataclass(frozen=True, repr=False)
class Inputs:
    """A result keeps these as `_inputs`, and calls `check_output` before it writes."""

    files: dict[str, _Identity] = field(default_factory=dict)
    home: dict[str, _Identity] = field(default_factory=dict)
    """The .fw2v file that the result was loaded from. Only the result itself may replace it."""

    @classmethod
    def of(cls, *sources: Any) -> "Inputs":
        """The files behind paths, lists of `Path`, open files, earlier results and `Inputs`.

        Anything else, such as None or a list of words, names no file. "-" is standard input.
        """
        files: dict[str, _Identity] = {}
        for source in sources:
            if isinstance(known := getattr(source, "_inputs", source), Inputs):
                files |= known.files | known.home
            elif isinstance(source, list | tuple):
                # Asking of each of a million token lists would take as long as reading them.
                paths = tuple(k for k in set(map(type, source)) if issubclass(k, os.PathLike))
                if paths:
                    files |= cls.of(*(item for item in source if isinstance(item, paths))).files
            elif type(source).__name__ in ("LineSentence", "Text8Corpus"):  # gensim's readers.
                files |= _identify(getattr(source, "source", None) or source.fname)
            else:
                files |= _identify(source)
        return cls(files)

    @classmethod
    def loaded_from(cls, path: StrPath) -> "Inputs":
        """For a result that holds all of a .fw2v file."""
        return cls(home=_identify(path))

    def __or__(self, other: "Inputs") -> "Inputs":
        return Inputs(self.files | other.files, self.home | other.home)

    def includes(self, source: Any) -> bool:
        return any(found in self.files.values() for found in _identify(source).values())

    def check_output(self, path: StrPath, *, may_replace_home: bool = False) -> None:
        """Refuse a path that cannot be written, or that leads to one of these files."""
        check_writable(path)
        if not os.path.isfile(path):
            return
        target = _identity(os.stat(path))
        for name, before in (self.files if may_replace_home else self.files | self.home).items():
            if target == before or target in _identify(name).values():
                raise ValueError(
                    f"The output {os.fspath(path)} is also an input, and would be overwritten. "
                    "Write to another path."
                )


def _identify(source: Any) -> dict[str, _Identity]:
    if isinstance(source, str) and source == "-":
        source = sys.stdin
    with suppress(OSError, ValueError):  # No such file, or a stream that has none.
        if isinstance(source, str | os.PathLike):
            name = os.path.join(os.getcwd(), os.path.expanduser(os.fsdecode(source)))
            return {name: _identity(os.stat(name))}
        if hasattr(source, "fileno"):
            identity = _identity(os.fstat(source.fileno()))
            return {f"<open file {identity}>": identity}
    return {}


def _identity(status: os.stat_result) -> _Identity:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
