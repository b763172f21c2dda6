"""Commands that take vectors also take a raw text, and train on it first."""

import os
import re
from typing import TYPE_CHECKING, Any

import fastw2v
from fastw2v.cli import files
from fastw2v.cli.results import tell

if TYPE_CHECKING:
    from fastw2v.vectors.vectors import Vectors

_DECIMALS = re.compile(rb"([\s,;]-?\d+[.,]\d[-+e\d]*){2}")
_HEAD_BYTES = 1024


def is_text(path: str) -> bool:
    """A folder, or a .txt file that holds no vectors, whole or damaged."""
    from fastw2v.formats.table import FORMATS
    from fastw2v.io.atomic import split_suffixes
    from fastw2v.io.streams import open_file

    if not os.path.isfile(path) or split_suffixes(path)[0] != ".txt":
        return os.path.isdir(path)
    with open_file(path, path) as content:
        has_numbers = _DECIMALS.search(content.peek(_HEAD_BYTES).replace(b"\0", b""))
        return not has_numbers and not any(known.recognises(content) for known in FORMATS)


def files_of(path: str) -> list[str]:
    return files.corpus_files([path]) if os.path.isdir(path) else [path]


def load_or_train(path: str, loading: dict[str, Any], **options: Any) -> "Vectors":
    """`options` are for training."""
    if not is_text(path):
        return files.load_vectors(path, loading)
    if unusable := [name for name, value in loading.items() if value and name != "encoding"]:
        raise ValueError(f"{path} is a text, and --{unusable[0]} is for vectors. Leave it out.")
    tell(f"Training on {path}...")
    return fastw2v.train(path, encoding=loading["encoding"], **options)
