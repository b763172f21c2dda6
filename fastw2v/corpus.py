"""A text read once into word ids, which is all that a trainer sees."""

import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastw2v.text import reading
from fastw2v.text.counting import Encoded
from fastw2v.text.pipeline import Pipeline
from fastw2v.text.spool import STEP
from fastw2v.threads import resolve_threads


class Corpus:
    """A text as word ids. Build it once to train on it many times."""

    words: list[str]
    counts: NDArray[np.int64]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    pipeline: Pipeline

    def __init__(self, source: Any, *, threads: int | None = None, **text_options: Any) -> None:
        pipeline = Pipeline.from_options(**text_options)
        self._adopt(*reading.read(source, pipeline, resolve_threads(threads), True))

    @classmethod
    def read(
        cls, source: Any, pipeline: Pipeline, threads: int | None = None, *, check: bool = True
    ) -> Self:
        corpus = cls.__new__(cls)
        corpus._adopt(*reading.read(source, pipeline, resolve_threads(threads), check))
        return corpus

    def _adopt(self, text: Encoded, pipeline: Pipeline) -> None:
        self.words, self.counts, self._first_seen, self.ids, self.offsets = text
        self.pipeline = pipeline

    def first_seen(self) -> NDArray[np.int32]:
        """The indexes of the words, in the order in which they first appear in the text."""
        return self._first_seen.copy()

    def fingerprint(self) -> str:
        """A checksum of the words and sentences, the same for the same text from any source."""
        sums = [zlib.crc32("\n".join(self.words).encode())]
        for values in (self.ids, self.offsets):
            sums.append(0)
            for start in range(0, len(values), STEP):
                sums[-1] = zlib.crc32(values[start : start + STEP].data, sums[-1])
        return "".join(f"{part:08x}" for part in sums) + f"-{len(self.ids)}"

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        word = self.words.__getitem__
        for first in range(0, len(self), STEP):
            for start, stop in pairwise(self.offsets[first : first + STEP + 1].tolist()):
                yield list(map(word, self.ids[start:stop].tolist()))
