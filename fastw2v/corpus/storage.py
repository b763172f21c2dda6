"""Saved corpora. docs/text.md gives the layout."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus.counting import Encoded
from fastw2v.corpus.spool import STEP, Spool
from fastw2v.io import container
from fastw2v.text.pipeline import Pipeline

_TYPES = {"counts": np.int64, "first_seen": np.int32, "ids": np.int32, "offsets": np.int64}


def save(path: str | os.PathLike[str], text: Encoded, pipeline: Pipeline) -> None:
    tensors = container.pack_words(text.words) | {name: getattr(text, name) for name in _TYPES}
    meta = {"pipeline": pipeline.to_json(), "fingerprint": text.fingerprint()}
    container.write(path, "corpus", tensors, meta)


def load(path: str | os.PathLike[str]) -> tuple[Encoded, Pipeline]:
    """Everything is copied and then checked, so a later change to the file cannot reach C."""
    _, tensors, meta = container.read(path, "corpus", mmap=True)
    try:
        arrays = {name: _copy(tensors[name], name) for name in _TYPES}
        text = Encoded(container.unpack_words(tensors), **arrays)
        _check(text)
        if text.fingerprint() != meta["fingerprint"]:
            raise ValueError("its checksum is wrong")
        return text, Pipeline.from_json(meta["pipeline"])
    except (KeyError, ValueError) as error:
        raise container.damaged(path, error) from error


def _copy(values: NDArray[Any], name: str) -> NDArray[Any]:
    if values.ndim != 1 or values.dtype != _TYPES[name]:
        raise ValueError(f"{name!r} has the wrong type or shape")
    if name in ("counts", "first_seen"):
        return np.array(values)
    with Spool(values.dtype) as spool:
        for start in range(0, len(values), STEP):
            spool.append(np.array(values[start : start + STEP]))
        return spool.array()


def _check(text: Encoded) -> None:
    words, counts, first_seen, ids, offsets = text
    size = len(words)
    if len(set(words)) != size or not np.array_equal(np.sort(first_seen), np.arange(size)):
        raise ValueError("its vocabulary is inconsistent")
    parts = (offsets[start : start + STEP + 1] for start in range(0, len(offsets), STEP))
    has_ends = len(offsets) > 0 and offsets[0] == 0 and offsets[-1] == len(ids)
    if not has_ends or any((part[1:] < part[:-1]).any() for part in parts):
        raise ValueError("its sentence offsets are out of order")
    recounted = np.zeros(size, np.int64)
    step = max(STEP, size)
    for start in range(0, len(ids), step):
        part = ids[start : start + step]
        if part.min() < 0 or part.max() >= size:
            raise ValueError("a word id lies outside the vocabulary")
        recounted += np.bincount(part, minlength=size)
    if not np.array_equal(counts, recounted) or (np.diff(counts) > 0).any() or not counts.all():
        raise ValueError("its counts do not match its text")
