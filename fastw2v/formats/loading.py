"""`load`: any supported file, told by its content."""

import codecs
import os
import tempfile
from pathlib import Path

from fastw2v._util.options import FLAG, check_value, whole
from fastw2v.formats.native import read_native
from fastw2v.formats.word2vec import looks_like_vectors, read_word2vec
from fastw2v.io import container
from fastw2v.io.streams import Content, open_content
from fastw2v.vectors.vectors import Vectors


def load(
    path: str | os.PathLike[str],
    *,
    limit: int | None = None,
    mmap: bool = False,
    binary: bool | None = None,
    member: str | None = None,
    encoding: str | None = None,
) -> Vectors:
    """Load vectors or a model. The content decides the format, not the name.

    Reads `.fw2v`, word2vec binary, word2vec and fastText text, and headerless GloVe: plain,
    compressed (gz, bz2, xz, zst), or in a zip or tar archive. No code in a file is ever run.

    Parameters
    ----------
    path : str or path
    limit : int, optional
        Read only this many first rows. A model that is cut this way becomes plain `Vectors`.
    mmap : bool
        Map a plain `.fw2v` file instead of reading it. The matrix is then read-only.
    binary : bool, optional
        Insist on word2vec binary (True) or text (False); the other is an error.
    member : str, optional
        The file to read from an archive that holds several.
    encoding : str, optional
        The encoding of the words in a word2vec or GloVe file; by default it is detected.

    Returns
    -------
    Vectors
        For a `.fw2v` file, the class that saved it, such as `Model`.
    """
    name = os.fsdecode(path)
    limit = None if limit is None else check_value("limit", limit, whole(1))
    binary = None if binary is None else check_value("binary", binary, FLAG)
    if encoding is not None:
        _check_encoding(encoding)
    if binary is not False and member is None and container.is_container(name):
        return read_native(name, name, limit, mmap)
    with open_content(name, member, _is_loadable) as content:
        if mmap:
            raise ValueError(
                f"mmap=True needs a plain .fw2v file, which {name} is not. Convert it once with "
                "fastw2v.load(path).save('vectors.fw2v'), or leave mmap= out."
            )
        if not _is_native(content):
            return read_word2vec(content, limit, binary, encoding)
        if binary is False:
            raise ValueError(f"binary=False was passed, but {name} is not text. Leave binary= out.")
        return _read_packed_native(content, limit)


def _check_encoding(encoding: str) -> None:
    try:
        " ".encode(codecs.lookup(encoding).name)
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is unknown. Try 'gb18030' or 'cp1252'.") from None


def _is_native(content: Content) -> bool:
    return container.starts_container(content.peek(container.HEAD_BYTES))


def _is_loadable(content: Content) -> bool:
    return _is_native(content) or looks_like_vectors(content)


def _read_packed_native(content: Content, limit: int | None) -> Vectors:
    """safetensors reads only real files."""
    with tempfile.TemporaryDirectory() as folder:
        with open(plain := Path(folder, "plain"), "wb") as file:
            file.writelines(content)
        return read_native(plain, content.name, limit, mmap=False)
