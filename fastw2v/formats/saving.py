"""Saving vectors in the format that a file's name promises."""

from collections.abc import Sequence

from fastw2v.formats.format import Format
from fastw2v.formats.table import BINARY, FASTTEXT, FORMATS, NATIVE, TEXT
from fastw2v.io.atomic import StrPath, split_suffixes
from fastw2v.vectors.search import require_finite
from fastw2v.vectors.vectors import Vectors

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz")


def save(vectors: Vectors, path: StrPath) -> None:
    _save(vectors, path, _promised(path))


def save_word2vec(vectors: Vectors, path: StrPath, binary: bool | None) -> None:
    is_binary = _promised(path) is BINARY
    _save(vectors, path, BINARY if (is_binary if binary is None else binary) else TEXT)


def save_fasttext(vectors: Vectors, path: StrPath) -> None:
    _promised(path)  # Refuses an archive's name.
    _save(vectors, path, FASTTEXT)


def check_words_fit(words: Sequence[str], path: StrPath) -> None:
    """Raise now the ValueError that saving vectors of these words to `path` would raise."""
    _promised(path).check_words(words)


def keeps_everything(path: StrPath) -> bool:
    return _promised(path) is NATIVE


def _promised(path: StrPath) -> Format:
    suffix = split_suffixes(path)[0]
    if suffix in _ARCHIVE_SUFFIXES:
        raise ValueError(
            f"Cannot save {path}: archives are read but not written. To compress, end the name "
            "with .gz, .bz2, .xz or .zst, as in vectors.bin.gz."
        )
    return next((known for known in FORMATS if suffix in known.suffixes), NATIVE)


def _save(vectors: Vectors, path: StrPath, chosen: Format) -> None:
    vectors._inputs.check_output(path, may_replace_home=chosen is NATIVE)
    # Refuse what could not be loaded again.
    vectors._check_distinct()
    require_finite(vectors.vectors, vectors.words)
    chosen.write(vectors, path)
