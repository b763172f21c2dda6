"""fastText's model and file, spelt out slowly in plain Python, to compare ours with."""

import struct
from dataclasses import dataclass, field

import numpy as np


def hash_of(ngram):
    value = 2166136261
    for byte in np.frombuffer(ngram.encode(), np.int8).tolist():
        value = (value ^ byte) * 16777619 % 2**32
    return value


def buckets_of(word, min_n, max_n, bucket):
    wrapped = f"<{word}>"
    spans = [(at, at + n) for at in range(len(wrapped)) for n in range(min_n, max_n + 1)]
    lone = [(0, 1), (len(wrapped) - 1, len(wrapped))]
    ngrams = [wrapped[a:b] for a, b in spans if b <= len(wrapped) and (a, b) not in lone]
    return [] if word == "</s>" else [hash_of(ngram) % bucket for ngram in ngrams]


@dataclass
class FastTextFile:
    words: list = field(default_factory=lambda: ["</s>", "cat", "cats", "café", "中文", "😀"])
    labels: tuple = ()
    width: int = 5
    min_n: int = 2
    max_n: int = 4
    bucket: int = 50
    loss: int = 2
    version: int | None = 12
    pruned: int = -1
    is_quantised: bool = False

    def __post_init__(self):
        random = np.random.default_rng(0)
        self.inputs = random.normal(size=(len(self.words) + self.bucket, self.width)).astype("<f4")
        self.outputs = random.normal(size=(len(self.labels or self.words), self.width)).astype(
            "<f4"
        )

    def vector(self, word):
        rows = [len(self.words) + b for b in buckets_of(word, self.min_n, self.max_n, self.bucket)]
        rows += [self.words.index(word)] if word in self.words else []
        return self.inputs[rows].sum(axis=0) / max(1, len(rows))

    def __bytes__(self):
        entries, is_signed = [*self.words, *self.labels], self.version is not None
        model = 3 if self.labels else 2
        data = struct.pack("<2i", 793712314, self.version) if is_signed else b""
        data += struct.pack("<8i", self.width, 4, 3, 1, 6, 1, self.loss, model)
        data += struct.pack("<4id", self.bucket, self.min_n, self.max_n, 100, 1e-4)
        data += struct.pack("<3iq", len(entries), len(self.words), len(self.labels), 1000)
        data += struct.pack("<q", self.pruned) * is_signed
        for row, entry in enumerate(entries):
            data += entry.encode("utf-8", "surrogateescape")
            data += struct.pack("<xq?", len(entries) - row, row >= len(self.words))
        for matrix in (self.inputs, self.outputs):
            data += bytes([self.is_quantised]) * is_signed
            data += struct.pack("<2q", *matrix.shape) + matrix.tobytes()
        return data
