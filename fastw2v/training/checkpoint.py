"""Saving a run after each epoch, and finding it again."""

import os
import zlib
from typing import Any

import numpy as np

from fastw2v.formats.native import read_native, write_native
from fastw2v.io import container
from fastw2v.io.atomic import check_writable
from fastw2v.training.vocabulary import Counted
from fastw2v.vectors.model import Model
from fastw2v.vectors.settings import Settings
from fastw2v.vectors.vectors import Vectors

_REMEDY = "It is untouched. Repeat the call that wrote it, or give checkpoint= another path."


class Checkpoint:
    """The file of one run. Made before the text is read, so that a bad path fails at once."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self._run: dict[str, Any] = {}
        check_writable(path)
        # An empty file is what `mkstemp` leaves, and has nothing to lose.
        self._exists = os.path.exists(path) and os.path.getsize(path) > 0
        if self._exists and not container.is_container(path):
            raise self._foreign()

    def resume(self, corpus: Counted, settings: Settings, start: Vectors | None) -> Model | None:
        """Name the run, and give its last saved model if there is one."""
        self._run = {"corpus": corpus.fingerprint(), "start": _fingerprint(start)}
        if not self._exists:
            return None
        saved = read_native(self.path, self.path, None, mmap=True)
        if not isinstance(saved, Model) or saved._run is None:
            raise self._foreign()
        if saved._run.get("corpus") != self._run["corpus"]:
            raise self._mismatch("another corpus, or the same one cut differently")
        if changed := [name for name in settings if saved.settings[name] != settings[name]]:
            listed = (f"{name}={saved.settings[name]}, not {settings[name]}" for name in changed)
            raise self._mismatch(f"other settings ({'; '.join(listed)})")
        if saved._run != self._run:
            raise self._mismatch("other starting vectors")
        # Read, not mapped: only reading checks the sums, and the file is about to be replaced.
        whole = read_native(self.path, self.path, None, mmap=False)
        assert isinstance(whole, Model)
        return whole

    def save(self, model: Model) -> None:
        model._run = self._run
        try:
            write_native(model, self.path)
        finally:
            model._run = None

    def _mismatch(self, what: str) -> ValueError:
        return ValueError(f"The checkpoint {self.path} was made with {what}. {_REMEDY}")

    def _foreign(self) -> ValueError:
        return ValueError(
            f"{self.path} exists and is not a checkpoint. It is untouched. "
            "Give checkpoint= another path."
        )


def _fingerprint(start: Vectors | None) -> int | None:
    if start is None:
        return None
    words = zlib.crc32("\n".join(start.words).encode(errors="surrogatepass"))
    return zlib.crc32(np.asarray(start.vectors).data, words)
