"""The one way to open a file: as blocks of bytes, out of any compression or archive."""

import io
import os
import stat
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import IO, Any

from fastw2v.io import archives
from fastw2v.io.compression import check_expansion, compression_of, decompress

BLOCK_BYTES = 1 << 20
MAX_MEMBERS = 10_000


class Content(io.RawIOBase):
    """Bytes that can be looked at before they are read, even from a pipe.

    `name` is for messages. `size` is the number of bytes, where that is known ahead.
    """

    def __init__(self, blocks: Iterable[bytes], name: str, size: int | None) -> None:
        self.name, self.size = name, size
        self.file: IO[bytes] | None = None
        """The regular file that has just these bytes, if there is one."""
        self._blocks, self._waiting, self._taken, self._position = iter(blocks), b"", 0, 0

    def peek(self, count: int) -> bytes:
        """The next `count` bytes; fewer only at the end."""
        parts, size = [], len(self._waiting) - self._taken
        while size < count and (block := next(self._blocks, None)) is not None:
            parts.append(block)
            size += len(block)
        if parts:
            parts.insert(0, self._waiting[self._taken :])
            self._waiting, self._taken = b"".join(filter(None, parts)), 0
        return self._waiting[self._taken : self._taken + count]

    def read(self, count: int = -1) -> bytes:
        data = self.peek(count if count >= 0 else sys.maxsize)
        self._taken += len(data)
        self._position += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def __iter__(self) -> Iterator[bytes]:
        """The rest in the pieces in which it comes, so that nothing is read ahead."""
        while self.peek(1):
            yield self.read(len(self._waiting) - self._taken)


@contextmanager
def open_file(
    file: str | IO[bytes], name: str, span: tuple[int, int] | None = None
) -> Iterator[Content]:
    """A path or a binary stream, decompressed, or its `span` of bytes. "-" is standard input."""
    with ExitStack() as stack:
        if isinstance(file, str):
            file = sys.stdin.buffer if file == "-" else stack.enter_context(open(file, "rb"))
        if span:
            file.seek(span[0])
        stamp = _stamp(file)
        blocks = _read_unchanged(file, name, stamp, span[1] - span[0] if span else None)
        content = Content(blocks, name, stamp[0] if stamp and not span else None)
        content.file = file if stamp and not span else None
        yield content if span else _decompressed(content)


@contextmanager
def seekable(content: Content) -> Iterator[IO[bytes]]:
    """For a format that is not read from start to end: the file itself, or a temporary copy."""
    if content.file is None:
        import tempfile

        with tempfile.TemporaryFile(prefix="fastw2v-") as copy:
            copy.writelines(content)
            yield copy
        return
    stamp = _stamp(content.file)
    yield content.file
    if _stamp(content.file) != stamp:
        raise _changed(content.name, "changed")


def _decompressed(content: Content) -> Content:
    kind = compression_of(content.peek(16))
    return Content(decompress(content, kind, content.name), content.name, None) if kind else content


def _stamp(stream: IO[bytes]) -> tuple[int, int] | None:
    """The size and time of change, if the stream is a regular file."""
    with suppress(OSError, AttributeError):
        status = os.fstat(stream.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_size, status.st_mtime_ns
    return None


def _read_unchanged(
    stream: IO[bytes], name: str, stamp: tuple[int, int] | None, length: int | None
) -> Iterator[bytes]:
    """Blocks that all come from one version of the file."""
    first, done = b"", 0
    while True:
        block = stream.read(BLOCK_BYTES if length is None else min(BLOCK_BYTES, length - done))
        if stamp and (now := _stamp(stream)) != stamp:
            raise _changed(name, "was cut short" if now and now[0] < stamp[0] else "changed")
        if not block:
            break
        first, done = first or block, done + len(block)
        yield block
    if length is not None and done < length:
        raise _changed(name, "was cut short")
    # A rewrite can leave the size and the time as they were.
    if stamp and done > len(first) and isinstance(stream, io.BufferedReader):
        stream.seek(-done, os.SEEK_CUR)
        if stream.read(len(first)) != first:
            raise _changed(name, "changed")
        stream.seek(done - len(first), os.SEEK_CUR)


def _changed(name: str, how: str) -> OSError:
    return OSError(f"{name} {how} while it was being read. Try again once it is complete.")


@contextmanager
def open_content(
    path: str, member: str | None, is_wanted: Callable[[Content], bool]
) -> Iterator[Content]:
    """Open `path`; if it is an archive, `member` or else the only member that `is_wanted`."""
    with open_file(path, path) as content:
        is_zip = archives.is_zip(content.peek(4))
        if not is_zip and not archives.is_tar(content.peek(512)):
            if member is not None:
                raise ValueError(f"{path} is not a zip or tar archive, so leave out member=.")
            yield content
            return
    if not os.path.isfile(path) or (is_zip and content.size is None):
        raise ValueError(f"{path} is an archive in a pipe or compressed again. Unpack it first.")
    with closing(_members(path, is_zip)) as members:
        names = [name for name, inner in members if member is not None or is_wanted(inner)]
    chosen = archives.choose_member(path, names, member)
    with closing(_members(path, is_zip)) as members:
        yield next(inner for name, inner in members if name == chosen)


def _members(path: str, is_zip: bool) -> Generator[tuple[str, Content], None, None]:
    packed, unpacked = os.path.getsize(path), 0

    def counted(member: Content) -> Iterator[bytes]:
        nonlocal unpacked
        with archives.explaining_damage(member.name):
            for block in member:
                check_expansion(packed, unpacked := unpacked + len(block), member.name)
                yield block

    with open_file(path, path) as content, archives.explaining_damage(path):
        files = archives.zip_members(path) if is_zip else archives.tar_members(content)
        for count, (name, size, stream) in enumerate(files):
            if count >= MAX_MEMBERS:
                raise ValueError(f"{path} has over {MAX_MEMBERS:,} members. Unpack the one needed.")
            check_expansion(packed, size, path)
            blocks = iter(partial(stream.read, BLOCK_BYTES), b"")
            member = _decompressed(Content(blocks, f"{name} in {path}", size))
            yield name, Content(counted(member), member.name, member.size)
