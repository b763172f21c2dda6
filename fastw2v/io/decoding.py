"""The one way from a file's bytes to its text."""

import codecs
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from fastw2v.io import encodings, streams
from fastw2v.io.streams import Content

MAX_LIST_BYTES = 1 << 30
_START_BYTES = 1 << 18
# Stands for each byte that does not decode. No sound text holds a lone surrogate.
_BAD = "\udcfe"
_STRAY = re.compile(f"{_BAD}|\0+")


def _mark(error: Any) -> tuple[str, int]:
    return _BAD * (error.end - error.start), error.end


codecs.register_error("fastw2v.mark", _mark)


class TextFile:
    """An open file, to be read once: by `utf8`, `text` or `lines`.

    Without `encoding`, that is detected where the file stops being plain ASCII. Bytes that do
    not decode are an error, unless the file is `forgiving` and they are few. A few
    NULs are always dropped.
    """

    def __init__(self, content: Content, encoding: str | None, *, forgiving: bool = False) -> None:
        self.content, self.name = content, content.name
        self._encoding, self._forgiving = encoding, forgiving

    @cached_property
    def encoding(self) -> str | None:
        """The codec, or None if the first block does not tell."""
        head = self.content.peek(streams.BLOCK_BYTES)
        encodings.check_is_text(head, self.name)
        if self._encoding is None and encodings.is_plain(head):
            return None
        codec = codecs.lookup(self._encoding or encodings.detect_encoding(head, self.name)).name
        return "utf-8" if codec == "utf-8-sig" else codec

    @cached_property
    def start(self) -> str:
        """The first lines, to tell the kind of file by. They are still to be read."""
        head = self.content.peek(_START_BYTES)
        text = head.decode(self.encoding or "utf-8", "ignore").replace("\ufeff", "")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return text if len(head) < _START_BYTES else text[: text.rfind("\n") + 1] or text

    def utf8(self) -> Iterator[bytes]:
        """Blocks of valid UTF-8, with line ends and byte order marks as they were."""
        return (raw for raw, _ in self._decoded())

    def text(self) -> Iterator[str]:
        """Blocks of text in which every line ends in LF."""
        after_return = False
        for raw, text in self._decoded():
            if b"\r" in raw or after_return:
                text = _with_line_feeds(raw.removeprefix(b"\n") if after_return else raw).decode()
                after_return = raw.endswith(b"\r") or (after_return and not raw)
            elif not text:
                text = raw.decode()
            yield text.replace("\ufeff", "") if "\ufeff" in text else text

    def lines(self) -> Iterator[str]:
        """The lines, blank ones included, without their ends."""
        return chain.from_iterable(_whole_lines(self.text()))

    def _decoded(self) -> Iterator[tuple[bytes, str]]:
        """Each block as UTF-8, and also as text unless it is plain ASCII."""
        encoding, decoder = self.encoding, None
        line, dropped, first_line = 1, 0, 0
        for block in iter(partial(self.content.read, streams.BLOCK_BYTES), b""):
            if decoder is None and encoding in (None, "utf-8") and encodings.is_plain(block):
                line += _count_lines(block)
                yield block, ""
                continue
            if decoder is None:
                ahead = block + self.content.peek(streams.BLOCK_BYTES)
                encoding = encoding or encodings.detect_encoding(ahead, self.name)
                decoder = codecs.getincrementaldecoder(encoding)("fastw2v.mark")
            if block.endswith(b"\r") and self.content.peek(1) == b"\n":
                block += self.content.read(1)
            carried = decoder.getstate()[0]
            try:
                text = decoder.decode(block, not self.content.peek(1))
            except UnicodeError:  # UTF-16 that lacks its byte order mark.
                raise self._undecodable(line, encoding) from None
            if encoding == "utf-8":
                raw = (carried + block).removesuffix(decoder.getstate()[0])
            else:
                raw = text.encode("utf-8", "ignore")
            if _BAD in text or b"\0" in raw:
                bad_line = line + _count_lines(_STRAY.split(text, 1)[0].encode())
                if not self._can_drop_strays(text):
                    raise self._undecodable(bad_line, encoding)
                first_line = first_line or bad_line
                dropped += text.count(_BAD) + text.count("\0")
                text = _STRAY.sub("", text)
                raw = text.encode()
            line += _count_lines(raw)
            yield raw, text
        if dropped:
            warnings.warn(
                f"Dropped {dropped:,} stray byte{'s' * (dropped > 1)} from {self.name}, the first "
                f"in line {first_line:,}. The rest was read as {encoding}.",
                stacklevel=2,
            )

    def _can_drop_strays(self, text: str) -> bool:
        """Many mean a wrong encoding. Padding and a cut last character do not count."""
        size = min(self.content.tell(), streams.BLOCK_BYTES)
        few = min(size / 100, 16 + size / 10_000)
        body = re.sub(f"{_BAD}{{1,3}}$", "", text.rstrip("\0\x1a\r\n"))
        strays = len(_STRAY.findall(body))
        if _BAD in text:
            return self._forgiving and strays <= few
        return strays <= few + 1

    def _undecodable(self, line: int, encoding: str | None) -> ValueError:
        return ValueError(
            f"{self.name}, line {line:,}, has bytes that are not valid {encoding} text. "
            f"Repair the file, or {encodings.SAY_ENCODING}."
        )


def _count_lines(utf8: bytes) -> int:
    # Three times as fast as bytes.count, which would slow all reading by an eighth.
    return int(np.count_nonzero(np.frombuffer(utf8, np.uint8) == 10)) or utf8.count(b"\r")


def _with_line_feeds(utf8: bytes) -> bytes:
    # Deleting each CR is several times as fast as replacing CRLF, but wrong if one stands alone.
    codes = np.frombuffer(utf8, np.uint8)
    if utf8.endswith(b"\r") or np.any((codes[:-1] == 13) & (codes[1:] != 10)):
        return utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return utf8.replace(b"\r", b"")


def _whole_lines(chunks: Iterable[str]) -> Iterator[list[str]]:
    rest: list[str] = []
    for chunk in chunks:
        *lines, last = chunk.split("\n")
        if lines:
            lines[0] = "".join([*rest, lines[0]])
            rest.clear()
            yield lines
        rest.append(last)
    if last := "".join(rest).removesuffix("\x1a"):  # DOS's mark for the end of a file.
        yield [last]


def unless_evident(content: Content, encoding: str | None) -> str | None:
    """An encoding that was named for other files does not overrule plain UTF-8 or UTF-16."""
    is_evident = encoding and encodings.is_self_evident(content.peek(streams.BLOCK_BYTES))
    return None if is_evident else encoding


@contextmanager
def open_list(path: str | os.PathLike[str], encoding: str | None) -> Iterator[TextFile]:
    """Open a file that is to be held whole."""
    name = os.fspath(path)
    with streams.open_file(name, name) as content:
        if (content.size or len(content.peek(MAX_LIST_BYTES + 1))) > MAX_LIST_BYTES:
            raise ValueError(f"{name} is over 1 GB, too large for a list. Check the path.")
        yield TextFile(content, unless_evident(content, encoding))


def read_lines(path: str | os.PathLike[str], encoding: str | None = None) -> list[str]:
    with open_list(path, encoding) as file:
        return list(file.lines())
