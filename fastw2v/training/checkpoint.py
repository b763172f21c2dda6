"""Saving a run after each epoch, and finding it again."""

import os
import zlib
from typing import Any

import numpy as np

from fastw2v._util.words import checksum
from fastw2v.formats.native import read_native, write_native
from fastw2v.io import container
from fastw2v.training.vocabulary import Counted, Vocabulary
from fastw2v.vectors.model import TrainedVectors
from fastw2v.vectors.run_options import Epoch
from fastw2v.vectors.settings import Settings
from fastw2v.vectors.vectors import Vectors

_REMEDY = "It is untouched. Repeat the call that wrote it, or give checkpoint= another path."


class Checkpoint:
    """The file of one run. Made before the text is read, so that a bad path fails at once."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self.history: list[Epoch] = []
        """That of the saved model, once `resume` has found one."""
        self._run: dict[str, Any] = {}
        # An empty file is what `mkstemp` leaves, and has nothing to lose.
        self._exists = os.path.exists(path) and os.path.getsize(path) > 0
        if self._exists and not container.is_container(path):
            raise self._foreign()

    def resume[Trained: TrainedVectors](
        self,
        kind: type[Trained],
        corpus: Counted,
        vocabulary: Vocabulary,
        settings: Settings,
        start: Vectors | None = None,
    ) -> Trained | None:
        """Name the run, and give its last saved model if there is one."""
        self._run = {"corpus": corpus.fingerprint(), "start": _fingerprint(start)}
        if not self._exists:
            return None
        saved = read_native(self.path, self.path, None, mmap=True)
        if not isinstance(saved, TrainedVectors) or saved._run is None:
            raise self._foreign()
        if not isinstance(saved, kind):
            raise self._mismatch("another method")
        if saved._run.get("corpus") != self._run["corpus"]:
            raise self._mismatch("another corpus, or the same one cut differently")
        if changed := [name for name in settings if saved.settings[name] != settings[name]]:
            listed = (f"{name}={saved.settings[name]}, not {settings[name]}" for name in changed)
            raise self._mismatch(f"other settings ({'; '.join(listed)})")
        if saved._run != self._run:
            raise self._mismatch("other starting vectors")
        if list(saved.words) != vocabulary.words or np.any(saved.counts != vocabulary.counts):
            raise self._mismatch("another vocabulary, as from other names")
        # Read, not mapped: only reading checks the sums, and the file is about to be replaced.
        whole = read_native(self.path, self.path, None, mmap=False)
        assert isinstance(whole, kind)
        self.history = whole.history
        return whole

    def save(self, snapshot: TrainedVectors) -> None:
        snapshot._run = self._run
        write_native(snapshot, self.path)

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
    return zlib.crc32(np.asarray(start.vectors).data, checksum(start.words))
