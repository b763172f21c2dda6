"""Results on standard output: text for people, or with --json for programs."""

import codecs
import json
import re
import sys
from collections.abc import Iterable
from typing import Any

import click

from fastw2v._util.printing import printable

JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON.")


def show(as_json: bool, data: Any, lines: Iterable[str]) -> None:
    print_lines([to_json(data)] if as_json else lines)


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()


def to_json(data: Any) -> str:
    is_utf8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    text = json.dumps(data, ensure_ascii=not is_utf8, allow_nan=False)
    # json leaves these control characters raw, and terminals obey some of them.
    return re.sub("[\x7f-\x9f]", lambda match: f"\\u{ord(match[0]):04x}", text)


def tell(progress: str) -> None:
    if sys.stderr.isatty():
        click.echo(progress, err=True)


def one_line(message: str) -> str:
    """A message that cannot steer the terminal, whatever words and file names it quotes."""
    return " ".join(printable(part) for part in message.split("\n") if part.strip())
