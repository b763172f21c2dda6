"""The front door that all trainers share: check every argument, and only then read the text."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastw2v._util.options import Table, check_options, table_of
from fastw2v._util.threads import resolve_threads
from fastw2v.corpus.corpus import Corpus
from fastw2v.io.inputs import Inputs
from fastw2v.text.options import TEXT_OPTIONS
from fastw2v.text.pipeline import Pipeline
from fastw2v.training.checkpoint import Checkpoint
from fastw2v.training.epochs import Run


class Arguments:
    """A trainer's call, checked against `declared`, the TypedDict of its options."""

    def __init__(
        self, corpus: Any, threads: int | None, options: Mapping[str, Any], declared: type
    ) -> None:
        self.values = values = check_options(options, table_of(declared))
        if (corpus is None) == (values["corpus_file"] is None):
            raise TypeError("Pass the text once: as the first argument, or as corpus_file=.")
        self.source = values["corpus_file"] if corpus is None else corpus
        self._text_options = {k: options[k] for k in TEXT_OPTIONS if options.get(k) is not None}
        if self._text_options and isinstance(corpus, Corpus):
            raise TypeError(
                f"A Corpus is already cut into words, so {', '.join(self._text_options)} cannot "
                "apply. Pass text options to Corpus(...) instead."
            )
        self.threads = resolve_threads(threads)
        word_lists = (values[name] for name in ("names", "stopwords", "user_dict"))
        self._inputs = Inputs.of(self.source, values.get("initial"), *word_lists)
        self._checkpoint = None
        if (path := values.get("checkpoint")) is not None:
            self._inputs.check_output(path)
            self._checkpoint = Checkpoint(path)

    def chosen(self, table: Table) -> dict[str, Any]:
        return {name: self.values[name] for name in table}

    def pipeline(self, earlier: Pipeline | None = None) -> Pipeline:
        if earlier is None:
            return Pipeline.from_options(**self._text_options)
        return earlier.updated(**self._text_options)

    def read(self, earlier: Pipeline | None = None) -> Corpus:
        """The source as a `Corpus`, cut as `earlier` cuts text if that is given."""
        if isinstance(self.source, Corpus):
            return self.source
        return Corpus.read(self.source, self.pipeline(earlier), self.threads)

    def announce(self, words: Sequence[str]) -> None:
        if on_vocabulary := self.values["on_vocabulary"]:
            on_vocabulary(tuple(words))

    def inputs(self, *sources: Any) -> Inputs:
        """The files that the call names, and those that `sources` were read from."""
        return self._inputs | Inputs.of(*sources)

    def run(self, inputs: Inputs) -> Run:
        progress, on_epoch = self.values["progress"], self.values["on_epoch"]
        return Run(self.threads, progress, on_epoch, self._checkpoint, inputs)
