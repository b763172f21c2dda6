"""`similar` and `analogy`."""

from typing import Any

import click

from fastw2v._util.options import Option, whole
from fastw2v._util.printing import printable
from fastw2v.cli import files
from fastw2v.cli.options import TableOption, command
from fastw2v.cli.results import JSON, show

_TOPN = Option(10, whole(1), "How many words to print.")
RESTRICT_VOCAB = Option(None, whole(1), "Use only this many first words.")
_SHARED = (
    TableOption("topn", _TOPN, "-n"),
    TableOption("restrict_vocab", RESTRICT_VOCAB),
    JSON,
    *files.LOAD_OPTIONS,
)


@command(*_SHARED)
@click.argument("path", metavar="VECTORS")
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
def similar(
    path: str,
    words: tuple[str, ...],
    topn: int | None,
    restrict_vocab: int | None,
    as_json: bool,
    **loading: Any,
) -> None:
    """Print a word's nearest neighbours.

    With several words, or - to read them from standard input, each line starts with the word
    that was asked about.

    \b
    Example:
      fastw2v similar vectors.bin king -n 5
    """
    files.check_one_standard_input(path, *words)
    vectors, asked = files.load_vectors(path, loading), files.read_words(words)
    rankings = vectors.neighbors(asked, topn or _TOPN.default, restrict_vocab=restrict_vocab)
    rows = [(query, *pair) for query, near in zip(asked, rankings, strict=True) for pair in near]
    is_batch = len(words) > 1 or "-" in words
    show(
        as_json,
        [{"query": query, "word": word, "score": score} for query, word, score in rows],
        (f"{printable(query)}\t" * is_batch + _line(word, score) for query, word, score in rows),
    )


@command(*_SHARED)
@click.argument("path", metavar="VECTORS")
@click.argument("a")
@click.argument("b")
@click.argument("c")
@click.option("--cosmul", is_flag=True, help="Multiply and divide similarities (3CosMul).")
def analogy(
    path: str,
    a: str,
    b: str,
    c: str,
    cosmul: bool,
    topn: int | None,
    restrict_vocab: int | None,
    as_json: bool,
    **loading: Any,
) -> None:
    """Complete "A is to B as C is to ...".

    \b
    Example, for king - man + woman:
      fastw2v analogy vectors.bin man king woman
    """
    vectors = files.load_vectors(path, loading)
    rank = vectors.most_similar_cosmul if cosmul else vectors.most_similar
    ranking = rank([b, c], [a], topn or _TOPN.default, restrict_vocab=restrict_vocab)
    records = [{"word": word, "score": score} for word, score in ranking]
    show(as_json, records, (_line(word, score) for word, score in ranking))


def _line(word: str, score: float) -> str:
    return f"{printable(word)}\t{score:.4f}"
