"""Writing a fastText model whose vectors, of seen and unseen words, are ours."""

import re
import struct
from collections.abc import Iterator, Sequence

import numpy as np

from fastw2v._util.limits import MAX_WORD_BYTES
from fastw2v._util.options import check_options
from fastw2v.formats.fasttext import layout
from fastw2v.formats.fasttext.layout import HEADER, MAGIC, PRUNED, SHAPE, Header
from fastw2v.io.atomic import StrPath, atomic_compressed
from fastw2v.vectors.model import Model
from fastw2v.vectors.search import row_blocks
from fastw2v.vectors.settings import SETTINGS, resolve
from fastw2v.vectors.subwords import Cutting, Floats, Subwords
from fastw2v.vectors.vectors import Vectors

_UNWRITABLE = re.compile(r"[\0\ud800-\udfff]")
_LARGEST = 2**31 - 1


def write_fasttext(vectors: Vectors, path: StrPath) -> None:
    words = list(map(str, vectors.words))
    encoded = _encode(words)
    # fastText draws negatives by count, and builds its tree from counts that fall.
    counts = np.arange(len(words), 0, -1) if vectors.counts is None else vectors.counts.clip(1)
    header = _header(vectors, int(counts.sum()))
    with atomic_compressed(path) as file:
        file.write(MAGIC + struct.pack("<i", layout.VERSION))
        file.write(HEADER.pack(*header) + PRUNED.pack(-1))
        tails = (struct.pack("<xqx", count) for count in counts.tolist())
        file.write(b"".join(map(bytes.__add__, encoded, tails)))
        for rows, blocks in (
            (header.words + header.bucket, _inputs(words, vectors.vectors, vectors._subwords)),
            (header.words, _outputs(vectors, header)),
        ):
            file.write(b"\0" + SHAPE.pack(rows, header.vector_size))
            for block in blocks:
                file.write(np.asarray(block, "<f4").tobytes())


def _encode(words: Sequence[str]) -> list[bytes]:
    if not words:
        raise ValueError("fastText's format needs at least one word. Save as .fw2v instead.")
    for word in words:
        if _UNWRITABLE.search(word) or len(word.encode()) > MAX_WORD_BYTES:
            raise ValueError(
                f"fastText's format cannot hold the word {word!r:.80}, as a word there is UTF-8 "
                f"text without NUL, of at most {MAX_WORD_BYTES:,} bytes. Rename it, or save as "
                ".fw2v."
            )
    return [word.encode() for word in words]


def _header(vectors: Vectors, tokens: int) -> Header:
    usual = resolve(check_options({}, SETTINGS), tokens)
    settings = vectors.settings if isinstance(vectors, Model) else usual
    loss = layout.NEGATIVES if settings.negative else layout.TREE if settings.hs else layout.SOFTMAX
    cutting = vectors._subwords.cutting if vectors._subwords else Cutting(0, 0, 0)
    return Header(
        vector_size=vectors.vector_size,
        window=min(settings.window, _LARGEST),
        epochs=min(settings.epochs, _LARGEST),
        min_count=min(settings.min_count, _LARGEST),
        negative=settings.negative,
        word_ngrams=1,
        loss=loss,
        model=layout.SKIP_GRAM if settings.sg else layout.CBOW,
        rate_updates=100,
        sample=settings.sample,
        entries=len(vectors),
        words=len(vectors),
        labels=0,
        tokens=tokens,
        **cutting._asdict(),
    )


def _inputs(words: list[str], matrix: Floats, subwords: Subwords | None) -> Iterator[Floats]:
    if subwords is None:
        return (matrix[block] for block in row_blocks(matrix))
    return subwords.every_row(words, matrix)


def _outputs(vectors: Vectors, header: Header) -> Iterator[Floats]:
    weights = vectors._fitting_weights() if isinstance(vectors, Model) else {}
    # fastText's tree calls the other branch 1.
    name, sign = ("nodes", -1) if header.loss == layout.TREE else ("outputs", 1)
    matrix = weights.get(name, np.broadcast_to(np.float32(0), vectors.vectors.shape))
    return (sign * matrix[block] for block in row_blocks(matrix))
