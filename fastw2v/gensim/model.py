"""gensim's `Word2Vec`, with the counting and the epochs replaced."""

import inspect
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from gensim.models import word2vec as original

from fastw2v._util.options import check_options, check_value
from fastw2v._util.threads import THREADS, resolve_threads
from fastw2v.corpus.checks import check_trainable
from fastw2v.gensim import vocabulary
from fastw2v.gensim.engine import Engine, checked_settings
from fastw2v.gensim.reading import NAME
from fastw2v.gensim.tree import carried_over, read_tree, write_tree
from fastw2v.training.pool import Pool
from fastw2v.vectors.settings import RATE

Plain: Any = original.Word2Vec
"""gensim's own class, which `patch` hides."""

_CONSTRUCTOR = inspect.signature(Plain)
_TRAIN = inspect.signature(original.Word2Vec.train)
# Kept beside the models, so that no way of saving or copying one takes it along.
_ENGINES: "WeakKeyDictionary[Word2Vec, Engine]" = WeakKeyDictionary()


class Word2Vec(original.Word2Vec):
    """gensim's `Word2Vec`, trained by fastw2v.

    The arguments, defaults, attributes, methods and saved files are gensim's. docs/gensim.md lists
    the few differences.
    """

    _ENGINE = Engine
    _PLAIN = Plain

    workers: int

    @wraps(original.Word2Vec.__init__, assigned=())  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        check_names(kwargs, _CONSTRUCTOR)
        call = _CONSTRUCTOR.bind(*args, **kwargs)
        call.apply_defaults()
        given = call.arguments
        given["workers"] = _threads(given["workers"])
        if given["sentences"] is not None or given["corpus_file"] is not None:
            checked_settings(given)
            with self._engine.reader.one_call():
                super().__init__(**given)
        else:
            super().__init__(**given)

    @property
    def _engine(self) -> Engine:
        if self not in _ENGINES:
            _ENGINES[self] = self._ENGINE()
        return _ENGINES[self]

    @wraps(original.Word2Vec.train, assigned=())
    def train(self, *args: Any, **kwargs: Any) -> tuple[int, int]:
        """Train on a corpus. The arguments and the result are those of gensim's `train`."""
        rate = _TRAIN.bind(self, *args, **kwargs).arguments.get("start_alpha")
        check_value("alpha", self.alpha if rate is None else rate, RATE)
        self.workers = _threads(self.workers)
        try:
            with self._engine.reader.one_call():
                return super().train(*args, **kwargs)
        finally:
            self._engine.forget_text()

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Save as gensim does, in a file that loads where fastw2v is not installed."""
        args = tuple(map(_plain_path, args))
        saved: Any = super()  # A subclass is saved by its own name, as in gensim.
        if "_PLAIN" in vars(type(self)):
            saved = object.__new__(self._PLAIN)
            saved.__dict__ = self.__dict__
        with own_name(Plain):
            saved.save(*args, **kwargs)

    @classmethod
    def load(cls, *args: Any, **kwargs: Any) -> Any:
        """Load a model that gensim or `save` wrote. The file is a pickle, so it must be trusted."""
        with own_name(Plain):
            model = super().load(*map(_plain_path, args), **kwargs)
        for ours in (Word2Vec, *Word2Vec.__subclasses__()):
            if vars(ours).get("_PLAIN") is type(model):
                model.__class__ = ours
        return model

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: Any = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, Any]:
        """As gensim's. An update renumbers the tree's nodes, so their weights are moved too."""
        had_tree = update and self.hs and len(self.wv.vectors)
        self._engine.old_tree = read_tree(self.wv) if had_tree else None
        counts = np.array(list(self.raw_vocab.values()))
        self._engine.top_count = counts.max(initial=0).item()
        options = update, keep_raw_vocab, trim_rule, min_count, sample
        if dry_run or counts.dtype.kind != "i":  # build_vocab_from_freq may be given fractions.
            return super().prepare_vocab(*options, dry_run)
        return vocabulary.prepare(self, counts, *options)

    def update_weights(self) -> None:
        super().update_weights()
        old_tree, self._engine.old_tree = self._engine.old_tree, None
        if old_tree is not None:
            self.syn1: Any = carried_over(self.syn1, old_tree, read_tree(self.wv))

    def create_binary_tree(self) -> None:
        self._engine.forget_vocabulary()
        write_tree(self.wv)

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        self._engine.forget_vocabulary()
        self.cum_table = vocabulary.cum_table(self, domain)

    def _check_corpus_sanity(
        self, corpus_iterable: Any = None, corpus_file: Any = None, passes: int = 1
    ) -> None:
        """Unlike gensim's, this accepts generators and compressed files."""
        if isinstance(corpus_iterable, str | bytes | os.PathLike):
            raise TypeError(
                f"{NAME} takes lists of tokens, not {corpus_iterable!r:.60}. Pass a path as "
                "corpus_file=, and one text as [text.split()]."
            )
        if corpus_iterable is not None or corpus_file is None or not os.path.isfile(corpus_file):
            super()._check_corpus_sanity(corpus_iterable, corpus_file, passes=1)

    def _check_training_sanity(self, *args: Any, **kwargs: Any) -> None:
        top = self._engine.top_count
        if not self.wv.key_to_index and top is not None:
            cause = (
                f"min_count={self.effective_min_count} or trim_rule removed every word, and the "
                f"top count is {top:,}. Lower min_count, or use more text."
            )
            raise RuntimeError(
                "You must first build vocabulary before training the model: "
                + (cause if top else "the corpus has no words. Check that it is the one you meant.")
            )
        super()._check_training_sanity(*args, **kwargs)

    def _scan_vocab(self, sentences: Any, progress_per: int, trim_rule: Any) -> tuple[int, int]:
        reader = self._engine.reader
        text = reader.read(sentences, _threads(self.workers))
        if reader.from_strings:
            super()._scan_vocab([""], progress_per, trim_rule)  # Logs gensim's usual warning.
        if self.max_vocab_size and len(text.words) > self.max_vocab_size:
            # What pruning leaves depends on the order of the text, so gensim has to see all of it.
            word = text.words.__getitem__
            lists = (list(map(word, text.ids[a:b].tolist())) for a, b in pairwise(text.offsets))
            return super()._scan_vocab(lists, progress_per, trim_rule)
        words = map(text.words.__getitem__, text.first_seen.tolist())
        counts = text.counts[text.first_seen].tolist()
        self.raw_vocab: dict[Any, int] = defaultdict(int, zip(words, counts, strict=True))
        return len(text.ids), len(text.offsets) - 1

    def _train_epoch_corpusfile(self, corpus_file: Any, **kwargs: Any) -> tuple[int, int, int]:
        return self._train_epoch(original.LineSentence(corpus_file), **kwargs)

    def _train_epoch(
        self,
        data_iterable: Any,
        cur_epoch: int = 0,
        total_examples: int | None = None,
        total_words: int | None = None,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        callbacks: Any = (),
    ) -> tuple[int, int, int]:
        began = time.perf_counter()
        engine, threads = self._engine, _threads(self.workers)
        if callbacks and isinstance(data_iterable, list | tuple):
            # A callback may have edited it. A new list is read anew.
            data_iterable = [*data_iterable]
        earlier = engine.reader.text
        text = engine.reader.read(data_iterable, threads)
        # A callback, a subclass or a corpus that is read again could look at the model.
        is_unwatched = not callbacks and type(self) is Word2Vec and text is earlier
        goes_on = is_unwatched and cur_epoch + 1 < self.epochs
        words, sentences = len(text.ids), len(text.offsets) - 1
        if not cur_epoch and (engine.reader.from_strings or not self.train_count):
            self._check_text(text)

        # A text that is only part of the stated total takes only its part of the rate's fall.
        share = sentences / total_examples if total_examples else words / (total_words or 1)
        rates = self._get_next_alpha(0, cur_epoch), self._get_next_alpha(min(1, share), cur_epoch)
        trained = 0
        if words:
            with _LoggingPool(threads, cur_epoch, report_delay) as pool:
                totals = engine.train(self, text, pool, rates, goes_on)
            trained = totals.positions
            if self.compute_loss:
                self.running_training_loss += totals.loss
        seconds = max(time.perf_counter() - began, 1e-6)
        self.total_train_time += seconds
        self._log_epoch_end(
            cur_epoch, sentences, total_examples, words, total_words, trained, seconds, False
        )
        return trained, words, 1

    def _check_text(self, text: Any) -> None:
        """Refuse a whole corpus, or a flat list of words, that teaches nothing. A batch may."""
        is_whole_corpus = len(text.ids) == self.corpus_total_words
        if is_whole_corpus or (self._engine.reader.from_strings and len(text.ids) > 1):
            check_trainable(text, "The corpus", 0)
        elif not len(text.ids):
            original.logger.warning("The corpus has no words, so nothing is trained.")


class _LoggingPool(Pool):
    """Reports progress in gensim's log."""

    def __init__(self, threads: int, epoch: int, delay: float) -> None:
        super().__init__(threads)
        self._epoch, self._delay = epoch, delay
        self._reported = time.perf_counter()

    def show(self, share: float) -> None:
        if time.perf_counter() - self._reported >= self._delay:
            original.logger.info("EPOCH %i - PROGRESS: at %.2f%% words", self._epoch, 100 * share)
            self._reported = time.perf_counter()


@contextmanager
def own_name(plain: type) -> Iterator[None]:
    """gensim's code finds its class by name, and would recurse if a script has put ours there."""
    names, name = vars(sys.modules[plain.__module__]), plain.__name__
    found, names[name] = names[name], plain
    try:
        yield
    finally:
        names[name] = found


def check_names(kwargs: dict[str, Any], signature: inspect.Signature) -> None:
    names: dict[str, Any] = dict.fromkeys(signature.parameters)
    if kwargs.keys() - names:
        check_options(kwargs, names)  # Raises, with the name that was probably meant.


def _threads(workers: Any) -> int:
    return resolve_threads(check_value("workers", int(workers), THREADS.values))


def _plain_path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value
