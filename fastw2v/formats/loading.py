"""`load`: any supported file, told by its content."""

import os

from fastw2v.formats.atomic import StrPath
from fastw2v.formats.native import read_native
from fastw2v.vectors import Vectors


def load(path: StrPath, *, limit: int | None = None, mmap: bool = False) -> Vectors:
    """Load a `.fw2v` file."""
    return read_native(path, os.fspath(path), limit, mmap)
