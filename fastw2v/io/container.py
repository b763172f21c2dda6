"""The `.fw2v` container: one versioned safetensors file. docs/formats.md gives the layout."""

import json
import os
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import save_file

from fastw2v._util.limits import require_memory
from fastw2v._util.words import are_integers
from fastw2v.io.atomic import StrPath, atomic_path

VERSION = 1
HEAD_BYTES = 64

Tensors = dict[str, np.ndarray]

# The only metadata key: safetensors writes several in random order, and equal models must give
# equal files.
_VERSION_KEY = "fastw2v_format_version"
_DTYPES = {"BOOL": "?"} | {
    f"{letter}{8 * size}": f"<{letter.lower()}{size}"
    for letter, sizes in (("F", (2, 4, 8)), ("I", (1, 2, 4, 8)), ("U", (1, 2, 4, 8)))
    for size in sizes
}
_MAX_HEADER_BYTES = 100_000_000  # As in safetensors.
_WORD_END = b"\xff"  # Never part of UTF-8.


def write(
    path: StrPath, kind: str, tensors: Mapping[str, np.ndarray], meta: Mapping[str, Any]
) -> None:
    """Save atomically. `meta` is anything JSON can hold; contiguous tensors are not copied."""
    if reserved := {"meta", "checksums"} & set(tensors):
        raise ValueError(f"The tensor names {sorted(reserved)} are reserved.")
    # safetensors writes a strided array's memory as if it were contiguous.
    stored = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    stored["meta"] = np.frombuffer(json.dumps({"kind": kind, "meta": meta}).encode(), np.uint8)
    stored["checksums"] = np.array([_checksum(n, stored[n]) for n in sorted(stored)], np.uint32)
    with atomic_path(path) as draft:
        draft.unlink()  # safetensors brings its own draft; a killed process should leave just one.
        try:
            save_file(stored, draft, {_VERSION_KEY: str(VERSION)})
        except SafetensorError as error:
            if os.name == "posix" and (code := re.search(r"os error (\d+)", str(error))):
                raise OSError(int(code[1]), os.strerror(int(code[1]))) from error
            raise OSError(f"Could not save {path}: {error}") from error


def read(
    path: StrPath, kind: str | None = None, mmap: bool = False, *, name: str | None = None
) -> tuple[str, Tensors, dict[str, Any]]:
    """Return (kind, tensors, meta). Mapped tensors are read-only, and their checksums unchecked.

    A file of another `kind` is a ValueError. `name` stands for the path in messages.
    """
    name = name or os.fspath(path)
    with open(path, "rb") as file:
        if not starts_container(file.read(HEAD_BYTES)):
            raise ValueError(
                f"{name} is not a file in fastw2v's own format, or is empty or cut short. "
                "Check the path, or fetch the file again."
            )
        layout = _read_layout(file, name)
        try:
            tensors = _read_tensors(file, layout, name, mmap)
            about = json.loads(tensors.pop("meta").tobytes())
            found, meta = about["kind"], about["meta"]
            if not (isinstance(found, str) and isinstance(meta, dict)):
                raise ValueError("its description is malformed")
        except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
            raise damaged(name, error) from error
    if kind not in (None, found):
        opener = "fastw2v.Corpus.load" if found == "corpus" else "fastw2v.load"
        raise ValueError(f"{name} is a {found} file, not a {kind} file. Open it with {opener}.")
    return found, tensors, meta


def damaged(name: StrPath, cause: object) -> ValueError:
    """The error for a container whose content makes no sense."""
    reason = f"{cause} is missing" if isinstance(cause, KeyError) else str(cause).rstrip(".")
    return ValueError(f"{name} is damaged: {reason:.300}. Fetch or save the file again.")


def starts_container(head: bytes) -> bool:
    """Whether a file with these first `HEAD_BYTES` bytes is a safetensors file."""
    return head[4:10] == b'\0\0\0\0{"'


def is_container(path: StrPath) -> bool:
    """Whether `path` is a regular file in this format. A pipe is left unread."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return starts_container(file.read(HEAD_BYTES))


def pack_words(words: Sequence[Any]) -> Tensors:
    """Any strings, or integers, as the tensor "words"."""
    if are_integers(words):
        return {"words": np.array(words, np.int64)}
    data = "\n".join([*words, ""]).encode("utf-8", "surrogatepass")
    if data.count(b"\n") == len(words):
        data = data.replace(b"\n", _WORD_END)
    else:
        data = b"".join(word.encode("utf-8", "surrogatepass") + _WORD_END for word in words)
    return {"words": np.frombuffer(data, np.uint8)}


def unpack_words(tensors: Mapping[str, np.ndarray], limit: int | None = None) -> list[Any]:
    """The words that `pack_words` packed, or the first `limit` of them."""
    if tensors["words"].dtype == np.int64 and tensors["words"].ndim == 1:
        return list(tensors["words"][:limit].tolist())
    data = tensors["words"].tobytes()
    if data and not data.endswith(_WORD_END):
        raise ValueError("the last word is cut short")
    if limit is None and b"\n" not in data:
        return data.replace(_WORD_END, b"\n").decode("utf-8", "surrogatepass").split("\n")[:-1]
    pieces = data.split(_WORD_END, -1 if limit is None else limit)[:-1]
    return [piece.decode("utf-8", "surrogatepass") for piece in pieces]


def _read_layout(file: BinaryIO, name: str) -> dict[str, Any]:
    """Each tensor's type, shape and place, from a file of a known version.

    safetensors would map the file copy-on-write to tell this, which Windows charges in full.
    """
    file.seek(0)
    length = int.from_bytes(file.read(8), "little")
    try:
        if length > min(_MAX_HEADER_BYTES, os.fstat(file.fileno()).st_size - 8):
            raise ValueError("it is cut short in its header")
        layout: dict[str, Any] = json.loads(file.read(length))
        version = (layout.pop("__metadata__", None) or {}).get(_VERSION_KEY)
    except (ValueError, AttributeError, RecursionError) as error:
        raise damaged(name, error) from error
    if version is None:
        raise ValueError(
            f"{name} is a safetensors file from another program. Read its matrix with the "
            "safetensors package and pass it to fastw2v.Vectors(words, matrix)."
        )
    if not re.fullmatch(r"[1-9][0-9]{0,8}", str(version)):
        raise damaged(name, f"its format version is {version!r}")
    if int(version) > VERSION:
        raise ValueError(
            f"{name} has format version {version}, but this fastw2v reads up to version "
            f"{VERSION}. Upgrade with: pip install --upgrade fastw2v"
        )
    return layout


def _read_tensors(file: BinaryIO, layout: dict[str, Any], name: str, mmap: bool) -> Tensors:
    start, size = file.tell(), os.fstat(file.fileno()).st_size
    spans = sorted(entry["data_offsets"] for entry in layout.values())
    if [begin for begin, _ in spans] + [size - start] != [0] + [end for _, end in spans]:
        raise ValueError(f"it is cut short at byte {size:,}, or altered")
    if not mmap:
        require_memory(size, f"Loading {name}", "Pass mmap=True.")
    whole = np.memmap(file, np.uint8, "r") if mmap else None
    tensors = {}
    for key, entry in layout.items():
        dtype, (begin, end) = np.dtype(_DTYPES[entry["dtype"]]), entry["data_offsets"]
        if whole is None:
            file.seek(start + begin)
        data = (
            np.fromfile(file, np.uint8, end - begin) if whole is None else whole[start:][begin:end]
        )
        flat = data.view(dtype)
        tensors[key] = flat.reshape(entry["shape"])
        if not flat.flags.aligned:
            tensors[key] = np.array(tensors[key])
    _check_sums(tensors, lambda key: not mmap or key in ("meta", "words"))
    return tensors


def _checksum(name: str, tensor: np.ndarray) -> int:
    return zlib.crc32(tensor.data, zlib.crc32(name.encode()))


def _check_sums(tensors: Tensors, is_read: Callable[[str], bool]) -> None:
    sums = tensors.pop("checksums").tolist()
    if len(sums) != len(tensors):
        raise ValueError("its checksums do not match its tensors")
    for key, expected in zip(sorted(tensors), sums, strict=True):
        if is_read(key) and _checksum(key, tensors[key]) != expected:
            raise ValueError(f"the checksum of {key!r} is wrong")
