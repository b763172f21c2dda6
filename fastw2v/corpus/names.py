"""`find_names`, and the reading that ``names="auto"`` does ahead of the corpus's own."""

import io
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, overload

from fastw2v._util.limits import MAX_NAME_SEARCH, require_memory
from fastw2v._util.options import check_value, whole
from fastw2v._util.printing import listed
from fastw2v.corpus import sources
from fastw2v.corpus.items import checked_item
from fastw2v.corpus.parts import open_parts, paragraphs
from fastw2v.corpus.sources import File, Items
from fastw2v.io import streams
from fastw2v.io.atomic import StrPath, atomic_open
from fastw2v.io.inputs import Inputs
from fastw2v.text.markup import strip_markup
from fastw2v.text.pipeline import Pipeline

_MIN_COUNT = 5
_BYTES_A_CHARACTER = 120
_SHOWN = 30


class Names(Sequence[str]):
    """The names that `find_names` found, commonest first. ``names[:50]`` is a list of the first 50.

    Attributes
    ----------
    counts : dict of str to int
        Each name's mentions, leaving out those inside a longer name.
    """

    def __init__(self, counts: dict[str, int], inputs: Inputs) -> None:
        self.counts, self._inputs = counts, inputs

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        return list(self.counts)[at]

    def __iter__(self) -> Iterator[str]:
        return iter(self.counts)

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        shown = listed((f"{name} ({count:,})" for name, count in self.counts.items()), _SHOWN)
        return f"<{len(self):,} names: {shown}>"

    def save(self, path: StrPath) -> None:
        """Write a names file, atomically: one name a line, to edit and to pass as ``names=``."""
        self._inputs.check_output(path)
        if os.fspath(path).lower().endswith((".xlsx", ".json", ".jsonl")):
            raise ValueError(f"{path} would hold plain text, one name a line. End it in .txt.")
        with atomic_open(path, "w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{name}\n" for name in self)


def find_names(
    source: Any,
    *,
    min_count: int = _MIN_COUNT,
    column: str | int | None = None,
    encoding: str | None = None,
) -> Names:
    """Find the likely names of people in a text, in Chinese or in a script with capitals.

    Parameters
    ----------
    source
        Raw text, as for `Corpus`: a path, folder or glob, or an iterable of strings.
    min_count : int
        The fewest mentions that a name needs.
    column, encoding : optional
        As for `Corpus`.

    Returns
    -------
    Names
        Commonest first. ``names=``, `cluster` and `plot` take it as it is.
    """
    min_count = check_value("min_count", min_count, whole(1))
    if sources.is_saved_file(source) or hasattr(source, "pipeline"):
        raise TypeError(
            "Names are found in raw text, not in a corpus or a model, which are already cut into "
            "words. Pass the text that it was made from."
        )
    pipeline = Pipeline.from_options(column=column, encoding=encoding)
    found = sources.resolve(source, pipeline.column, False)
    files = [] if isinstance(found, Items) else found
    return Names(_count(found, pipeline, min_count), Inputs.of(*(file.content for file in files)))


def with_found_names(
    found: list[File] | Items, pipeline: Pipeline
) -> tuple[list[File] | Items, Pipeline]:
    """The source, still unread, and `pipeline` with the source's names added to its own."""
    found = _kept(found) if isinstance(found, Items) else list(map(_rereadable, found))
    counts = _count(found, pipeline, _MIN_COUNT)
    for file in [] if isinstance(found, Items) else found:
        if isinstance(file.content, io.BytesIO):
            file.content.seek(0)
    taken = {alias for aliases in pipeline.names.values() for alias in aliases}
    names = {name: pipeline.names.get(name, []) for name in counts if name not in taken}
    return found, replace(pipeline, names=names | pipeline.names, finds_names=False)


def _kept(part: Items) -> Items:
    items = (checked_item(item, at, part.name) for at, item in enumerate(part.items))
    return part._replace(items=list(items))


def _rereadable(file: File) -> File:
    """A stream or a pipe gives its bytes once, so they are kept."""
    if isinstance(file.content, Items):
        return file._replace(content=_kept(file.content))
    if isinstance(file.content, str) and file.content != "-" and os.path.isfile(file.content):
        return file
    with streams.open_file(file.content, file.name) as content:
        return file._replace(content=io.BytesIO(content.read()))


def _count(found: list[File] | Items, pipeline: Pipeline, fewest: int) -> dict[str, int]:
    from fastw2v.text.finding.finder import count_names

    name, text = sources.name_of(found), whole_text(found, pipeline)
    if not text.strip():
        raise ValueError(f"{name} has no text to find names in. Check that it is the right one.")
    require_memory(_BYTES_A_CHARACTER * len(text), "Finding names", "Search a part of the text.")
    if not (counts := count_names(text, fewest, name)):
        warnings.warn(f"{name} has no name that is mentioned {fewest} times.", stacklevel=3)
    return counts


def whole_text(found: list[File] | Items, pipeline: Pipeline) -> str:
    chunks, size = [], 0
    with closing(open_parts(found, pipeline)) as parts:
        for part in parts:
            for chunk in _lines(part) if isinstance(part, Items) else paragraphs(part):
                chunks.append(chunk)
                if (size := size + len(chunk)) > MAX_NAME_SEARCH:
                    raise ValueError(
                        f"Names are found in {MAX_NAME_SEARCH:,} characters at most. Run "
                        "find_names on each book or on a part, and pass the lists as names=."
                    )
            chunks.append("\n")
    return "".join(chunks)


def _lines(part: Items) -> Iterable[str]:
    for position, item in enumerate(part.items):
        text = checked_item(item, position, part.name)
        yield (strip_markup(text) if isinstance(text, str) else " ".join(map(str, text))) + "\n"
