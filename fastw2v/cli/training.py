"""`train` and `tokenize`: the commands that read text."""

import sys
import time
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import fastw2v
from fastw2v._util.options import Table, table_of
from fastw2v._util.threads import THREADS
from fastw2v.cli import files
from fastw2v.cli.options import TableOption, command, flag, given, method_options, table_options
from fastw2v.cli.results import JSON, one_line, print_lines, tell, to_json
from fastw2v.text.options import TEXT_OPTIONS
from fastw2v.training.options import GloveOptions, LsaOptions, TrainOptions

if TYPE_CHECKING:
    from fastw2v.vectors.model import Model

METHODS: dict[str, Table] = {
    method: {
        name: option for name, option in table_of(keywords).items() if name not in TEXT_OPTIONS
    }
    for method, keywords in {
        "word2vec": TrainOptions,
        "glove": GloveOptions,
        "lsa": LsaOptions,
    }.items()
}

_THREADS = TableOption("threads", THREADS)
_TEXT = table_options(TEXT_OPTIONS, "Reading the text")


@command(_THREADS, JSON, files.FASTTEXT, *_TEXT, *method_options(METHODS))
@click.argument("corpus", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="OUT", help=files.FORMATS_HELP)
@click.option(
    "--method", type=click.Choice(list(METHODS)), default="word2vec", help="[default: word2vec]"
)
@click.option(
    "--continue", "earlier", metavar="MODEL", help="Train this .fw2v or fastText model further."
)
def train(
    corpus: tuple[str, ...],
    output: str,
    method: str,
    earlier: str | None,
    as_json: bool,
    as_fasttext: bool,
    **options: Any,
) -> None:
    """Train vectors on a text.

    CORPUS is files, folders or patterns, or - for standard input.

    \b
    Examples:
      fastw2v train corpus.txt -o vectors.bin
      fastw2v train novels/ -o novels.fw2v --names characters.txt
      fastw2v train reviews.txt -o reviews.fw2v --subwords
      fastw2v train news.xlsx -o news.vec --column Short --phrases
    """
    options = _for_method(given(options), method, earlier)
    lists = _list_files(options)
    files.check_one_standard_input(*corpus, *lists, earlier, options.get("initial"))
    inputs = [*files.corpus_files(corpus), *lists, options.get("initial")]
    files.check_vector_output(output, *inputs, as_json=as_json, as_fasttext=as_fasttext)
    if earlier is not None:
        trainer = _load_model(earlier).train
    else:
        trainer = getattr(fastw2v, "train" if method == "word2vec" else f"train_{method}")
    if options.get("progress", True):
        tell("Reading the text...")
    check_words = None if as_fasttext else partial(files.check_words_fit, output=output)
    began = time.perf_counter()
    trained = trainer(files.as_source(corpus), on_vocabulary=check_words, **options)
    facts = {
        "method": method,
        "tokenizer": trained.pipeline.tokenizer_name,
        "seconds": time.perf_counter() - began,
        "settings": dict(trained.settings),
        "history": [epoch._asdict() for epoch in trained.history],
    }
    files.save_vectors(trained, output, as_json, facts, as_fasttext)


def _for_method(options: dict[str, Any], method: str, earlier: str | None) -> dict[str, Any]:
    table = METHODS[method]
    if "progress" not in table:
        options.pop("progress", None)
    known = {*table, *TEXT_OPTIONS, "threads"}
    foreign = [flag(name) for name in options if name not in known]
    if earlier is not None and method != "word2vec":
        foreign.append("--continue")
    if foreign:
        own = ", ".join(flag(name) for name, option in table.items() if option.values.kind)
        raise click.UsageError(
            f"--method {method} does not take {' or '.join(foreign)}. Its settings are {own}."
        )
    if earlier is not None and "initial" in options:
        raise click.UsageError("--continue starts from the model's vectors. Leave --initial out.")
    return options


def _list_files(options: dict[str, Any]) -> list[str | None]:
    return [options.get(name) for name in ("names", "user_dict", "stopwords")]


def _load_model(path: str) -> "Model":
    model = fastw2v.load(path)
    if not isinstance(model, fastw2v.Model):
        raise ValueError(
            f"{path} holds vectors but no word2vec model. To start from them, use --initial."
        )
    return model


@command(_THREADS, *_TEXT)
@click.argument("corpus", nargs=-1)
@click.option("--text", help="Cut this text instead of files.")
@click.option("--model", metavar="MODEL", help="Cut as this .fw2v model's text was cut.")
@click.option("-o", "--output", metavar="OUT", help="Write here; .fw2v saves a corpus for train.")
@click.option("--json", "as_json", is_flag=True, help="Print each line as a JSON list.")
def tokenize(
    corpus: tuple[str, ...],
    text: str | None,
    model: str | None,
    output: str | None,
    as_json: bool,
    threads: int | None,
    **options: Any,
) -> None:
    """Show the words that training would see.

    Prints a line for each line, cell or paragraph of CORPUS.

    \b
    Examples:
      fastw2v tokenize --text "It's a cat-like café!" --tokenizer english
      fastw2v tokenize novels/ -o segmented.txt
    """
    from fastw2v.corpus.sources import Items
    from fastw2v.io.atomic import atomic_open
    from fastw2v.text.pipeline import Pipeline

    if not corpus and text is None and not sys.stdin.isatty():
        corpus = ("-",)
    if bool(corpus) == (text is not None):
        raise click.UsageError("Give either CORPUS (files, or - for standard input) or --text.")
    others = [model, *_list_files(options)]
    files.check_one_standard_input(*corpus, *others)
    try:
        inputs = files.corpus_files(corpus)
    except FileNotFoundError as error:
        raise FileNotFoundError(f"{error} To cut a text itself, use --text.") from error
    files.check_output(output := output or "-", *inputs, *others)
    is_saved_corpus = output.lower().endswith(".fw2v")
    if output != "-" and not is_saved_corpus:
        files.check_outside(output, corpus)
    pipeline = Pipeline() if model is None else getattr(fastw2v.load(model), "pipeline", None)
    if pipeline is None:
        raise ValueError(f"{model} holds no text options; only a model saved as .fw2v does.")
    source = files.as_source(corpus) if text is None else Items(text.split("\n"), "the text")
    cut = fastw2v.Corpus.read(source, pipeline.updated(**options), threads, check=False)
    lines = map(to_json if as_json else lambda words: " ".join(map(str, words)), cut)
    if output == "-":
        # A pipe or a file gets the words exactly.
        print_lines(map(one_line, lines) if sys.stdout.isatty() and not as_json else lines)
    elif is_saved_corpus:
        cut.save(output)
    else:
        with atomic_open(output, "w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)
