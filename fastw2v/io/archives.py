"""The files in a zip or tar archive. Nothing is written to disk, and no link is followed."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import IO, Any

Members = Generator[tuple[str, int, IO[bytes]], None, None]
_LISTED_MEMBERS = 20


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


def zip_members(path: str) -> Members:
    """Each file's name, size and bytes."""
    import zipfile

    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            # zipfile expands its other methods without bound.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{path} uses an uncommon zip method. Unpack it first.")
            if not entry.is_dir():
                with archive.open(entry) as stream:
                    yield entry.filename, entry.file_size, stream


def tar_members(content: Any) -> Members:
    import tarfile

    with tarfile.open(fileobj=content, mode="r|", bufsize=1 << 16) as archive:
        for entry in archive:
            if entry.isfile() and (stream := archive.extractfile(entry)):
                yield entry.name, entry.size, stream
    for _ in content:  # The compressor's checksum comes last.
        pass


def choose_member(path: str, names: list[str], member: str | None) -> str:
    matches = [name for name in names if member in (None, name)]
    matches = matches or [name for name in names if name.endswith(f"/{member}")]
    if len(matches) == 1:
        return matches[0]
    if not names:
        raise ValueError(f"{path} is an archive with no vector file in it. Check the path.")
    listed = ", ".join(map(repr, names[:_LISTED_MEMBERS]))
    listed += ", ..." if len(names) > _LISTED_MEMBERS else ""
    if member is not None and not matches:
        raise ValueError(f"{path} has no member {member!r}. Choose with member= from: {listed}.")
    raise ValueError(f"{path} holds several files: {listed}. Choose one with member=.")


@contextmanager
def explaining_damage(
    name: str, remedy: str = "Fetch it again, or unpack it first"
) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # zipfile, tarfile and zlib each have error classes of their own.
        if isinstance(error, ValueError) and name.rpartition(" in ")[2] in str(error):
            raise
        raise ValueError(
            f"{name} is cut short or damaged, or needs a password ({error}). {remedy}."
        ) from error
