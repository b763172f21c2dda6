"""A file's content as blocks of bytes, out of any compression and any zip or tar archive."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from typing import IO, cast

from fastw2v.io.decoding import BLOCK_BYTES, check_expansion, is_compressed, read_bytes

MAX_MEMBERS = 10_000
_LISTED_MEMBERS = 20


class Content:
    """Blocks of bytes that can be looked at before they are read.

    `name` is for messages. `size` is the number of bytes, where that is known ahead.
    """

    def __init__(self, blocks: Iterable[bytes], name: str, size: int | None) -> None:
        self.name, self.size = name, size
        self._blocks, self._waiting, self._taken = iter(blocks), b"", 0

    def peek(self, count: int) -> bytes:
        """The next `count` bytes; fewer only at the end."""
        parts, size = [], len(self._waiting) - self._taken
        while size < count and (block := next(self._blocks, None)) is not None:
            parts.append(block)
            size += len(block)
        if parts:
            self._waiting, self._taken = b"".join([self._waiting[self._taken :], *parts]), 0
        return self._waiting[self._taken : self._taken + count]

    def read(self, count: int) -> bytes:
        data = self.peek(count)
        self._taken += len(data)
        return data

    def __iter__(self) -> Iterator[bytes]:
        return filter(None, chain([self.read(len(self._waiting) - self._taken)], self._blocks))


@contextmanager
def open_content(
    path: str, member: str | None, is_wanted: Callable[[Content], bool]
) -> Iterator[Content]:
    """Open `path`; if it is an archive, `member` or else the only member that `is_wanted`."""
    with closing(read_bytes(path, path)) as blocks:
        content = Content(blocks, path, os.path.getsize(path) if _is_plain(path) else None)
        head = content.peek(512)
        is_zip = head.startswith((b"PK\x03\x04", b"PK\x05\x06"))
        if not is_zip and head[257:263] not in (b"ustar\0", b"ustar "):
            if member is not None:
                raise ValueError(f"{path} is not a zip or tar archive, so leave out member=.")
            yield content
            return
    if not (_is_plain(path) if is_zip else os.path.isfile(path)):
        raise ValueError(f"{path} is an archive in a pipe or compressed again. Unpack it first.")
    with closing(_members(path, is_zip)) as members:
        names = [name for name, inner in members if member is not None or is_wanted(inner)]
    chosen = _choose(path, names, member)
    with closing(_members(path, is_zip)) as members:
        yield next(inner for name, inner in members if name == chosen)


def _is_plain(path: str) -> bool:
    """Whether `path` is a regular file that is not compressed."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return not is_compressed(file.read(16))


def _choose(path: str, names: list[str], member: str | None) -> str:
    matches = [name for name in names if member in (None, name)]
    matches = matches or [name for name in names if name.endswith(f"/{member}")]
    if len(matches) == 1:
        return matches[0]
    if not names:
        raise ValueError(f"{path} is an archive with no vector file in it. Check the path.")
    listed = ", ".join(map(repr, names[:_LISTED_MEMBERS])) + ", ..." * (
        len(names) > _LISTED_MEMBERS
    )
    if member is not None and not matches:
        raise ValueError(f"{path} has no member {member!r}. Choose with member= from: {listed}.")
    raise ValueError(f"{path} holds several files: {listed}. Choose one with member=.")


def _members(path: str, is_zip: bool) -> Generator[tuple[str, Content], None, None]:
    """Each regular file in an archive. Nothing is written to disk, and no link is followed."""
    packed, unpacked = os.path.getsize(path), 0

    def blocks(stream: IO[bytes], name: str) -> Iterator[bytes]:
        nonlocal unpacked
        with _reading_archive(name):
            for block in read_bytes(stream, name):
                check_expansion(packed, unpacked := unpacked + len(block), name, "Unpack it first")
                yield block

    with _reading_archive(path), closing((_zipped if is_zip else _tarred)(path)) as files:
        for count, (name, size, stream) in enumerate(files):
            if count >= MAX_MEMBERS:
                raise ValueError(f"{path} has over {MAX_MEMBERS:,} members. Unpack the one needed.")
            check_expansion(packed, size, path, "Unpack it first")
            label = f"{name} in {path}"
            raw = Content(iter(partial(stream.read, BLOCK_BYTES), b""), label, size)
            known = None if is_compressed(raw.peek(16)) else size
            yield name, Content(blocks(cast(IO[bytes], raw), label), label, known)


def _zipped(path: str) -> Generator[tuple[str, int, IO[bytes]], None, None]:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            # zipfile expands its other methods without bound.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{path} uses an uncommon zip method. Unpack it first.")
            if not entry.is_dir():
                with archive.open(entry) as stream:
                    yield entry.filename, entry.file_size, stream


def _tarred(path: str) -> Generator[tuple[str, int, IO[bytes]], None, None]:
    import tarfile

    with closing(read_bytes(path, path)) as blocks:
        content = Content(blocks, path, None)
        with tarfile.open(fileobj=cast(IO[bytes], content), mode="r|", bufsize=1 << 16) as archive:
            for entry in archive:
                if entry.isfile() and (stream := archive.extractfile(entry)):
                    yield entry.name, entry.size, stream
        for _ in content:  # The compressor's checksum comes last.
            pass


@contextmanager
def _reading_archive(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # zipfile, tarfile and zlib each have error classes of their own.
        if isinstance(error, ValueError) and name.rpartition(" in ")[2] in str(error):
            raise
        raise ValueError(
            f"{name} is cut short or damaged, or needs a password ({error}). "
            "Fetch it again, or unpack it first."
        ) from error
