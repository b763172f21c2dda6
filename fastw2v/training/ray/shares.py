"""Each worker's share of the text: how it is chosen, read and counted."""

import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus import dividing, reading, sources
from fastw2v.corpus.corpus import Corpus
from fastw2v.corpus.counting import Encoded
from fastw2v.corpus.items import mixed_kinds
from fastw2v.corpus.spool import STEP
from fastw2v.io import arrow, columns
from fastw2v.io.inputs import Inputs
from fastw2v.text.pipeline import Pipeline


class Counts(NamedTuple):
    """All that the driver learns of a share. Words are by first appearance."""

    words: list[Any]
    counts: NDArray[np.int64]
    pipeline: Pipeline
    fingerprint: str
    complaint: str | None
    """Why nothing could be learnt from this share alone."""


class _Source(NamedTuple):
    """Files or items, with the size that the driver saw each file to have."""

    source: sources.Files | sources.Items
    pipeline: Pipeline
    sizes: dict[str, int]


class _SavedPart(NamedTuple):
    path: str
    part: int
    parts: int


Share = _Source | _SavedPart | tuple[Encoded, Pipeline]


def divide(source: Any, pipeline: Pipeline, parts: int) -> list[Share]:
    """Shares that hold the text exactly once. Of a file, the driver reads only the start."""
    if isinstance(source, Corpus):
        return [(_part_of(source, part, parts), source.pipeline) for part in range(parts)]
    if sources.is_saved_file(source):
        return [_SavedPart(os.path.abspath(source), part, parts) for part in range(parts)]
    if len(pipeline.learned) < pipeline.phrases:
        raise ValueError(
            "Phrases are learned from the whole text, which no Ray worker has. Learn them first "
            "with fastw2v.Corpus(source, phrases=...), save that, and train on its file."
        )
    if pipeline.finds_names:
        raise ValueError(
            "Names are found in the whole text, which no Ray worker has. Find them first with "
            "fastw2v.find_names(source), and pass the result as names=."
        )
    if type(source).__module__.startswith("ray.data"):
        pieces = _dataset_pieces(source, pipeline, parts)
    else:
        found = reading.find(source, pipeline)
        source = found if isinstance(found, sources.Items) else sources.Files(found)
        pieces = dividing.shares(source, parts, pipeline)
    if not isinstance(source, sources.Files):
        source = sources.Items(chain.from_iterable(piece.items for piece in pieces), pieces[0].name)
    # Workers left to choose a tokenizer from their own shares might disagree.
    pipeline = reading.settled(source, pipeline)
    return [_Source(piece, pipeline, _file_sizes(piece)) for piece in pieces]


def files_of(shares: list[Share]) -> Inputs:
    return Inputs.of(*(path for s in shares if isinstance(s, _Source) for path in s.sizes))


def _file_sizes(piece: sources.Files | sources.Items) -> dict[str, int]:
    files = piece.files if isinstance(piece, sources.Files) else []
    return {str(file.content): os.path.getsize(str(file.content)) for file in files}


@dataclass
class _DatasetRows:
    """One column of some blocks in Ray's object store."""

    blocks: list[Any]
    column: str

    def __iter__(self) -> Iterator[Any]:
        import ray

        arrays = (table[self.column] for block in self.blocks if (table := ray.get(block)))
        return columns.restore_lists(arrow.cells(arrays, "The Dataset"), "The Dataset")


def _dataset_pieces(dataset: Any, pipeline: Pipeline, parts: int) -> list[Any]:
    dataset = dataset.materialize()  # A replaced worker must find the same rows again.
    names = dataset.columns() or [""]
    chosen = arrow.choose(names, pipeline.column, "The Dataset", "column" in pipeline.inherited)
    rows = dataset.count()
    cuts = [rows * part // parts for part in range(1, parts)]
    pieces = dataset.split_at_indices(cuts) if cuts and rows else [dataset]
    return [
        sources.Items(_DatasetRows(piece.to_arrow_refs(), chosen), "the Dataset")
        for piece in pieces
    ]


def _part_of(corpus: Corpus, part: int, parts: int) -> Encoded:
    start, stop = (len(corpus.ids) * at // parts for at in (part, part + 1))
    ids = corpus.ids[start:stop]
    inner = corpus.offsets[slice(*np.searchsorted(corpus.offsets, (start + 1, stop)))]
    counts = np.zeros(len(corpus.words), np.int64)
    for at, end in pairwise([*range(0, len(ids), max(STEP, len(counts))), len(ids)]):
        counts += np.bincount(ids[at:end], minlength=len(counts))
    offsets = np.concatenate([[start], inner, [stop]]) - start
    return Encoded(corpus.words, counts, corpus.first_seen(), ids, offsets)


def read(share: Share, threads: int) -> tuple[Encoded, Counts]:
    """On a worker: the share as word ids, and what to tell the driver."""
    complaint = None
    if isinstance(share, _SavedPart):
        _check_visible(share.path, None)
        corpus = Corpus.load(share.path)
        text, pipeline = _part_of(corpus, share.part, share.parts), corpus.pipeline
    elif isinstance(share, _Source):
        for path, size in share.sizes.items():
            _check_visible(path, size)
        try:
            corpus = Corpus.read(share.source, share.pipeline, threads)
        except ValueError as error:  # A share may be empty or odd where the whole text is sound.
            corpus = Corpus.read(share.source, share.pipeline, threads, check=False)
            complaint = str(error)
        text, pipeline = corpus._text(), corpus.pipeline
    else:
        text, pipeline = share
    words = list(map(text.words.__getitem__, text.first_seen.tolist()))
    counts = text.counts[text.first_seen]
    return text, Counts(words, counts, pipeline, text.fingerprint(), complaint)


def _check_visible(path: str, size: int | None) -> None:
    if not os.path.isfile(path) or size not in (None, os.path.getsize(path)):
        raise FileNotFoundError(
            f"A Ray worker cannot see {path}, or sees another file there. Put the text on storage "
            "that every node mounts at the same path, or pass a Ray Dataset."
        )


class SharedText:
    """The sum of the shares' counts."""

    def __init__(self, shares: Iterable[Counts]) -> None:
        self._inputs = Inputs()
        numbers: dict[Any, int] = {}
        counts = np.zeros(0, np.int64)
        seen, complaints = [], {}
        self.fingerprints: list[str] = []
        self.tokens: list[int] = []
        for share in shares:
            found = [numbers.setdefault(word, len(numbers)) for word in share.words]
            seen.append(np.array(found, np.int32))
            counts = np.pad(counts, (0, len(numbers) - len(counts)))
            counts[seen[-1]] += share.counts
            self.pipeline = share.pipeline
            self.fingerprints.append(share.fingerprint)
            self.tokens.append(int(share.counts.sum()))
            if share.complaint:
                complaints[len(seen)] = self.tokens[-1], share.complaint
        if len(set(map(type, numbers))) > 1:
            raise mixed_kinds("The corpus")
        if complaints and 2 * sum(size for size, _ in complaints.values()) >= sum(self.tokens):
            raise ValueError(max(complaints.values())[1])

        order = np.argsort(-counts, kind="stable")
        self.words = list(map(list(numbers).__getitem__, order.tolist()))
        self.counts = counts[order]
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        self.places = [places[found] for found in seen]
        """For each share: where its words are in `words`."""

    def fingerprint(self) -> str:
        return f"{zlib.crc32(' '.join(self.fingerprints).encode()):08x}-{sum(self.tokens)}"
