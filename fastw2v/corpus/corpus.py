"""A text read once into word ids, which is all that a trainer sees."""

import os
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from fastw2v._util.frozen import FrozenList
from fastw2v._util.options import spell_out_options
from fastw2v._util.threads import resolve_threads
from fastw2v.corpus import checks, reading, sources
from fastw2v.corpus.counting import Encoded
from fastw2v.corpus.spool import STEP
from fastw2v.io.inputs import Inputs
from fastw2v.text.options import TextOptions
from fastw2v.text.pipeline import Pipeline

_UNCHANGING = Pipeline(), Pipeline("whitespace")


class Corpus:
    """A text as word ids. Build it once to train on it many times.

    Iterating gives each sentence as a list of tokens, and `len` counts the sentences.

    Parameters
    ----------
    source
        A path, folder or glob, a list of paths, "-" for standard input, a table or its column, a
        2-D array of integers, or any iterable of strings or token lists. Each line, cell, row or
        item is one sentence; in prose that was wrapped at a margin, each paragraph is.
    threads : int, optional
        By default, one for each core. The result does not depend on it.
    **text_options
        `tokenizer`, `names`, `user_dict`, `stopwords`, `lemmatize`, `phrases`, `column` and
        `encoding`, as described in docs/text.md.

    Attributes
    ----------
    words : list of str, or of int
        Every word, by falling count and then by first appearance.
    counts : ndarray of int64
        How often each word occurs.
    ids : ndarray of int32
        The text, as indexes into `words`. Read-only, and in a mapped file when large.
    offsets : ndarray of int64
        Sentence `i` is `ids[offsets[i]:offsets[i + 1]]`.
    pipeline : Pipeline
        The text options with their files read, and the phrases that were learned.

    Examples
    --------
    >>> corpus = Corpus(["red fox", "blue fox"])
    >>> corpus.words, corpus.counts.tolist()
    (['fox', 'red', 'blue'], [2, 1, 1])
    """

    words: list[Any]
    counts: NDArray[np.int64]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    pipeline: Pipeline
    _inputs = Inputs()

    @spell_out_options
    def __init__(
        self, source: Any, *, threads: int | None = None, **text_options: Unpack[TextOptions]
    ) -> None:
        pipeline = Pipeline.from_options(**text_options)
        self._read(source, pipeline, resolve_threads(threads), True)

    @classmethod
    def read(
        cls, source: Any, pipeline: Pipeline, threads: int | None = None, *, check: bool = True
    ) -> Self:
        """Read `source` with the `pipeline` of another corpus or of a model.

        With `check=False`, a text that is empty, unsegmented or one word a line is accepted.
        A `Corpus`, or the path of a saved one, is taken as it is.
        """
        corpus = cls.__new__(cls)
        corpus._read(source, pipeline, resolve_threads(threads), check)
        return corpus

    def _read(self, source: Any, pipeline: Pipeline, threads: int, check: bool) -> None:
        if sources.is_saved_file(source):
            source = Corpus.load(source)
        if not isinstance(source, Corpus):
            found = reading.find(source, pipeline)
            self._adopt(*reading.read(found, pipeline, threads, check))
            files = [] if isinstance(found, sources.Items) else found
            self._inputs = Inputs.of(pipeline, *(file.content for file in files))
            return
        if not pipeline.inherited and pipeline not in (*_UNCHANGING, source.pipeline):
            raise ValueError(
                "This corpus is already cut into words, so text options cannot apply to it. "
                "Leave them out, or read the original text with them."
            )
        self._adopt(source._text(), source.pipeline)
        self._inputs = source._inputs
        if check:
            checks.check_trainable(self._text(), "The corpus", 0)

    def _adopt(self, text: Encoded, pipeline: Pipeline) -> None:
        words, self.counts, self._first_seen, self.ids, self.offsets = text
        self.words, self.pipeline = FrozenList(words), pipeline
        self.counts.flags.writeable = False

    def _text(self) -> Encoded:
        return Encoded(self.words, self.counts, self._first_seen, self.ids, self.offsets)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the corpus and its text options as one file. A failure leaves an older one whole."""
        from fastw2v.corpus import storage

        self._inputs.check_output(path, may_replace_home=True)
        storage.save(path, self._text(), self.pipeline)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Load and check a saved corpus. No code in the file is ever run."""
        from fastw2v.corpus import storage

        corpus = cls.__new__(cls)
        corpus._adopt(*storage.load(path))
        corpus._inputs = Inputs.loaded_from(path)
        return corpus

    def first_seen(self) -> NDArray[np.int32]:
        """The indexes of the words, in the order in which they first appear in the text."""
        return self._first_seen.copy()

    def fingerprint(self) -> str:
        """A checksum of the words and sentences, the same for the same text from any source."""
        return self._text().fingerprint()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[Any]]:
        word = self.words.__getitem__
        for first in range(0, len(self), STEP):
            for start, stop in pairwise(self.offsets[first : first + STEP + 1].tolist()):
                yield list(map(word, self.ids[start:stop].tolist()))

    def __repr__(self) -> str:
        sizes = f"{len(self):,} sentences, {len(self.ids):,} tokens, {len(self.words):,} words"
        return f"<Corpus: {sizes}>"


@spell_out_options
def tokenize(text: str, **text_options: Unpack[TextOptions]) -> list[str]:
    """Show the tokens that training would see.

    Parameters
    ----------
    text : str
        One text. It is never taken for a path.
    **text_options
        As for `Corpus`. The default tokenizer is chosen, and `phrases` are learned, from this text
        alone; `Model.tokenize` applies those of a model.

    Returns
    -------
    list of str

    Examples
    --------
    >>> tokenize("It's a cat-like café!", tokenizer="english")
    ['it', 'is', 'a', 'cat-like', 'café']
    """
    pipeline = Pipeline.from_options(**text_options)
    if (pipeline.phrases or pipeline.finds_names) and isinstance(text, str):
        _, pipeline = reading.read(sources.Items([text], "the text"), pipeline, 1, check=False)
    return pipeline.tokenize(text)
