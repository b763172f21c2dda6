"""From the words, names or names file that a user gives, to rows of vectors."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fastw2v._util.limits import require_memory
from fastw2v._util.printing import listed
from fastw2v._util.words import Token
from fastw2v.io.atomic import StrPath
from fastw2v.text.names import is_auto, read_names
from fastw2v.text.pipeline import Pipeline
from fastw2v.vectors.search import require_finite
from fastw2v.vectors.vectors import Vectors

# Looking for near spellings takes milliseconds a word, so a long list gets them for its first few.
_MOST_EXPLAINED = 200
_MOST_LISTED = 20
_WORKING_COPIES = 4
_CAST = 100

Words = StrPath | Iterable[Token | Iterable[Token]] | Mapping[Any, Iterable[Token]]
"""A names file, a list of words, or each name with its aliases."""


class Selection(NamedTuple):
    found: dict[Any, Any]
    """Each name to show, with the word whose vector it has."""
    missing: dict[Any, str]
    """Each name without a vector, with the reason."""
    aliases: dict[Any, Any]
    """Other spellings that were asked for, with the name that each stands for."""

    def matrix(self, vectors: Vectors) -> np.ndarray:
        size = _WORKING_COPIES * 4 * len(self.found) * vectors.vector_size
        require_memory(size, f"Working on {len(self.found):,} words", "Choose fewer words.")
        matrix = vectors[self.found.values()]
        require_finite(matrix, list(self.found))
        return matrix

    def explain_missing(self) -> str:
        if not self.missing:
            return ""
        first = next(iter(self.missing.values()))
        return f"Missing: {listed(map(repr, self.missing), _MOST_LISTED)}. {first}"

    def warn_of_missing(self) -> None:
        if self.missing:
            warnings.warn(f"Some words were left out. {self.explain_missing()}", stacklevel=3)


def select(vectors: Vectors, words: Words | None) -> Selection:
    """Look up `words`, or take the whole vocabulary for None. Finding none is an error."""
    if words is None:
        selection = Selection({word: word for word in vectors}, {}, {})
    else:
        word, entities = vectors._as_written, _entities(vectors, words).items()
        selection = _look_up(vectors, {word(k): list(map(word, v)) for k, v in entities})
    if not selection.found:
        reason = selection.explain_missing() or "The list of words is empty."
        raise ValueError(f"No word has a vector. {reason}")
    return selection


def _entities(vectors: Vectors, words: Words) -> dict[str, list[str]]:
    if is_auto(words):
        return {name: [] for name in _cast(vectors)}
    if isinstance(words, str | os.PathLike):
        if not os.path.exists(words):
            raise FileNotFoundError(
                f"There is no names file {os.fspath(words)!r:.200}. Check the path; to give the "
                "words themselves, put them in a list."
            )
        return read_names(words, pipeline_of(vectors).encoding)
    if not isinstance(words, Iterable) or isinstance(words, bytes):
        raise TypeError(
            f"words={words!r:.80} is not valid: pass a list of words, a names file or "
            "{name: [aliases]}. Give a number of clusters as k=."
        )
    if isinstance(words, Mapping):
        return read_names(words)
    entities: dict[str, list[str]] = {}
    for item in sorted(words, key=str) if isinstance(words, set | frozenset) else words:
        # A word of the vocabulary is taken as it is, whatever spaces it holds.
        is_known = isinstance(item, str) and item in vectors
        entities |= {str(item): []} if is_known else read_names([item])
    return entities


def _cast(vectors: Vectors) -> list[str]:
    """The commonest of the model's own names."""
    names = pipeline_of(vectors).protected
    if not (cast := list(islice(filter(names.__contains__, vectors), _CAST))):
        raise ValueError(
            "These vectors have no names of their own. Train with names='auto' and save as .fw2v, "
            "or give the words."
        )
    return cast


def _look_up(vectors: Vectors, entities: dict[Any, list[Any]]) -> Selection:
    selection = Selection({}, {}, {})
    for name, given in entities.items():
        aliases = [alias for alias in given if alias not in entities]  # As in training.
        own = vectors.find(name)
        # Vectors trained without the names may know someone only by an alias.
        found = dict.fromkeys([own, *map(vectors.find, aliases)])
        words = [word for word in found if word is not None]
        if len(words) > 1:
            raise ValueError(
                f"{name!r:.80} is given with aliases, but {listed(map(repr, words), 5)} are "
                "separate words of the model. To group words, give them in one flat list, or one "
                "a line in a file. To make them one word, train with names=."
            )
        if not words:
            with suppress(KeyError):  # Subwords give an unseen word a vector.
                vectors._look_up(name)
                words = [name]
        if not words:
            selection.missing[name] = _reason(vectors, name, len(selection.missing))
            continue
        shown = name if own is None else own
        selection.found[shown] = words[0]
        selection.aliases.update({other: shown for other in (name, *aliases) if other != shown})
    return selection


def _reason(vectors: Vectors, name: Token, earlier: int) -> str:
    pipeline = pipeline_of(vectors)
    if pipeline.name_token(str(name)) in pipeline.protected:
        return f"{name!r:.80} never occurs in the text, under any of its spellings."
    if earlier >= _MOST_EXPLAINED:
        return f"{name!r:.80} is not in the vocabulary."
    may_be_split = pipeline.is_chinese or " " in str(name)
    return vectors.why_missing(name) + " To keep a name whole, train with names=." * may_be_split


def pipeline_of(vectors: Vectors) -> Pipeline:
    return getattr(vectors, "pipeline", None) or Pipeline()
