"""Which words share a colour: those of a cluster, or of one of the user's groups."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from fastw2v._util.printing import printable
from fastw2v.analysis.cluster import Clusters
from fastw2v.analysis.selection import Selection
from fastw2v.io import delimited, tables
from fastw2v.io.atomic import StrPath
from fastw2v.io.columns import is_missing
from fastw2v.vectors.vectors import Vectors

Groups = StrPath | Mapping[Any, Any] | Iterable[Any]
"""{word: group}, {group: [words]}, a file of both, or one group for each word in turn."""

MAX_LABEL_LENGTH = 40
# Dark enough to be read as text on white.
COLOURS = (
    *("#1f66b3", "#d1342f", "#1e8a4c", "#c77700", "#7d4bb5", "#0d8a96"),
    *("#c2358f", "#7a5538", "#6f7d12", "#55606e", "#26307a", "#8a1c3b"),
    *("#3f9be0", "#f0652f", "#55ad2b", "#a89400", "#b06fe0", "#0b4d3a", "#ee6f96", "#1a1a1a"),
)
_UNGROUPED = "#9aa0a8"
_LEGEND_WORDS = 3


class Colouring(NamedTuple):
    colours: list[str]
    """For each word."""
    notes: list[str]
    """For each word, what it belongs to."""
    legend: dict[str, str]
    """Each colour's caption. It is empty if colours cannot tell the groups apart."""


def label(word: Any, most: int = MAX_LABEL_LENGTH) -> str:
    text = printable(word)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def by_cluster(clusters: Clusters) -> Colouring:
    numbers = clusters.labels.values()
    groups = clusters.groups if 1 < clusters.k <= len(COLOURS) else []
    legend = {
        COLOURS[number]: f"{number}: " + ", ".join(label(w, 12) for w in group[:_LEGEND_WORDS])
        for number, group in enumerate(groups)
    }
    colours = [COLOURS[number % len(COLOURS)] for number in numbers]
    return Colouring(colours, [f"cluster {number}" for number in numbers], legend)


def by_group(vectors: Vectors, selection: Selection, group_of: Mapping[Any, Any]) -> Colouring:
    known = {}
    for written, group in group_of.items():
        word = vectors._as_written(written)
        found = vectors.find(word)
        if not is_missing(group):
            known[selection.aliases.get(word, word if found is None else found)] = label(group)
    notes = [known.get(name, known.get(word, "")) for name, word in selection.found.items()]
    drawn = set(notes)
    groups = [group for group in dict.fromkeys(known.values()) if group in drawn]
    if not groups:
        raise ValueError(
            "groups= has none of the words that are drawn. Pass {word: group} or {group: [words]}."
        )
    colour_of = {group: COLOURS[at % len(COLOURS)] for at, group in enumerate(groups)}
    legend = {colour_of[group]: group for group in groups} if len(groups) <= len(COLOURS) else {}
    return Colouring([colour_of.get(note, _UNGROUPED) for note in notes], notes, legend)


def read_groups(groups: Groups, words: Any) -> dict[Any, Any]:
    """Each word's group, from any of the forms of `Groups`."""
    if isinstance(groups, str | os.PathLike):
        return _from_file(groups)
    # A pandas column is a mapping if words, and not row numbers, are its index.
    is_numbered = _is_list(words) and type(getattr(groups, "index", None)).__name__ == "RangeIndex"
    if hasattr(groups, "items") and not is_numbered:
        found: dict[Any, Any] = {}
        for key, value in groups.items():
            found |= dict.fromkeys(value, key) if _is_list(value) else {key: value}
        return found
    if not (_is_list(groups) and _is_list(words)) or len(groups := list(groups)) != len(words):
        raise ValueError(
            "groups= must be {word: group}, {group: [words]}, a file, or a list with one group "
            "for each item of the list of words."
        )
    return dict(zip((word[0] if _is_list(word) else word for word in words), groups, strict=True))


def _is_list(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _from_file(path: StrPath) -> dict[str, str]:
    """The first two cells of each line."""
    lines = [line for line in tables.read_as_lines(path, None) if line.strip()]
    mark = next((mark for mark in "\t,;，" if lines and mark in lines[0]), None)
    if mark is None:
        rows = [re.split(r"\s+(?=\S+$)", line.strip()) for line in lines]
    else:
        rows = [row for _, row in delimited.split_rows(lines, mark, os.fspath(path))]
    found = {row[0].strip(): row[1].strip() for row in rows if len(row) > 1 and row[1].strip()}
    if not found:
        raise ValueError(f"{os.fspath(path)} has no groups. Give each line a word, then its group.")
    return found
