"""`similar` and `analogy`."""

from typing import TYPE_CHECKING, Any

import click

from fastw2v._util.options import Option, whole
from fastw2v._util.printing import printable
from fastw2v.cli import files
from fastw2v.cli.options import TableOption, command
from fastw2v.cli.results import JSON, show

if TYPE_CHECKING:
    from fastw2v.vectors.scope import Limits
    from fastw2v.vectors.vectors import Vectors

_TOPN = Option(10, whole(1), "How many words to print.")
RESTRICT_VOCAB = Option(None, whole(1), "Use only this many first words.")
_SHARED = (
    TableOption("topn", _TOPN, "-n"),
    TableOption("restrict_vocab", RESTRICT_VOCAB),
    click.Option(["--among"], metavar="FILE", help="Answer only with these words, one a line."),
    click.Option(["--exclude"], metavar="FILE", help="Never answer with these words, one a line."),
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
    among: str | None,
    exclude: str | None,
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
    files.check_one_standard_input(path, among, exclude, *words)
    vectors = files.load_vectors(path, loading)
    asked = list(map(vectors._as_written, files.read_words(words)))
    limits = _limits(vectors, restrict_vocab, among, exclude)
    rankings = vectors.neighbors(asked, topn or _TOPN.default, **limits)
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
    among: str | None,
    exclude: str | None,
    as_json: bool,
    **loading: Any,
) -> None:
    """Complete "A is to B as C is to ...".

    \b
    Example, for king - man + woman:
      fastw2v analogy vectors.bin man king woman
    """
    files.check_one_standard_input(path, among, exclude)
    vectors = files.load_vectors(path, loading)
    a, b, c = map(vectors._as_written, (a, b, c))
    limits = _limits(vectors, restrict_vocab, among, exclude)
    rank = vectors.most_similar_cosmul if cosmul else vectors.most_similar
    ranking = rank([b, c], [a], topn or _TOPN.default, **limits)
    records = [{"word": word, "score": score} for word, score in ranking]
    show(as_json, records, (_line(word, score) for word, score in ranking))


def _limits(
    vectors: "Vectors", restrict_vocab: int | None, among: str | None, exclude: str | None
) -> "Limits":
    from fastw2v.io.decoding import read_lines

    def words_in(path: str | None) -> list[Any] | None:
        if path is None:
            return None
        return [vectors._as_written(word) for line in read_lines(path) if (word := line.strip())]

    return {
        "restrict_vocab": restrict_vocab,
        "among": words_in(among),
        "exclude": words_in(exclude),
    }


def _line(word: str | int, score: float) -> str:
    return f"{printable(word)}\t{score:.4f}"
