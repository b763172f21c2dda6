"""Vectors and models in the `.fw2v` container."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from fastw2v.formats.format import Request
from fastw2v.io import container
from fastw2v.io.atomic import StrPath, atomic_compressed, split_suffixes
from fastw2v.io.streams import Content
from fastw2v.vectors.count_models import GloveVectors, LsaVectors
from fastw2v.vectors.model import Model
from fastw2v.vectors.search import require_finite
from fastw2v.vectors.vectors import Vectors

_CLASSES = {kind._KIND: kind for kind in (Vectors, Model, GloveVectors, LsaVectors)}


def write_native(vectors: Vectors, path: StrPath) -> None:
    if split_suffixes(path)[1] is None:
        tensors, meta = vectors._state()
        container.write(path, vectors._KIND, tensors | container.pack_words(vectors.words), meta)
        return
    # safetensors writes only real files.
    with atomic_compressed(path) as file, tempfile.TemporaryDirectory() as folder:
        write_native(vectors, plain := Path(folder, "plain"))
        with open(plain, "rb") as written:
            shutil.copyfileobj(written, file)


def recognises(content: Content) -> bool:
    return container.starts_container(content.peek(container.HEAD_BYTES))


def read(content: Content, request: Request) -> Vectors:
    name = content.name
    if request.binary is False:
        raise ValueError(f"binary=False was passed, but {name} is not text. Leave binary= out.")
    if request.is_plain:
        return read_native(request.path, name, request.limit, request.mmap)
    with tempfile.TemporaryDirectory() as folder:
        with open(plain := Path(folder, "plain"), "wb") as file:
            file.writelines(content)
        return read_native(plain, name, request.limit, mmap=False)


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
            restored = _first_rows(tensors, meta, limit, mmap)
        else:
            restored = _restore(kind, tensors, meta)
        if not mmap:
            require_finite(restored.vectors, restored.words)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise container.damaged(name, error) from error
    return restored


def _first_rows(tensors: container.Tensors, meta: dict, limit: int, mmap: bool) -> Vectors:
    kept = {key: tensor[:limit] for key, tensor in tensors.items() if key in ("vectors", "counts")}
    kept |= {key: tensor for key, tensor in tensors.items() if key.startswith("subwords.")}
    if not mmap:
        kept = {key: np.array(tensor) for key, tensor in kept.items()}
    return Vectors._from_state(container.unpack_words(tensors, limit), kept, meta)


def _restore(kind: str, tensors: container.Tensors, meta: dict) -> Vectors:
    words = container.unpack_words(tensors)
    del tensors["words"]
    for key, tensor in tensors.items():
        if (key in ("vectors", "counts") or key.startswith("rows.")) and len(tensor) != len(words):
            raise ValueError(f"it has {len(words):,} words but {len(tensor):,} rows of {key}")
    return _CLASSES[kind]._from_state(words, tensors, meta)
