"""One word2vec run: from a counted text to a `Model`, epoch by epoch."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

import numpy as np

from fastw2v import _core
from fastw2v._util.limits import MAX_SOFTMAX_WORDS
from fastw2v.training.checkpoint import Checkpoint
from fastw2v.training.runner import Runner
from fastw2v.training.vocabulary import Counted, Vocabulary, extend_vocabulary, select_vocabulary
from fastw2v.training.weights import Weights, starting_weights
from fastw2v.training.word2vec.trainer import Totals, ceiling_for, check_growth, check_loss
from fastw2v.vectors.model import Epoch, Model
from fastw2v.vectors.settings import Settings, resolve
from fastw2v.vectors.vectors import Vectors


class Engine(Protocol):
    """Trains an epoch, and leaves the result in the weights that it was made with."""

    def train_epoch(self, runner: Runner, epoch: int, seed: Iterable[int]) -> Totals: ...


def fit(
    corpus: Counted,
    make_engine: Callable[[Vocabulary, Weights, Settings], Engine],
    chosen: Mapping[str, Any],
    *,
    threads: int,
    start: Vectors | None,
    continues: Model | None,
    checkpoint: Checkpoint | None,
    progress: bool | None,
    on_epoch: Callable[[Model, Epoch], object] | None,
) -> Model:
    """Train a new model, from the vectors of `start`, which is the model it `continues` if any."""
    earlier_tokens = 0 if continues is None else int(continues._known_counts().sum())
    settings = resolve(chosen, int(corpus.counts.sum()), earlier_tokens)
    resumed = checkpoint.resume(corpus, settings, start) if checkpoint else None
    copies = bool(on_epoch) + bool(checkpoint)
    vocabulary, weights = _begin(corpus, settings, start, continues, copies)
    ceiling = ceiling_for(None if start is None else weights.inputs)

    history = [] if continues is None else list(continues.history)
    earlier_epochs = len(history)
    if resumed is not None:
        _copy_weights(resumed, weights, slice(None), with_nodes=True)
        history, resumed = resumed.history, None

    def snapshot(copy: bool) -> Model:
        check_growth(weights.inputs, ceiling, settings)
        return Model._trained(vocabulary, weights, settings, chosen, history, corpus.pipeline, copy)

    engine = make_engine(vocabulary, weights, settings)
    epochs = range(len(history) - earlier_epochs, settings.epochs)
    predictions = 0
    with Runner(threads, len(epochs), progress) as runner:
        for epoch in epochs:
            began = time.perf_counter()
            totals = engine.train_epoch(runner, epoch, (settings.seed, len(history)))
            check_loss(totals, len(vocabulary.words), settings)
            predictions += totals.predictions
            loss = totals.loss / max(1, totals.predictions)
            history.append(
                Epoch(len(history) + 1, totals.tokens, loss, time.perf_counter() - began)
            )
            runner.end_pass(loss)
            if checkpoint and predictions:
                checkpoint.save(snapshot(copy=False))
            if on_epoch:
                on_epoch(snapshot(copy=True), history[-1])
    if epochs and not predictions:
        raise ValueError(
            "Nothing could be learnt: no word had another beside it in its sentence after "
            f"min_count={settings.min_count} and sample={settings.sample:g}. Lower min_count, set "
            "sample=0, or give longer and more varied sentences."
        )
    return snapshot(copy=False)


def _begin(
    corpus: Counted, settings: Settings, start: Vectors | None, continues: Model | None, copies: int
) -> tuple[Vocabulary, Weights]:
    limits = (settings.min_count, settings.max_final_vocab)
    if start is None:
        vocabulary = select_vocabulary(corpus, *limits)
    else:
        counts = np.zeros(len(start), np.int64) if continues is None else continues._known_counts()
        vocabulary, moved_to = extend_vocabulary(start, counts, corpus, *limits)
    words = len(vocabulary.words)
    if settings.softmax and words > MAX_SOFTMAX_WORDS:
        raise ValueError(
            f"softmax=True scores every word at every step, so it takes at most "
            f"{MAX_SOFTMAX_WORDS:,} words, and this vocabulary has {words:,}. Leave softmax out to "
            "use negative sampling, or set max_final_vocab."
        )
    weights = starting_weights(words, settings, copies, from_nothing=start is None)
    if continues is not None:
        same_tree = settings.hs and _same_tree(counts, vocabulary.counts[moved_to], moved_to, words)
        _copy_weights(continues, weights, moved_to, same_tree)
    elif start is not None:
        weights.inputs[moved_to, : weights.width] = start.vectors
    return vocabulary, weights


def _same_tree(old: np.ndarray, new: np.ndarray, moved_to: np.ndarray, words: int) -> bool:
    """A node's weights mean something only in the tree that they were trained in."""
    if len(old) != words or (moved_to != np.arange(words)).any():
        return False
    trees = _core.huffman_paths(old), _core.huffman_paths(new)
    return all(np.array_equal(trees[0][part], trees[1][part]) for part in (0, 1))


def _copy_weights(model: Model, weights: Weights, rows: Any, with_nodes: bool) -> None:
    weights.inputs[rows, : weights.width] = model.vectors
    saved = model._fitting_weights()
    if weights.outputs is not None and "outputs" in saved:
        weights.outputs[rows, : weights.width] = saved["outputs"]
    if weights.nodes is not None and "nodes" in saved and with_nodes:
        weights.nodes[:, : weights.width] = saved["nodes"]
