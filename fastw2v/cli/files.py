"""The files that commands read and write. "-" is standard input or output."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastw2v._util.options import FLAG, Option, Table, Values, whole
from fastw2v.cli.options import given, table_options
from fastw2v.cli.results import one_line, print_lines, show, tell
from fastw2v.text.options import TEXT_OPTIONS

if TYPE_CHECKING:
    from fastw2v.vectors.vectors import Vectors

_LOADING: Table = {
    "limit": Option(None, whole(1), "Read only this many first words."),
    "member": Option(
        None, Values(str, "a name", lambda v: isinstance(v, str)), "The file to read in an archive."
    ),
    "mmap": Option(None, FLAG, "Map a .fw2v file or fastText model instead of reading it."),
    "encoding": TEXT_OPTIONS["encoding"]._replace(
        help="The encoding of the words. By default it is detected."
    ),
}
TABLES = (".csv", ".tsv", ".txt", ".xlsx")
_PIPED = "vectors.txt"  # Sets the format of standard output.
LOAD_OPTIONS = table_options(_LOADING, "Reading the vectors")
FASTTEXT = click.Option(
    ["--fasttext", "as_fasttext"],
    is_flag=True,
    help="Write a fastText model, whatever OUT's suffix.",
)
FORMATS_HELP = ".bin is word2vec binary, .txt and .vec are text, and .fw2v holds the whole model."


def load_vectors(path: str, loading: dict[str, Any]) -> "Vectors":
    from fastw2v.formats.loading import load

    return load(path, **given(loading))


def read_words(arguments: Iterable[str]) -> list[str]:
    """The arguments, with "-" replaced by the lines of standard input."""
    from fastw2v.io.decoding import read_lines

    words: list[str] = []
    for argument in arguments:
        words += filter(None, map(str.strip, read_lines("-"))) if argument == "-" else [argument]
    if not words:
        raise ValueError("Standard input has no words. Give it one word a line.")
    return words


def check_one_standard_input(*paths: str | None) -> None:
    if paths.count("-") > 1:
        raise click.UsageError("Standard input can be read only once. Name a file for one -.")


def corpus_files(corpus: Iterable[str]) -> list[str]:
    """The files that the paths, folders and patterns stand for."""
    from fastw2v.corpus.sources import resolve

    paths: list[str] = []
    for path in corpus:
        try:
            found = resolve(path, None, True)
        except FileNotFoundError as error:
            if os.path.exists(path):
                raise
            # Python's own message goes on to offer a list of texts.
            raise FileNotFoundError(
                f"No file or folder matches {path!r}. Check the path."
            ) from error
        paths += [str(file.content) for file in found] if isinstance(found, list) else []
    return paths


def as_source(corpus: tuple[str, ...]) -> str | list[Path]:
    """A list of strings could be taken for the text itself."""
    return corpus[0] if len(corpus) == 1 else list(map(Path, corpus))


def check_suffix(output: str, suffixes: Sequence[str]) -> None:
    if not output.lower().endswith(tuple(suffixes)):
        raise ValueError(f"{output} must end in one of {', '.join(suffixes)}, to set the format.")


def check_output(output: str, *inputs: object) -> None:
    """Refuse, before the work, an output that cannot be written or that would replace an input."""
    from fastw2v.io.inputs import Inputs

    if output != "-":
        Inputs.of(*inputs).check_output(output)


def check_outside(output: str, corpus: Iterable[str]) -> None:
    """Refuse to write text into a folder of the corpus, which would then hold that text twice."""
    for folder in filter(os.path.isdir, corpus):
        if Path(output).resolve().is_relative_to(Path(folder).resolve()):
            raise ValueError(
                f"The output {output} would become part of the text in {folder}. "
                "Write it to another folder."
            )


def check_vector_output(
    output: str, *inputs: object, as_json: bool = False, as_fasttext: bool = False
) -> None:
    check_output(output, *inputs)
    if as_fasttext and output == "-":
        raise click.UsageError("--fasttext writes a file, not standard output. Name one.")
    if as_json and _is_standard_output(output):
        raise click.UsageError("Standard output cannot take both vectors and --json. Name a file.")
    check_words_fit([], output)


def check_words_fit(words: Sequence[str], output: str) -> None:
    from fastw2v.formats import saving

    saving.check_words_fit(words, _PIPED if output == "-" else output)


def save_vectors(
    vectors: "Vectors", output: str, as_json: bool, facts: dict[str, Any], as_fasttext: bool = False
) -> None:
    """Save, and say so unless the vectors themselves went to standard output."""
    from fastw2v.formats import saving

    if output == "-":
        with tempfile.TemporaryDirectory() as folder:
            vectors.save(draft := Path(folder, _PIPED))
            with open(draft, "rb") as file:
                if sys.stdout.isatty():
                    print_lines(one_line(line.decode()) for line in file)
                else:
                    shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.flush()
        return
    is_silent = _is_standard_output(output)
    (vectors.save_fasttext if as_fasttext else vectors.save)(output)
    if vectors._subwords and not as_fasttext and not saving.keeps_everything(output):
        tell("This format has no place for subwords. To keep them, use .fw2v or --fasttext.")
    if not is_silent:
        sizes = {"words": len(vectors), "vector_size": vectors.vector_size}
        line = f"Saved {len(vectors):,} words of {vectors.vector_size} dimensions to {output}"
        if tokenizer := facts.get("tokenizer"):
            line += f" (tokenizer: {tokenizer})"
        show(as_json, {"output": output, **sizes, **facts}, [line])


def _is_standard_output(path: str) -> bool:
    try:
        return path == "-" or (
            path != os.devnull and os.path.samestat(os.stat(path), os.fstat(sys.stdout.fileno()))
        )
    except (OSError, ValueError):  # No such file, or a stream without a descriptor.
        return False
