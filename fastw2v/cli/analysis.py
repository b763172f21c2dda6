"""`cluster`, `plot` and `evaluate`."""

import math
import os
import warnings
from typing import TYPE_CHECKING, Any

import click

import fastw2v
from fastw2v._util.options import Option, whole
from fastw2v._util.printing import printable
from fastw2v._util.threads import THREADS
from fastw2v.cli import files, texts
from fastw2v.cli.options import TableOption, command, given
from fastw2v.cli.queries import RESTRICT_VOCAB
from fastw2v.cli.results import JSON, show, tell

if TYPE_CHECKING:
    from fastw2v.analysis.evaluate import Evaluation
    from fastw2v.vectors.vectors import Vectors

_PICTURES = (".png", ".svg", ".pdf", ".html")
_DRAWING = ("kind", "k", "groups", "seed", "method", "title", "font")
_GROUPING = (
    click.Option(
        ["--names", "--words", "names"],
        metavar="FILE",
        help="Take the words from a names file; with auto, the model's 100 commonest names.",
    ),
    TableOption("k", Option(None, whole(1), "The number of clusters. By default the best."), "-k"),
    TableOption("seed", Option(None, whole(0), "The same seed gives the same result.")),
)


def _chosen_words(path: str, words: tuple[str, ...], names: str | None) -> Any:
    """What `cluster` and `plot` take as `words`. A lone word that is a file is a names file."""
    files.check_one_standard_input(path, names, *words)
    if words and names is not None:
        raise click.UsageError("Give either words or --names, not both.")
    if names == "-" or words == ("-",):
        from fastw2v.text.names import read_names

        return read_names("-")
    if len(words) == 1 and os.path.isfile(words[0]):
        return words[0]
    return files.read_words(words) if words else names


def _vectors_and_words(
    path: str, chosen: Any, loading: dict[str, Any], **training: Any
) -> tuple["Vectors", Any]:
    """Of a raw text, the words are its people unless others were chosen."""
    if chosen is None and texts.is_text(path):
        chosen = "auto"
    return texts.load_or_train(path, loading, names=chosen, **training), chosen


@command(*_GROUPING, TableOption("threads", THREADS), JSON, *files.LOAD_OPTIONS)
@click.argument("path", metavar="VECTORS")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="Save a table (.csv, .tsv, .xlsx) or a map (.png, .svg, .pdf, .html).",
)
def cluster(
    path: str,
    words: tuple[str, ...],
    names: str | None,
    output: str | None,
    k: int | None,
    seed: int | None,
    threads: int | None,
    as_json: bool,
    **loading: Any,
) -> None:
    """Group words that are used alike.

    Prints each cluster's number and its words, the most typical first. Without words, the whole
    vocabulary is grouped. VECTORS may be a raw text, as a .txt file or a folder: then its people
    are found, trained on and grouped.

    \b
    Examples:
      fastw2v cluster novel.txt -o characters.png
      fastw2v cluster novels.fw2v --names characters.txt -k 3
    """
    chosen = _chosen_words(path, words, names)
    if output not in (None, "-"):
        files.check_output(output, *texts.files_of(path), names, *words)
        files.check_suffix(output, files.TABLES + _PICTURES)
    vectors, chosen = _vectors_and_words(path, chosen, loading, seed=seed, threads=threads)
    found = fastw2v.cluster(vectors, chosen, k, threads=threads, **given({"seed": seed}))
    lines = [f"{n}\t{' '.join(map(printable, group))}" for n, group in enumerate(found.groups)]
    if output is not None and output.lower().endswith(_PICTURES):
        fastw2v.plot(vectors, found, output, **given({"seed": seed}))
        tell(f"Saved {output}")
    else:
        found._selection.warn_of_missing()
        if output not in (None, "-"):
            found.save(output)
            lines = [f"Saved {len(found.labels):,} words in {found.k:,} clusters to {output}"]
    show(as_json, {"groups": found.groups, "labels": found.labels, "missing": found.missing}, lines)


@command(*_GROUPING, JSON, *files.LOAD_OPTIONS)
@click.argument("path", metavar="VECTORS")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("-o", "--output", required=True, metavar="OUT", help=".png, .svg, .pdf or .html.")
@click.option("--kind", type=click.Choice(["map", "tree", "heatmap"]), help="By default a map.")
@click.option("--groups", metavar="FILE", help="Colour by this file's lines: a word and its group.")
@click.option("--method", type=click.Choice(["tsne", "pca"]), help="By default, by the number.")
@click.option("--title", help="A title above the picture.")
@click.option("--font", metavar="FONT", help="A font's name or file. By default, one that fits.")
@click.option("--loss", is_flag=True, help="Draw a .fw2v model's loss by epoch instead.")
def plot(
    path: str,
    words: tuple[str, ...],
    names: str | None,
    output: str,
    loss: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Draw words as a map, a tree or a heat map, coloured by cluster.

    Without words, the commonest that are not function words are drawn. VECTORS may be a raw text,
    as for cluster.

    \b
    Example:
      fastw2v plot novels.fw2v --names characters.txt -o characters.png
    """
    chosen = _chosen_words(path, words, names)
    drawing = given({name: options.pop(name) for name in _DRAWING})
    if loss and (drawing or chosen is not None):
        raise click.UsageError("--loss draws no words. Leave out the words and the map's options.")
    files.check_output(output, *texts.files_of(path), names, drawing.get("groups"), *words)
    if loss:
        fastw2v.plot_loss(files.load_vectors(path, options), output)
    else:
        vectors, chosen = _vectors_and_words(path, chosen, options, seed=drawing.get("seed"))
        fastw2v.plot(vectors, chosen, output, **drawing)
    show(as_json, {"output": output}, [f"Saved {output}"])


@command(
    TableOption("restrict_vocab", RESTRICT_VOCAB, note="default: 300000"),
    JSON,
    *files.LOAD_OPTIONS,
)
@click.argument("path", metavar="VECTORS")
@click.argument("tests", nargs=-1, required=True, metavar="FILE...")
@click.option("--case-sensitive", is_flag=True, help="Tell Paris from paris.")
def evaluate(
    path: str,
    tests: tuple[str, ...],
    case_sensitive: bool,
    restrict_vocab: int | None,
    encoding: str | None,
    as_json: bool,
    **loading: Any,
) -> None:
    """Score vectors on analogies or rated word pairs.

    Each FILE has lines of four words, or of two words and a rating. Here --encoding is that of
    these files.

    \b
    Example:
      fastw2v evaluate vectors.bin questions-words.txt --restrict-vocab 30000
    """
    files.check_one_standard_input(path, *tests)
    vectors = files.load_vectors(path, loading)
    options = given({"restrict_vocab": restrict_vocab, "encoding": encoding})
    results = [
        (test, fastw2v.evaluate(vectors, test, case_insensitive=not case_sensitive, **options))
        for test in tests
    ]
    for test, result in results:
        if math.isnan(result.score):
            warnings.warn(f"Too few words of {test} have vectors to give a score.", stacklevel=1)
    records = [{"file": test, "kind": result.kind, **_scores(result)} for test, result in results]
    show(as_json, records, (f"{test}: {result}" for test, result in results))


def _scores(result: "Evaluation") -> dict[str, Any]:
    numbers = {name: getattr(result, name) for name in ("score", "coverage", "scored", "total")}
    numbers |= given({"pearson": result.pearson})
    scores = {name: None if math.isnan(value) else value for name, value in numbers.items()}
    sections = {name: _scores(part) for name, part in result.sections.items()}
    return scores | given({"sections": sections or None})
