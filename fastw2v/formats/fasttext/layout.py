"""The parts of a fastText file. All are little-endian and unpadded.

In order: the signature, the header, the dictionary's entries, the input matrix (words, then
buckets) and the output matrix. An entry is a word, a NUL and a tail. A matrix is a flag for
quantisation, its shape, and its rows of float32.
"""

import struct
from typing import NamedTuple

import numpy as np

MAGIC = struct.pack("<i", 793712314)
VERSION = 12
HEADER = struct.Struct("<12id3iq")
PRUNED = struct.Struct("<q")
SHAPE = struct.Struct("<2q")
TAIL = np.dtype([("count", "<i8"), ("is_label", "u1")])

TREE, NEGATIVES, SOFTMAX, ONE_VERSUS_ALL = LOSSES = (1, 2, 3, 4)
CBOW, SKIP_GRAM, SUPERVISED = MODELS = (1, 2, 3)


class Header(NamedTuple):
    """fastText's settings, and the sizes of its dictionary."""

    vector_size: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    bucket: int
    min_n: int
    max_n: int
    rate_updates: int
    sample: float
    entries: int
    words: int
    labels: int
    tokens: int
