"""The files that a path, a folder or a pattern stands for."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from fastw2v.io import streams

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
_TABLE_ENDINGS = (".parquet", ".arrow", ".feather")
# What Spark, its kin and Hugging Face keep beside a table's files or partitions.
_TABLE_NOTES = re.compile(r"_[^=]*|README\.md|dataset_info\.json|state\.json|cache-\w+\.arrow")
_DECIMALS = rb"(?:[ \t]-?\d+(?:\.\d+(?:e[-+]\d+)?|e-\d+))"
_RESULTS = re.compile(
    rb"\d+ \d+\n\S+ (?s:.){0,400}?[\0-\x08\x0e-\x19]"  # word2vec's header, then binary numbers.
    rb"|\d+ \d+\r?\n[^\t\n ]+%b+ ?\r?\n"  # The same, then a word and its numbers.
    rb"|[^\t\n ]+%b{8}"  # A word and its numbers alone.
    rb"|\xba\x16\x4f\x2f"  # A fastText model.
    rb"|(?:\x89PNG|<\?xml[^>]*>\s*<!DOCTYPE svg)(?s:.){0,1000}Matplotlib"
    rb'|<!doctype html>\s+<html><head><meta name="generator" content="fastw2v">'
    % (_DECIMALS, _DECIMALS)
)
_HEAD_BYTES = 1 << 16


def expand(path: str) -> list[str]:
    """In a fixed order. A file that is named is always read; of the others, only those of text."""
    if not os.path.exists(path):
        path = os.path.expanduser(path) if "\0" not in path else path
    if os.path.isdir(path):
        if files := [file for file in _walk(path, frozenset()) if not _is_result(file)]:
            return files
        raise FileNotFoundError(f"The folder {path} has no files to read. Check the path.")
    if path == "-" or os.path.exists(path):
        return [path]
    is_pattern = re.fullmatch(r"[^\n\0]{1,1024}", path) and re.search(r"[*?[]", path)
    matches = sorted(glob.glob(path, recursive=True)) if is_pattern else []
    files = [
        file
        for match in matches
        if not _is_hidden(os.path.basename(match))
        for file in (_walk(match, frozenset()) if os.path.isdir(match) else [match])
        if not _is_result(file)
    ]
    if files:
        return list(dict.fromkeys(files))
    raise FileNotFoundError(
        f"There is no file, folder or pattern match {path!r:.200}. Check the path; to read a "
        "string as text, put it in a list: [text]."
    )


def _is_hidden(name: str) -> bool:
    """Dot files, Office's lock files and what file managers leave behind."""
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES


def _is_result(path: str) -> bool:
    """Vectors, a model, a saved corpus or a plot, as earlier runs may have left there."""
    if not os.path.isfile(path):
        return False
    with suppress(ValueError), streams.open_file(path, path) as content:  # Reading reports damage.
        head = content.peek(_HEAD_BYTES)
        if b"\0" in head[:8]:  # Spares plain text the import.
            from fastw2v.io import container

            if container.starts_container(content.peek(container.HEAD_BYTES)):
                return True
        return _RESULTS.match(head) is not None
    return False


def _is_partition(folder: str, name: str) -> bool:
    return "=" in name and os.path.isdir(os.path.join(folder, name))


def _walk(folder: str, above: frozenset[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in above:  # A link back to a folder being read.
        return
    names = sorted(os.listdir(folder))
    is_table = any(name.endswith(_TABLE_ENDINGS) or _is_partition(folder, name) for name in names)
    for name in names:
        path = os.path.join(folder, name)
        if _is_hidden(name) or (is_table and _TABLE_NOTES.fullmatch(name)):
            continue
        if os.path.isdir(path):
            yield from _walk(path, above | {real})
        elif os.path.isfile(path):
            yield path
        else:
            raise ValueError(f"{path} is a broken link, a pipe or a device. Move it elsewhere.")
