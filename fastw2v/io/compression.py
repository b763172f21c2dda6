"""gzip, bzip2, xz and Zstandard, known by their content and expanded within a limit."""

import io
import re
from collections.abc import Iterator
from typing import Any

# A compressed file may grow this many times over, once past the free allowance.
MAX_EXPANSION = 1_000
FREE_EXPANSION_BYTES = 1 << 30

_MAGIC = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](1AY|\x17rE))|(?P<xz>\xfd7zXZ)|(?P<zst>\(\xb5/\xfd)"
)


def compression_of(head: bytes) -> str | None:
    found = _MAGIC.match(head)
    return found.lastgroup if found else None


def decompress(packed: io.RawIOBase, kind: Any, name: str) -> Iterator[bytes]:
    from xopen import xopen

    total = 0
    stream: Any
    with xopen(io.BufferedReader(packed), "rb", threads=0, format=kind) as stream:
        while True:
            try:
                piece = stream.read1(1 << 16)
            except MemoryError:
                raise
            except Exception as error:  # Each decompressor has error classes of its own.
                raise ValueError(
                    f"{name} is cut short or damaged after {total:,} bytes of text ({error}). "
                    "Fetch or compress it again."
                ) from error
            if not piece:
                return
            check_expansion(packed.tell(), total := total + len(piece), name)
            yield piece


def check_expansion(packed: int, unpacked: int, name: str) -> None:
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise ValueError(
            f"{name} expands to over {MAX_EXPANSION:,} times its size, which real text does not. "
            "Unpack it first if it is what you meant to read."
        )
