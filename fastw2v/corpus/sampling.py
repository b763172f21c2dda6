"""Looking at the start of a source, to choose its tokenizer."""

import heapq
import os
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice

from fastw2v.corpus.parts import Prose, open_parts
from fastw2v.corpus.sources import File, Items
from fastw2v.text.pipeline import Pipeline

SAMPLE_CHARACTERS = 1 << 17
_SAMPLED_FILES = 16


def sample_files(files: list[File], pipeline: Pipeline) -> str:
    """The starts of the largest files, so that one README does not decide."""
    files = [
        file for file in files if isinstance(file.content, str) and os.path.isfile(file.content)
    ]
    chosen = heapq.nlargest(_SAMPLED_FILES, files, key=_size)
    with closing(open_parts(chosen, pipeline)) as parts:
        texts = [peek(part)[0] for part in parts]
    # Each file has a say in proportion to its size.
    sizes = list(map(_size, chosen))
    shares = [SAMPLE_CHARACTERS * size // max(1, sum(sizes)) for size in sizes]
    return "\n".join(text[:share] for text, share in zip(texts, shares, strict=False))


def _size(file: File) -> int:
    return os.path.getsize(str(file.content))


def peek(part: Prose | Items) -> tuple[str, Prose | Items]:
    """The start of `part`, and a part that still has all of it."""
    if isinstance(part, Prose):
        return part.start[:SAMPLE_CHARACTERS], part
    items: Iterator[object] = iter(part.items)
    seen, size = [], 0
    for item in islice(items, SAMPLE_CHARACTERS):
        seen.append(item)
        size += len(item) if isinstance(item, str) else 0
        # A generator may refill its token list, so none is held while the next is asked for.
        if size > SAMPLE_CHARACTERS or (not isinstance(item, str) and hasattr(item, "__iter__")):
            break
    text = "\n".join(item[:SAMPLE_CHARACTERS] for item in seen if isinstance(item, str))
    return text, part._replace(items=chain(seen, items))
