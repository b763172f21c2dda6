"""The front door that all trainers share: check every argument, and only then read the text."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fastw2v._util.options import Table, check_options
from fastw2v._util.threads import resolve_threads
from fastw2v.corpus.corpus import Corpus
from fastw2v.text.options import TEXT_OPTIONS
from fastw2v.text.pipeline import Pipeline
from fastw2v.training.checkpoint import Checkpoint
from fastw2v.training.epochs import Run


class Arguments(NamedTuple):
    source: Any
    threads: int
    values: dict[str, Any]
    """Every option of the trainer's table, with its value or default."""
    text_options: dict[str, Any]
    """Those that were given."""

    def pipeline(self, earlier: Pipeline | None = None) -> Pipeline:
        if earlier is None:
            return Pipeline.from_options(**self.text_options)
        return earlier.updated(**self.text_options)

    def run(self) -> Run:
        path = self.values["checkpoint"]
        checkpoint = None if path is None else Checkpoint(path)
        return Run(self.threads, self.values["progress"], self.values["on_epoch"], checkpoint)

    def read(self, earlier: Pipeline | None = None) -> Corpus:
        """The source as a `Corpus`, cut as `earlier` cuts text if that is given."""
        if isinstance(self.source, Corpus):
            return self.source
        return Corpus.read(self.source, self.pipeline(earlier), self.threads)


def check_arguments(
    corpus: Any, threads: int | None, options: Mapping[str, Any], table: Table
) -> Arguments:
    """Check a trainer's call. `options` holds those of `table`, text options and `corpus_file`."""
    given = dict(options)
    corpus_file = given.pop("corpus_file", None)
    checked = check_options(given, {**table, **TEXT_OPTIONS})
    if (corpus is None) == (corpus_file is None):
        raise TypeError("Pass the text once: as the first argument, or as corpus_file=.")
    text_options = {name: given[name] for name in TEXT_OPTIONS if given.get(name) is not None}
    if text_options and isinstance(corpus, Corpus):
        raise TypeError(
            f"A Corpus is already cut into words, so {', '.join(text_options)} cannot apply. "
            "Pass text options to Corpus(...) instead."
        )
    values = {name: checked[name] for name in table}
    source = corpus_file if corpus is None else corpus
    return Arguments(source, resolve_threads(threads), values, text_options)
