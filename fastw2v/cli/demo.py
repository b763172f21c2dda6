"""`demo`: a whole run on text that every Python installation has."""

import filecmp
import os
import re
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

import fastw2v
from fastw2v.cli import files
from fastw2v.cli.options import command
from fastw2v.cli.results import print_lines
from fastw2v.vectors.settings import Word2VecSettings

if TYPE_CHECKING:
    from fastw2v.vectors.vectors import Vectors

_ASKED = ("file", "integer", "error", "thread", "windows", "three")
# The text's rare words are mostly identifiers, which would crowd the answers.
_SETTINGS: Word2VecSettings = {"min_count": 20, "window": 3, "epochs": 30}
_SKIPPED_FOLDERS = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings"}
_DOCSTRING_OR_COMMENTS = r'(?s:"""(.*?)""")|((?:^[ \t]*# .*\n)+)'
_FEWEST_WORDS = 6


@command()
@click.option("-o", "--output", metavar="OUT", help="By default vectors.bin, if that name is free.")
def demo(output: str | None) -> None:
    """Train on the prose in Python's own library.

    Prints some neighbours and saves the vectors. Nothing is downloaded.

    \b
    Example:
      fastw2v demo
      fastw2v similar vectors.bin socket
    """
    if output is not None:
        files.check_vector_output(output)
    if output == "-":
        raise click.UsageError("The demo prints its report to standard output. Name a file.")
    corpus = fastw2v.Corpus(library_prose(), tokenizer="english")
    print_lines([f"Read {len(corpus.ids):,} words of Python's docstrings, comments and help."])
    began = time.perf_counter()
    # One thread repeats exactly, so that the next run knows this one's file.
    model = fastw2v.train(corpus, threads=1, **_SETTINGS)
    seconds = time.perf_counter() - began
    print_lines([f"Trained {len(model.history)} epochs on one thread in {seconds:.1f} s.", ""])
    asked = [word for word in _ASKED if word in model]
    for word, near in zip(asked, model.neighbors(asked, 6), strict=True):
        print_lines([f"{word:>9}: {', '.join(other for other, _ in near)}"])
    print_lines([""])
    output = output or _harmless_name(model)
    files.save_vectors(model, output, False, {})
    print_lines([f"Try: fastw2v similar {output} socket"])


def library_prose() -> Iterator[str]:
    """Paragraphs of the standard library's docstrings, comments and help topics."""
    for text in _library_texts():
        for paragraph in re.split(r"\n[\s#]*\n", text):
            words = [word for word in paragraph.split() if "_" not in word]
            is_prose = 2 * sum(map(str.isalpha, words)) > len(words) >= _FEWEST_WORDS
            if is_prose and ">>>" not in paragraph:
                yield " ".join(words)


def _library_texts() -> Iterator[str]:
    from pydoc_data.topics import topics

    yield from topics.values()
    for folder, subfolders, names in os.walk(sysconfig.get_path("stdlib")):
        subfolders[:] = sorted(set(subfolders) - _SKIPPED_FOLDERS - {"pydoc_data"})
        for name in sorted(name for name in names if name.endswith(".py")):
            source = Path(folder, name).read_text("utf-8", "replace")
            for match in re.finditer(_DOCSTRING_OR_COMMENTS, source, re.MULTILINE):
                yield match[1] or match[2] or ""


def _harmless_name(vectors: "Vectors") -> str:
    """The first of vectors.bin, vectors-2.bin... that is free or already holds these vectors."""
    with tempfile.TemporaryDirectory() as folder:
        vectors.save(ours := Path(folder, "vectors.bin"))
        names = (f"vectors-{number}.bin" if number > 1 else "vectors.bin" for number in count(1))
        name = next(
            name
            for name in names
            if not os.path.lexists(name)
            or (os.path.isfile(name) and filecmp.cmp(name, ours, shallow=False))
        )
    if name != "vectors.bin":
        print_lines(["vectors.bin holds something else, and is left as it is."])
    return name
