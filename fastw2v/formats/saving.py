"""Saving vectors: the format that a file's name promises, and the word2vec writers."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import orjson

from fastw2v._util.limits import MAX_WORD_BYTES
from fastw2v.formats.native import write_native
from fastw2v.io.atomic import StrPath, atomic_open
from fastw2v.vectors.search import require_finite, row_blocks
from fastw2v.vectors.vectors import Vectors

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_WORD2VEC_SUFFIXES = (".bin", ".txt", ".vec")
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz")
_UNWRITABLE = re.compile(r"[ \t-\r\ud800-\udfff]")
# Small writes stay in the cache, and spare the kernel finding large runs of free pages.
_NUMBERS_PER_WRITE = 1 << 14
# The one float32 whose shortest text, read through a float64, rounds to its neighbour.
_ROUNDS_TWICE = np.uint32(0x15AE43FD).view(np.float32)


def check_words_fit(words: Sequence[str], path: StrPath) -> None:
    """Raise now the ValueError that saving vectors of these words to `path` would raise."""
    _check_savable(Vectors([], np.empty((0, 1))), path)
    if _suffixes(path)[0] in _WORD2VEC_SUFFIXES:
        _encode_words(list(words))


def save(vectors: Vectors, path: StrPath) -> None:
    suffix, compression = _suffixes(path)
    if suffix in _WORD2VEC_SUFFIXES:
        return save_word2vec(vectors, path, None)
    vectors._inputs.check_output(path, may_replace_home=True)
    _check_savable(vectors, path)
    if compression is None:
        return write_native(vectors, path)
    with _open_output(path) as file, tempfile.TemporaryDirectory() as folder:
        write_native(vectors, Path(folder, "plain"))
        with open(Path(folder, "plain"), "rb") as plain:
            shutil.copyfileobj(plain, file)


def save_word2vec(vectors: Vectors, path: StrPath, binary: bool | None) -> None:
    if binary is None:
        binary = _suffixes(path)[0] == ".bin"
    vectors._inputs.check_output(path)
    _check_savable(vectors, path)
    words, matrix = _encode_words(vectors.words), vectors._matrix
    format_rows = _binary_rows if binary else _text_rows
    with _open_output(path) as file:
        file.write(b"%d %d\n" % matrix.shape)
        for block in row_blocks(matrix, _NUMBERS_PER_WRITE):
            file.write(format_rows(words[block], np.asarray(matrix[block], "<f4")))


def _suffixes(path: StrPath) -> tuple[str, str | None]:
    """The format's suffix and the compression: (".bin", "gz") for v.bin.gz."""
    name = Path(Path(path).name.lower())
    if name.suffix in _COMPRESSIONS:
        return Path(name.stem).suffix, name.suffix[1:]
    return name.suffix, None


def _check_savable(vectors: Vectors, path: StrPath) -> None:
    """Refuse what could not be loaded again."""
    if _suffixes(path)[0] in _ARCHIVE_SUFFIXES:
        raise ValueError(
            f"Cannot save {path}: archives are read but not written. To compress, end the name "
            "with .gz, .bz2, .xz or .zst, as in vectors.bin.gz."
        )
    vectors._check_distinct()
    require_finite(vectors._matrix, vectors.words)


@contextmanager
def _open_output(path: StrPath) -> Iterator[IO[bytes]]:
    compression = _suffixes(path)[1]
    with atomic_open(path) as file:
        if compression is None:
            yield file
        else:
            from xopen import xopen

            with xopen(file, "wb", threads=0, format=compression) as packed:
                yield packed


def _encode_words(words: list[str]) -> list[bytes]:
    if _UNWRITABLE.search("".join(words)) or not all(words):
        word = next(word for word in words if not word or _UNWRITABLE.search(word))
        raise ValueError(
            f"The word2vec formats cannot hold the word {word!r:.80}, as a word there is UTF-8 "
            f"text that ends at whitespace. Rename it to {_UNWRITABLE.sub('_', word) or '_'!r:.80},"
            " or use the native format: save('vectors.fw2v')."
        )
    encoded = "\n".join(words).encode().split(b"\n") if words else []
    if len(longest := max(encoded, key=len, default=b"")) > MAX_WORD_BYTES:
        raise ValueError(
            f"The word {longest.decode()[:40]!r}... is over the limit of {MAX_WORD_BYTES:,} bytes."
            " Shorten it, or use the native format: save('vectors.fw2v')."
        )
    return encoded


def _binary_rows(words: list[bytes], rows: np.ndarray) -> bytes:
    parts = [b"", b" ", b"", b"\n"] * len(words)
    parts[0::4] = words
    parts[2::4] = rows.view(f"V{rows[0].nbytes}").ravel().tolist()
    return b"".join(parts)


def _text_rows(words: list[bytes], rows: np.ndarray) -> bytes:
    if (np.abs(rows) == _ROUNDS_TWICE).any():
        rows = rows.astype(np.float64)
    lists = (orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY) for row in rows)
    return b"".join(
        b"%b %b\n" % (word, numbers[1:-1].replace(b",", b" "))
        for word, numbers in zip(words, lists, strict=True)
    )
