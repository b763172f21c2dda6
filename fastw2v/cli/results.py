"""Results on standard output: text for people, or with --json for programs."""

import codecs
import json
import sys
from collections.abc import Iterable
from typing import Any

import click

JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON.")


def show(as_json: bool, data: Any, lines: Iterable[str]) -> None:
    print_lines([to_json(data)] if as_json else lines)


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()


def to_json(data: Any) -> str:
    is_utf8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    return json.dumps(data, ensure_ascii=not is_utf8, allow_nan=False)


def tell(progress: str) -> None:
    if sys.stderr.isatty():
        click.echo(progress, err=True)


def printable(word: str) -> str:
    """A word that cannot break a line or steer the terminal."""
    from fastw2v.analysis import selection

    return selection.printable(word)
