"""The one way in which a function accepts vectors."""

import os
from typing import Any, Protocol

import numpy as np

from fastw2v.formats.loading import load
from fastw2v.vectors.subwords import Cutting, Subwords
from fastw2v.vectors.vectors import Vectors


class GensimVectors(Protocol):
    index_to_key: Any
    vectors: Any


class GensimModel(Protocol):
    wv: Any


VectorsLike = Vectors | str | os.PathLike[str] | GensimVectors | GensimModel


def as_vectors(vectors: VectorsLike, name: str = "vectors") -> Vectors:
    """Our vectors, from themselves, a file, or gensim's. `name` is the argument's, for errors."""
    if isinstance(vectors, Vectors):
        return vectors
    if isinstance(vectors, str | os.PathLike):
        return load(vectors)
    keyed: Any = getattr(vectors, "wv", vectors)
    if not hasattr(keyed, "index_to_key"):
        raise TypeError(
            f"{name} is of type {type(vectors).__name__}. Pass a model, a vector file's path, "
            "gensim's KeyedVectors or Word2Vec, or fastw2v.Vectors(words, matrix)."
        )
    ours = Vectors(keyed.index_to_key, keyed.vectors)
    if getattr(keyed, "bucket", 0) and keyed.max_n:
        cutting = Cutting(max(1, keyed.min_n), keyed.max_n, keyed.bucket)
        ours._subwords = Subwords(cutting, np.ascontiguousarray(keyed.vectors_ngrams, np.float32))
    return ours
