"""From a file, compressed or not, to bytes and to text."""

import codecs
import io
import os
import re
import stat
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from typing import IO, Any

BLOCK_BYTES = 1 << 20
# A compressed file may grow this many times over, once past the free allowance.
MAX_EXPANSION = 1_000
FREE_EXPANSION_BYTES = 1 << 30
MAX_LIST_BYTES = 1 << 30

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5hkscs", "cp1252"]
_COMPRESSED = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](1AY|\x17rE))|(?P<xz>\xfd7zXZ)|(?P<zst>\(\xb5/\xfd)"
)
_DOCUMENTS = {
    b"%PDF-": "a PDF document",
    b"{\\rtf": "an RTF document",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an old Office document (.xls or .doc)",
    b"PAR1\x15": "a Parquet table",
}
_SAY_ENCODING = "name its encoding, as in encoding='utf-16-le', 'gb18030' or 'cp1252'"


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back, which a pipe cannot do by seeking."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest
        self.consumed = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        self.consumed += len(data)
        return len(data)


def is_compressed(head: bytes) -> bool:
    return bool(_COMPRESSED.match(head))


def read_bytes(
    file: str | IO[bytes], name: str, span: tuple[int, int] | None = None
) -> Generator[bytes, None, None]:
    """The content of a path or binary stream in blocks, decompressed. "-" is standard input."""
    with ExitStack() as stack:
        size = 0
        if file == "-":
            stream: IO[bytes] = sys.stdin.buffer
        elif isinstance(file, str):
            stream = stack.enter_context(open(file, "rb"))
            size = _size(stream)
        else:
            stream = file
        if span:
            yield from _read_span(stream, *span, name)
            return
        head = _read_head(stream)
        if packed := _COMPRESSED.match(head):
            yield from _decompress(_Rejoined(head, stream), str(packed.lastgroup), name)
        else:
            while head:
                yield head
                head = stream.read(BLOCK_BYTES)
        if size and max(size, stream.tell()) > _size(stream):
            raise cut_short(name)


def _read_head(stream: IO[bytes]) -> bytes:
    """A whole block, which an unbuffered pipe does not give at once."""
    head = stream.read(BLOCK_BYTES)
    while isinstance(stream, io.RawIOBase) and (more := stream.read(BLOCK_BYTES - len(head))):
        head += more
    return head


def _read_span(stream: IO[bytes], start: int, stop: int, name: str) -> Iterator[bytes]:
    stream.seek(start)
    while left := stop - stream.tell():
        if not (block := stream.read(min(left, BLOCK_BYTES))):
            raise cut_short(name)
        yield block


def _size(stream: IO[bytes]) -> int:
    status = os.fstat(stream.fileno())
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


def cut_short(name: str) -> OSError:
    return OSError(f"{name} was cut short while it was being read. Try again once it is complete.")


def _decompress(packed: _Rejoined, kind: Any, name: str) -> Iterator[bytes]:
    from xopen import xopen

    total = 0
    stream: Any
    with xopen(io.BufferedReader(packed), "rb", threads=0, format=kind) as stream:
        while True:
            block = bytearray()
            try:
                while piece := stream.read1(min(1 << 16, BLOCK_BYTES - len(block))):
                    block += piece
            except MemoryError:
                raise
            except Exception as error:  # Each decompressor has error classes of its own.
                if block:  # A reader with a limit may need no more than this.
                    yield bytes(block)
                raise ValueError(
                    f"{name} is cut short or damaged after {total + len(block):,} bytes of text "
                    f"({error}). Fetch or compress it again."
                ) from error
            if not block:
                return
            total += len(block)
            check_expansion(packed.consumed, total, name, "Unpack it first")
            yield bytes(block)


def check_expansion(packed: int, unpacked: int, name: str, remedy: str) -> None:
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise ValueError(
            f"{name} expands to over {MAX_EXPANSION:,} times its size, which real text does not. "
            f"{remedy} if it is what you meant to read."
        )


def detect_encoding(head: bytes, name: str, encoding: str | None = None) -> str:
    """The codec for a file that starts with `head`. A file that is not text is an error."""
    for magic, kind in _DOCUMENTS.items():
        if head.startswith(magic):
            raise ValueError(f"{name} is {kind}, not text. Save it as plain text or leave it out.")
    if head[257:263] in (b"ustar\0", b"ustar "):
        raise ValueError(f"{name} is a tar archive, not text. Unpack it and pass the folder.")
    if encoding is None and _is_utf8(head):
        return "utf-8"
    if encoding is None:
        import chardet

        # Leading lines of plain ASCII say nothing, and could fill all that chardet looks at.
        telling = re.search(rb"[\x00\x80-\xff]", head)
        start = 0 if b"\0" in head or not telling else max(0, telling.start() - 1000)
        guess = chardet.detect(
            head[start:], no_match_encoding="utf-8", include_encodings=_ENCODINGS
        )
        if (encoding := guess["encoding"]) is None:
            raise not_text(name)
    codec = codecs.lookup(encoding).name
    return "utf-8" if codec == "utf-8-sig" else codec


def is_self_evident(head: bytes) -> bool:
    """Whether the bytes alone leave no doubt about their encoding."""
    is_marked = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return is_marked or _is_utf8(head)


def _is_utf8(head: bytes) -> bool:
    """UTF-8 with a damaged byte must get its error, not be read as another encoding."""
    if b"\0" in head:
        return False
    if head.isascii() or head.startswith(codecs.BOM_UTF8):
        return True
    text, used = codecs.utf_8_decode(head, "ignore", len(head) < BLOCK_BYTES)
    unread = used - len(text.encode())
    accented = len(text) - len(text.encode("ascii", "ignore"))
    return unread <= accented


def not_text(place: str) -> ValueError:
    return ValueError(
        f"{place} is not text, or is UTF-16 without a byte order mark. "
        f"Leave the file out, or {_SAY_ENCODING}."
    )


def undecodable(place: str, encoding: str) -> ValueError:
    return ValueError(
        f"{place} has bytes that are not valid {encoding}. Repair the file, or {_SAY_ENCODING}."
    )


def decode(blocks: Iterable[bytes], encoding: str, name: str) -> Iterator[str]:
    """Decode strictly. Every line end becomes LF, and byte order marks go."""
    decoder = codecs.getincrementaldecoder(encoding)()
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    for block in chain(filter(None, blocks), [b""]):
        state = decoder.getstate()
        try:
            text = newlines.decode(decoder.decode(block, not block), not block)
        except UnicodeError as error:
            decoder.setstate(state)
            decoder.errors = "ignore"
            if not isinstance(error, UnicodeDecodeError):
                raise not_text(name) from None
            good = block[: max(0, len(block) - len(error.object) + error.start)]
            line += newlines.decode(decoder.decode(good) if good else "", True).count("\n")
            raise undecodable(f"{name}, line {line:,},", encoding) from None
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise not_text(f"{name}, line {line:,},")
        line += text.count("\n")
        yield text.replace("\ufeff", "")


def read_lines(path: str | os.PathLike[str], encoding: str | None = None) -> list[str]:
    """The lines of a small text file, blank ones included, without their line ends."""
    name = os.fspath(path)
    parts, size = [], 0
    with closing(read_bytes(name, name)) as blocks:
        head = next(blocks, b"")
        for part in decode(chain([head], blocks), detect_encoding(head, name, encoding), name):
            parts.append(part)
            if (size := size + len(part)) > MAX_LIST_BYTES:
                raise ValueError(f"{name} is over 1 GB, too large for a list. Check the path.")
    text = "".join(parts).removesuffix("\x1a")
    return text.removesuffix("\n").split("\n") if text else []
