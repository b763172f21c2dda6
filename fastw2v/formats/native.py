"""Vectors and models in the `.fw2v` container."""

from importlib import import_module

import numpy as np

from fastw2v.io import container
from fastw2v.io.atomic import StrPath
from fastw2v.vectors.search import require_finite
from fastw2v.vectors.vectors import Vectors

_CLASSES = {
    "vectors": ("fastw2v.vectors.vectors", "Vectors"),
    "model": ("fastw2v.vectors.model", "Model"),
    "lsa": ("fastw2v.vectors.count_models", "LsaVectors"),
    "glove": ("fastw2v.vectors.count_models", "GloveVectors"),
}


def write_native(vectors: Vectors, path: StrPath) -> None:
    tensors, meta = vectors._state()
    container.write(path, vectors._KIND, tensors | container.pack_words(vectors.words), meta)


def read_native(path: StrPath, name: str, limit: int | None, mmap: bool) -> Vectors:
    """Load a container as the class that saved it; cut by `limit`, as plain `Vectors`."""
    is_peek = limit is not None and not mmap
    kind, tensors, meta = container.read(path, mmap=mmap or is_peek, name=name)
    if is_peek and tensors.get("vectors", np.empty(0)).shape[:1] <= (limit,):
        return read_native(path, name, None, mmap=False)
    if kind == "corpus":
        raise ValueError(
            f"{name} is a saved corpus, which has no vectors. Open it with fastw2v.Corpus.load, "
            "and pass that to fastw2v.train."
        )
    if kind not in _CLASSES:
        raise ValueError(f"{name} holds a {kind!r:.40}, which is unknown here. Upgrade fastw2v.")
    try:
        if limit is not None and limit < len(tensors["vectors"]):
            restored = _first_rows(tensors, limit, mmap)
        else:
            restored = _restore(kind, tensors, meta)
        if not mmap:
            require_finite(restored.vectors, restored.words)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise container.damaged(name, error) from error
    return restored


def _first_rows(tensors: container.Tensors, limit: int, mmap: bool) -> Vectors:
    kept = {key: tensor[:limit] for key, tensor in tensors.items() if key in ("vectors", "counts")}
    if not mmap:
        kept = {key: np.array(tensor) for key, tensor in kept.items()}
    return Vectors._from_state(container.unpack_words(tensors, limit), kept, {})


def _restore(kind: str, tensors: container.Tensors, meta: dict) -> Vectors:
    words = container.unpack_words(tensors)
    del tensors["words"]
    for key, tensor in tensors.items():
        if (key in ("vectors", "counts") or key.startswith("rows.")) and len(tensor) != len(words):
            raise ValueError(f"it has {len(words):,} words but {len(tensor):,} rows of {key}")
    module, class_name = _CLASSES[kind]
    restored: Vectors = getattr(import_module(module), class_name)._from_state(words, tensors, meta)
    return restored
