"""Writing word2vec's binary and text files."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import orjson

from fastw2v._util.limits import MAX_WORD_BYTES
from fastw2v._util.words import are_integers
from fastw2v.io.atomic import StrPath, atomic_compressed
from fastw2v.vectors.search import row_blocks
from fastw2v.vectors.vectors import Vectors

_UNWRITABLE = re.compile(r"[ \t-\r\ud800-\udfff]")
# Small writes stay in the cache, and spare the kernel finding large runs of free pages.
_NUMBERS_PER_WRITE = 1 << 14
# The one float32 whose shortest text, read through a float64, rounds to its neighbour.
_ROUNDS_TWICE = np.uint32(0x15AE43FD).view(np.float32)


def write_binary(vectors: Vectors, path: StrPath) -> None:
    _write(vectors, path, _binary_rows)


def write_text(vectors: Vectors, path: StrPath) -> None:
    _write(vectors, path, _text_rows)


def _write(
    vectors: Vectors, path: StrPath, spell: Callable[[list[bytes], np.ndarray], bytes]
) -> None:
    words, matrix = encode(vectors.words), vectors.vectors
    with atomic_compressed(path) as file:
        file.write(b"%d %d\n" % matrix.shape)
        for block in row_blocks(matrix, _NUMBERS_PER_WRITE):
            file.write(spell(words[block], np.asarray(matrix[block], "<f4")))


def encode(words: Sequence[Any]) -> list[bytes]:
    """The words as they stand in a file. One that would not be read back is a ValueError."""
    if are_integers(words):
        return [b"%d" % word for word in words]
    if _UNWRITABLE.search("".join(words)) or not all(words):
        word = next(word for word in words if not word or _UNWRITABLE.search(word))
        raise ValueError(
            f"The word2vec formats cannot hold the word {word!r:.80}, as a word there is UTF-8 "
            f"text that ends at whitespace. Rename it to {_UNWRITABLE.sub('_', word) or '_'!r:.80},"
            " or end the file's name with .fw2v, for the native format."
        )
    encoded = "\n".join(words).encode().split(b"\n") if words else []
    if len(longest := max(encoded, key=len, default=b"")) > MAX_WORD_BYTES:
        raise ValueError(
            f"The word {longest.decode()[:40]!r}... is over the limit of {MAX_WORD_BYTES:,} bytes."
            " Shorten it, or end the file's name with .fw2v, for the native format."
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
