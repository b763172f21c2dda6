"""`names` and `compare`."""

from typing import Any

import click

import fastw2v
from fastw2v._util.options import Option, whole
from fastw2v._util.printing import printable
from fastw2v.cli import files, texts
from fastw2v.cli.options import TableOption, command, given, table_options
from fastw2v.cli.results import JSON, show
from fastw2v.text.options import TEXT_OPTIONS

_SHOWN = 20


@command(
    TableOption("min_count", Option(5, whole(1), "The fewest mentions that a name needs.")),
    JSON,
    *table_options({name: TEXT_OPTIONS[name] for name in ("column", "encoding")}),
)
@click.argument("corpus", nargs=-1, required=True)
@click.option("-o", "--output", metavar="OUT", help="Save a names file instead.")
def names(corpus: tuple[str, ...], output: str | None, as_json: bool, **options: Any) -> None:
    """Find the names of people in a text.

    Prints each with its mentions, commonest first. Edit the list, and pass it back as --names.

    \b
    Example:
      fastw2v names novel.txt -o characters.txt
    """
    files.check_one_standard_input(*corpus)
    files.check_output(output := output or "-", *files.corpus_files(corpus))
    found = fastw2v.find_names(files.as_source(corpus), **given(options))
    lines = [f"{printable(name)}\t{count}" for name, count in found.counts.items()]
    if output != "-":
        found.save(output)
        lines = [f"Saved {len(found):,} names to {output}"]
    show(as_json, [{"name": name, "count": count} for name, count in found.counts.items()], lines)


@command(
    TableOption("topn", Option(None, whole(1), "How many words. By default 20; all in OUT."), "-n"),
    JSON,
    *files.LOAD_OPTIONS,
)
@click.argument("a")
@click.argument("b")
@click.option("-o", "--output", metavar="OUT", help="Save a table instead: .csv, .tsv or .xlsx.")
def compare(
    a: str, b: str, output: str | None, topn: int | None, as_json: bool, **loading: Any
) -> None:
    """Find the words that two corpora use differently.

    A and B are vectors, or texts to train on: .txt files or folders. Prints each word, its change,
    and its count and neighbours on either side.

    \b
    Example:
      fastw2v compare 1990s.fw2v 2020s.fw2v
    """
    from fastw2v.analysis.compare import COLUMNS

    files.check_one_standard_input(a, b)
    if output not in (None, "-"):
        files.check_output(output, *texts.files_of(a), *texts.files_of(b))
        files.check_suffix(output, files.TABLES)
    changes = fastw2v.compare(*(texts.load_or_train(path, loading) for path in (a, b)))
    lines = list(changes._lines(topn or _SHOWN))
    if output not in (None, "-"):
        changes.save(output, topn)
        lines = [f"Saved {len(changes.words[:topn]):,} words to {output}"]
    rows = changes._rows(topn or _SHOWN) if as_json else []
    show(as_json, [dict(zip(COLUMNS, row, strict=True)) for row in rows], lines)
