"""`load`: any supported file, told by its content."""

import os
import warnings
from typing import cast

from fastw2v._util.options import FLAG, check_value, whole
from fastw2v.formats.format import Format, Request
from fastw2v.formats.table import FASTTEXT, FORMATS, NATIVE, TEXT
from fastw2v.io.inputs import Inputs
from fastw2v.io.streams import Content, open_content
from fastw2v.text.options import TEXT_OPTIONS
from fastw2v.vectors.model import Model


def load(
    path: str | os.PathLike[str],
    *,
    limit: int | None = None,
    mmap: bool = False,
    binary: bool | None = None,
    member: str | None = None,
    encoding: str | None = None,
) -> Model:
    """Load vectors or a model. The content decides the format, not the name.

    Reads `.fw2v`, word2vec binary, word2vec and fastText text, headerless GloVe, and fastText's
    `.bin` models: plain, compressed (gz, bz2, xz, zst), or in a zip or tar archive. No code in a
    file is ever run.

    Parameters
    ----------
    path : str or path
    limit : int, optional
        Read only this many first rows. A model that is cut this way becomes plain `Vectors`.
    mmap : bool
        Map a plain `.fw2v` file or fastText model instead of reading it. The matrix is then
        read-only.
    binary : bool, optional
        Insist on word2vec binary (True) or text (False); the other is an error.
    member : str, optional
        The file to read from an archive that holds several.
    encoding : str, optional
        The encoding of the words in a file of another program; by default it is detected.

    Returns
    -------
    Vectors
        For a `.fw2v` file, the class that saved it. It is annotated as `Model`, the fullest of
        them, so that a type checker accepts ``load(path).train(corpus)``.
    """
    name = os.fsdecode(path)
    limit = None if limit is None else check_value("limit", limit, whole(1))
    binary = None if binary is None else check_value("binary", binary, FLAG)
    if encoding is not None:
        check_value("encoding", encoding, TEXT_OPTIONS["encoding"].values)
    with open_content(name, member, lambda content: bool(_format_of(content))) as content:
        # What no format recognises goes to the text reader, which can say what is wrong with it.
        found = _format_of(content) or TEXT
        is_plain = content.size is not None and content.name == name and os.path.isfile(name)
        if mmap and not (is_plain and found in (NATIVE, FASTTEXT)):
            raise ValueError(
                f"mmap=True needs a plain .fw2v file or fastText model, which {name} is not. Load "
                "it without mmap=, and save it once under a name that ends in .fw2v."
            )
        request = Request(name, is_plain, limit, mmap, binary, encoding, [])
        vectors = found.read(content, request)
    is_whole_file = found is NATIVE and content.name == name and len(vectors) != limit
    vectors._inputs = Inputs.loaded_from(name) if is_whole_file else Inputs.of(name)
    for warning in request.warnings:
        warnings.warn(warning, stacklevel=2)
    return cast(Model, vectors)


def _format_of(content: Content) -> Format | None:
    return next((known for known in FORMATS if known.recognises(content)), None)
