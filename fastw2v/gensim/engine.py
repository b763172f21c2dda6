"""Our trainer, bound to the arrays of a gensim model."""

import operator
from collections.abc import Callable, Mapping
from itertools import repeat
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v._util.limits import free_memory
from fastw2v._util.options import check_value
from fastw2v.corpus.counting import Encoded
from fastw2v.gensim.reading import Reader
from fastw2v.gensim.tree import read_tree
from fastw2v.training.epochs import Totals
from fastw2v.training.pool import Pool
from fastw2v.training.weights import Matrix, Weights
from fastw2v.training.word2vec.trainer import (
    CHUNK_TOKENS,
    Trainer,
    Tree,
    ceiling_for,
    check_growth,
)
from fastw2v.vectors.settings import SETTINGS, Settings, check_together

SMALL_TEXT = 16_383
"""Up to this many tokens and sentences, a call costs nothing that grows with the vocabulary."""

_FLAGS = ("sg", "hs", "cbow_mean", "shrink_windows")
_WHOLE = ("vector_size", "window", "negative")
# Divergence shows first in a text's commonest words.
_WATCHED_WORDS = 256
# With less text than this for each word, copying the matrices would cost more than it gains.
_TOKENS_A_COPIED_ROW = 5


def checked_settings(values: Mapping[str, Any]) -> Settings:
    """From a model's attributes, or from the arguments of its constructor."""
    chosen = {name: bool(values[name]) for name in _FLAGS} | {"softmax": False}
    numbers = {name: int(values[name]) for name in _WHOLE}
    numbers |= {name: values[name] or 0 for name in ("ns_exponent", "sample", "alpha", "min_alpha")}
    numbers["epochs"] = values["epochs"]
    chosen |= {name: check_value(name, v, SETTINGS[name].values) for name, v in numbers.items()}
    check_together(chosen | {"min_alpha": 0})  # gensim reads a higher min_alpha as a fixed rate.
    return Settings(chosen)


class Engine:
    """What one model keeps between calls. None of it is saved."""

    def __init__(self) -> None:
        self.reader = Reader()
        self.top_count: int | None = None
        self.old_tree: Tree | None = None  # While the vocabulary is being updated.
        self._running: Trainer | None = None
        self.forget_vocabulary()

    def forget_vocabulary(self) -> None:
        self._arrays: list[Any] = []
        self._tree: Tree | None = None
        self._small: _SmallTexts | None = None
        self.forget_text()

    def forget_text(self) -> None:
        self._text: Encoded | None = None
        self._write_back()

    def _write_back(self) -> None:
        trainer, self._running = self._running, None
        if trainer:
            trainer.weights(is_last=True)

    def train(
        self, model: Any, text: Encoded, pool: Pool, rates: tuple[float, float], goes_on: bool
    ) -> Totals:
        """One pass. If it `goes_on`, nothing reads or edits the model before the next.

        Otherwise the model is brought up to date, and a callback may then change anything in it.
        """
        return self._train(model, model_weights(model), text, pool, rates, _locks, goes_on)

    def _train(
        self,
        model: Any,
        weights: Weights,
        text: Encoded,
        pool: Pool,
        rates: tuple[float, float],
        locks_of: Callable[[Any], Matrix],
        goes_on: bool = False,
    ) -> Totals:
        settings = checked_settings(vars(model))
        self._follow(model, weights)
        if text is not self._text:
            self.forget_text()
            self._text, self._rows = text, _rows(text, model.wv)
        rows = self._rows

        watched = rows[rows >= 0][:_WATCHED_WORDS]
        ceiling = ceiling_for(weights["inputs"][watched])
        if not np.isfinite(ceiling):
            raise ValueError("model.wv.vectors has NaN or infinite values. Start from sound ones.")
        seed = model.random.bytes(8)
        if max(len(text.ids), len(text.offsets)) <= SMALL_TEXT and not weights.parts:
            trainer = self._load_small(model, text, weights, settings)
            order = np.arange(-(-len(text.ids) // CHUNK_TOKENS))
            totals = trainer.train_chunks(_ThisThread(1), order, int.from_bytes(seed), *rates)
        else:
            if self._running is None:
                locks = _unless_ones(locks_of(model.wv))
                options = {
                    "locks": locks,
                    "in_place": not _is_worth_copying(weights, len(text.ids)),
                }
                self._running = self._trainer(
                    model, text, rows, weights, settings, pool.threads, **options
                )
            try:
                totals = self._running.train_chunks(pool, *self._running.shuffle(seed), *rates)
            finally:
                if not goes_on:
                    self._write_back()
        check_growth(weights["inputs"][watched], ceiling, settings)
        return totals

    def _follow(self, model: Any, weights: Weights) -> None:
        """Drop what was derived from arrays that the model no longer has."""
        vectors = model.wv
        arrays = [
            *weights.values(),
            model.cum_table,
            vectors.key_to_index,
            *vectors.expandos.values(),
        ]
        if len(arrays) != len(self._arrays) or any(map(operator.is_not, arrays, self._arrays)):
            self.forget_vocabulary()
            self._tree = read_tree(vectors) if model.hs else None
            self._arrays = arrays

    def _load_small(
        self, model: Any, text: Encoded, weights: Weights, settings: Settings
    ) -> Trainer:
        locks = np.asarray(getattr(model.wv, "vectors_lockf", 1))
        words = len(weights["inputs"])
        # The kernel reads a full array of locks in place, and so sees any edit.
        in_place = locks.shape == (words,) and locks.dtype == np.float32 and locks.flags.contiguous
        used = [settings[name] for name in (*_FLAGS, *_WHOLE, "ns_exponent", "sample")]
        key = [*used, locks.ctypes.data if in_place else locks.tobytes()]
        if self._small is None or self._small.key != key:
            small, factors = _SmallTexts(key, words), _locks(model.wv)
            small.trainer = self._trainer(
                model,
                small.buffers,
                small.rows,
                weights,
                settings,
                1,
                locks=locks if in_place else _unless_ones(factors),
                in_place=True,
            )
            self._small = small
        self._small.load(self._rows[text.ids], text.offsets)
        return self._small.trainer

    def _trainer(
        self,
        model: Any,
        text: Any,
        rows: NDArray[np.int32],
        weights: Weights,
        settings: Settings,
        threads: int,
        **options: Any,
    ) -> Trainer:
        counts = np.ascontiguousarray(_per_word(model.wv, "count"), np.int64)
        keep = _per_word(model.wv, "sample_int") / (2**32 - 1) if settings.sample else None
        return Trainer(
            text, rows, counts, weights, settings, threads, tree=self._tree, keep=keep, **options
        )


class _ThisThread(Pool):
    """For a pass that is shorter than the start of a thread."""

    def run(self, queue: Any, work: Callable[[int], Any], workers: int) -> list[Any]:
        return [work(0)]


class _SmallTexts:
    """One trainer for a series of small texts, each copied into the buffers that it reads.

    Making a trainer takes time in proportion to the vocabulary, which may dwarf the text.
    """

    trainer: Trainer

    def __init__(self, key: list[Any], words: int) -> None:
        self.key = key
        # A word's id is its row plus one, so that id 0 is unknown and fills the unused end.
        self.rows = np.arange(-1, words, dtype=np.int32)
        size = SMALL_TEXT + 1
        self.buffers = SimpleNamespace(ids=np.zeros(size, np.int32), offsets=np.full(size, size))
        self.buffers.offsets[0] = 0

    def load(self, rows: NDArray[np.int32], offsets: NDArray[np.int64]) -> None:
        ids = self.buffers.ids
        ids[: len(rows)], ids[len(rows) :] = rows + 1, 0
        self.buffers.offsets[: len(offsets)] = offsets
        self.buffers.offsets[len(offsets) :] = len(ids)


def _is_worth_copying(weights: Weights, tokens: int) -> bool:
    size = sum(matrix.nbytes for matrix in weights.values())
    return tokens >= _TOKENS_A_COPIED_ROW * len(weights["inputs"]) and size < free_memory()


def _rows(text: Encoded, vectors: Any) -> NDArray[np.int32]:
    rows = np.fromiter(map(vectors.key_to_index.get, text.words, repeat(-1)), np.int64)
    if ((rows < -1) | (rows >= len(vectors.vectors))).any():
        raise _misfit("wv.key_to_index")
    return rows.astype(np.int32)


def model_weights(model: Any) -> Weights:
    shape = len(model.wv.index_to_key), model.wv.vector_size
    weights = Weights({"inputs": writable(model.wv, "vectors", shape)}, shape[1])
    if model.negative:
        weights["outputs"] = writable(model, "syn1neg", shape)
    if model.hs:
        weights["nodes"] = writable(model, "syn1", shape)
    return weights


def writable(owner: Any, name: str, shape: tuple[int, ...]) -> Matrix:
    """A read-only map or a float64 array is replaced by a copy that the kernel can write."""
    values: Any = getattr(owner, name, None)
    if np.shape(values) != shape:
        raise _misfit(f"{name}, which should have the shape {shape},")
    setattr(owner, name, np.require(values, np.float32, ["C", "A", "W"]))
    return getattr(owner, name)


def _per_word(vectors: Any, name: str) -> NDArray[Any]:
    values = np.asarray(vectors.expandos.get(name, []))
    if values.shape != (len(vectors.vectors),):
        raise _misfit(f"wv.expandos[{name!r}]")
    return values


def repeated_locks(vectors: Any, name: str, rows: NDArray[Any]) -> Matrix:
    """A factor for each of `rows`. gensim repeats an array that is too short."""
    locks = np.asarray(getattr(vectors, name, 1), np.float32).ravel()
    if not len(locks) or not np.isfinite(locks).all():
        raise ValueError(f"wv.{name} must hold finite numbers: 1 trains a word, 0 fixes it.")
    return locks.take(rows % len(locks))


def _locks(vectors: Any) -> Matrix:
    return repeated_locks(vectors, "vectors_lockf", np.arange(len(vectors.vectors)))


def _unless_ones(locks: Matrix) -> Matrix | None:
    return None if (locks == 1).all() else locks


def _misfit(name: str) -> ValueError:
    return ValueError(
        f"The model's {name} does not fit its vocabulary. Add words with "
        "build_vocab(..., update=True), and choose hs and negative before build_vocab."
    )
