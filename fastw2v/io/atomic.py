"""Writing a file so that it appears whole or not at all."""

import errno
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

StrPath = str | os.PathLike[str]

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
# On Windows, a virus scanner or an indexer often holds a file open for a moment.
_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0)


def check_writable(path: StrPath) -> None:
    """Raise now the OSError that saving to `path` would raise after a long job."""
    name = os.fspath(path)
    target = Path(os.path.realpath(name))
    if target.is_dir() or name.endswith(("/", os.sep)):
        raise OSError(errno.EISDIR, "This is a folder; give the name of a file to write", name)
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "The file is read-only; choose another name", name)
    if _is_stream(path):
        return
    if not target.parent.is_dir():
        raise OSError(errno.ENOENT, f"The folder {target.parent} is missing; create it", name)
    if not os.access(target.parent, os.W_OK | os.X_OK):
        raise OSError(errno.EACCES, "The folder is read-only; choose another one", name)


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield an empty temporary file's path; when the block succeeds, that file becomes `path`.

    A symbolic link is followed, and an older file's mode is kept.
    """
    check_writable(path)
    if _is_stream(path):
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, "draft")
            draft.touch()
            yield draft
            with open(draft, "rb") as source, open(path, "wb") as sink:
                shutil.copyfileobj(source, sink)
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    is_kept = False
    try:
        draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        mode = stat.S_IMODE((target if target.exists() else draft).stat().st_mode)
        yield draft
        _sync(draft, os.O_RDWR)
        with suppress(PermissionError):  # FAT and some network drives have no modes.
            draft.chmod(mode)
        is_kept = (failure := _rename(draft, target)) is not None
    except OSError as error:
        if error.errno is None or error.filename not in (None, draft, str(draft)):
            raise
        reason = f"{error.strerror}. Nothing was saved, and any older file is unchanged"
        raise OSError(error.errno, reason, os.fspath(path)) from error
    finally:
        if not is_kept:
            with suppress(OSError):
                draft.unlink()
    if failure is not None:
        reason = (
            f"{failure.strerror or failure}. The finished file is kept as {draft}. Close whatever "
            "has the older one open or mapped, then rename the new one to"
        )
        raise OSError(failure.errno, reason, os.fspath(path)) from failure
    with suppress(OSError):  # Not every system can sync a folder.
        _sync(target.parent, os.O_RDONLY)


@contextmanager
def atomic_open(path: StrPath, mode: str = "wb", **options: Any) -> Iterator[IO[Any]]:
    """Like `open` for writing, but `path` changes only if the block succeeds."""
    with atomic_path(path) as draft, open(draft, mode, **options) as file:
        yield file


@contextmanager
def atomic_compressed(path: StrPath) -> Iterator[IO[bytes]]:
    """Like `atomic_open`, and compressed if the name says so."""
    compression = split_suffixes(path)[1]
    with atomic_open(path) as file:
        if compression is None:
            yield file
        else:
            from xopen import xopen

            with xopen(file, "wb", threads=0, format=compression) as packed:
                yield packed


def split_suffixes(path: StrPath) -> tuple[str, str | None]:
    """The format's suffix and the compression: (".bin", "gz") for v.bin.gz."""
    name = Path(Path(path).name.lower())
    if name.suffix in _COMPRESSIONS:
        return Path(name.stem).suffix, name.suffix[1:]
    return name.suffix, None


def _rename(draft: Path, target: Path) -> OSError | None:
    """Try for about two seconds. Returns the last error if no try succeeds."""
    for pause in (*_RENAME_PAUSES, 0):
        try:
            os.replace(draft, target)
        except OSError as error:
            failure = error
            time.sleep(pause)
        else:
            return None
    return failure


def _is_stream(path: StrPath) -> bool:
    """Pipes and devices must be written to, never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
