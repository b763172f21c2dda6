"""`convert` and `info`."""

import os
import platform
from typing import TYPE_CHECKING, Any

import click

import fastw2v
from fastw2v._util.printing import printable
from fastw2v._util.threads import usable_cores
from fastw2v.cli import files
from fastw2v.cli.options import command, given
from fastw2v.cli.results import JSON, show

if TYPE_CHECKING:
    from fastw2v.text.pipeline import Pipeline

_FIRST_WORDS = 10


@command(JSON, files.FASTTEXT, *files.LOAD_OPTIONS)
@click.argument("path", metavar="VECTORS")
@click.argument("target", required=False, metavar="OUT")
@click.option("-o", "--output", metavar="OUT", help="Another way to give OUT.")
def convert(
    path: str,
    target: str | None,
    output: str | None,
    as_json: bool,
    as_fasttext: bool,
    **loading: Any,
) -> None:
    """Save vectors in another format.

    OUT's suffix picks it: .bin is word2vec binary, .txt and .vec are text, and .fw2v can be
    mapped. A further .gz, .bz2, .xz or .zst compresses.

    \b
    Example:
      fastw2v convert vectors.bin commonest.txt --limit 1000
    """
    outputs = [name for name in (target, output) if name is not None]
    if len(outputs) != 1:
        raise click.UsageError("Name one file to write: fastw2v convert VECTORS OUT.")
    files.check_vector_output(outputs[0], path, as_json=as_json, as_fasttext=as_fasttext)
    files.save_vectors(files.load_vectors(path, loading), outputs[0], as_json, {}, as_fasttext)


@command(JSON, *files.LOAD_OPTIONS)
@click.argument("path", required=False, metavar="[FILE]")
def info(path: str | None, as_json: bool, **loading: Any) -> None:
    """Describe a file, or this installation.

    FILE holds vectors, a model or a saved corpus. Without it: the version, kernel and cores.

    \b
    Example:
      fastw2v info vectors.bin
    """
    facts = _installation() if path is None else _describe(path, loading)
    show(as_json, facts, (f"{name}: {_as_text(value)}" for name, value in facts.items()))


def _installation() -> dict[str, Any]:
    return {
        "version": fastw2v.__version__,
        "kernel": fastw2v.kernel(),
        "kernels": fastw2v.kernels(),
        "cores": usable_cores(),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }


def _describe(path: str, loading: dict[str, Any]) -> dict[str, Any]:
    from fastw2v.io import container

    facts: dict[str, Any] = {"file": path}
    if os.path.isfile(path):
        facts["bytes"] = os.path.getsize(path)
    content: Any
    if container.is_container(path) and container.read(path, mmap=True)[0] == "corpus":
        content = fastw2v.Corpus.load(path)
        facts |= {"kind": "corpus", "words": len(content.words), "sentences": len(content)}
    else:
        content = files.load_vectors(path, loading)
        facts |= {"kind": content._KIND, "words": len(content), "vector_size": content.vector_size}
    if content.counts is not None:
        facts["tokens"] = int(content.counts.sum())
    facts["first_words"] = content.words[:_FIRST_WORDS]
    if hasattr(content, "settings"):
        facts["settings"] = given(content.settings)
    if hasattr(content, "pipeline"):
        facts["text"] = _text_options(content.pipeline)
    if history := getattr(content, "history", None):
        facts["epochs_trained"] = len(history)
    return facts


def _text_options(pipeline: "Pipeline") -> dict[str, Any]:
    """The options that are set, with each list's length in its place."""
    options = {name: value for name, value in pipeline.to_json().items() if name != "learned"}
    return {
        name: len(value) if isinstance(value, list | dict) else value
        for name, value in options.items()
        if value or (name, value) == ("column", 0)
    }


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_as_text(item)}" for name, item in value.items())
    if isinstance(value, list):
        return " ".join(map(_as_text, value))
    return printable(str(int(value) if isinstance(value, bool) else value))
