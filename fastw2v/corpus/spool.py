"""Arrays that are built piece by piece, in memory while small and then in a mapped file."""

import mmap
from collections.abc import Callable
from contextlib import closing, suppress
from typing import IO, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastw2v._util.parallel import ordered_map

SPILL_BYTES = 16 << 20
STEP = 1 << 18


class Spool:
    """A growing array. Its file has no name, is private to the user and goes with the array."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.size = 0
        self._dtype = np.dtype(dtype)
        self._parts: list[NDArray[Any]] = []
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            with suppress(OSError):  # Closing repeats a write that has already been reported.
                self._file.close()

    def append(self, values: Any) -> None:
        self._parts.append(np.ascontiguousarray(values, self._dtype))
        self.size += len(values)
        if self.size * self._dtype.itemsize > SPILL_BYTES:
            for part in self._parts:
                self._write(part)
            self._parts.clear()

    def _write(self, values: NDArray[Any]) -> None:
        """Never through the map, where a full disk would kill the process with SIGBUS."""
        import tempfile

        try:
            self._file = self._file or tempfile.TemporaryFile(prefix="fastw2v-")  # noqa: SIM115
            self._file.write(values.data)
            self._file.flush()
        except OSError as error:
            raise OSError(
                error.errno,
                f"The corpus's word ids could not be written to the temporary folder "
                f"{tempfile.tempdir}: {error.strerror}. They take 4 bytes a token. Free some "
                "space, or set TMPDIR to a folder with more.",
            ) from error

    def array(self) -> NDArray[Any]:
        """All the values, read-only."""
        if self._file:
            mapped = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
            return np.frombuffer(mapped, self._dtype)
        values = np.concatenate([np.empty(0, self._dtype), *self._parts])
        values.flags.writeable = False
        self._parts = [values]
        return values

    def translate(self, table: NDArray[Any], threads: int) -> None:
        """Replace each value v with `table[v]`."""
        values = self.array()
        steps = (values[start : start + STEP] for start in range(0, self.size, STEP))
        self._parts = []
        keep: Callable[[NDArray[Any]], None] = self._write if self._file else self._parts.append
        if self._file:
            self._file.seek(0)
        with closing(ordered_map(table.take, steps, threads)) as parts:
            for part in parts:
                keep(part)
                release(values)


def release(values: NDArray[Any]) -> None:
    """If `values` is a spool's file, hand its pages back. They return when they are next read."""
    mapped = getattr(values.base, "obj", None)
    if isinstance(mapped, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        mapped.madvise(mmap.MADV_DONTNEED)
