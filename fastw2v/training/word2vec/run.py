"""One word2vec run: from a counted text, through starting weights and an engine, to a `Model`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

import numpy as np

from fastw2v import _core
from fastw2v._util.limits import MAX_SOFTMAX_WORDS, require_memory
from fastw2v.training.epochs import Purpose, Run, Totals, run_epochs
from fastw2v.training.pool import Pool
from fastw2v.training.vocabulary import Counted, Vocabulary, extend_vocabulary, select_vocabulary
from fastw2v.training.weights import Weights, padded_width
from fastw2v.training.word2vec.ngram_rows import NgramRows, choose_cutting, lay_out
from fastw2v.training.word2vec.start import RandomStart, StartingWeights
from fastw2v.training.word2vec.trainer import ceiling_for, check_growth, check_loss
from fastw2v.vectors.model import Model
from fastw2v.vectors.settings import Settings, resolve
from fastw2v.vectors.vectors import Vectors


class Engine(Protocol):
    """What trains word2vec's weights: a `Trainer` in this process, or a Ray cluster."""

    def train_epoch(self, pool: Pool, epoch: int, seed: Iterable[int]) -> Totals: ...

    def weights(self, *, is_last: bool) -> Weights:
        """Asked for only when a snapshot or the result is due."""


def train_model(
    corpus: Counted,
    make_engine: Callable[[Vocabulary, StartingWeights, Settings], Engine],
    chosen: Mapping[str, Any],
    run: Run,
    start: Vectors | None,
    continues: Model | None,
) -> Model:
    """Train a new model, from the vectors of `start`, which is the model it `continues` if any."""
    earlier_tokens = 0 if continues is None else int(continues._known_counts().sum())
    cutting = choose_cutting(chosen, corpus, start)._asdict() if chosen["subwords"] else {}
    settings = resolve({**chosen, **cutting}, int(corpus.counts.sum()), earlier_tokens)
    # Further training takes the cutting from the subwords themselves, if it still wants any.
    chosen = {**chosen, **dict.fromkeys(cutting)}
    vocabulary, weights, ngrams = _begin(corpus, settings, start, continues, run)
    ceiling = ceiling_for(None if start is None else weights.floats()["inputs"])
    if run.checkpoint and (
        saved := run.checkpoint.resume(Model, corpus, vocabulary, settings, start)
    ):
        weights = weights.floats()
        inputs = saved._subwords.matrix if saved._subwords else saved.vectors
        for name, matrix in weights.trimmed().items():
            matrix[:] = inputs if name == "inputs" else saved._weights[name]
        del saved, inputs, matrix
    engine = make_engine(vocabulary, weights, settings)
    del weights  # The engine may keep them in a layout of its own.

    losses = [np.inf]

    def train_epoch(pool: Pool, epoch: int, seed: Iterable[int]) -> Totals:
        totals = engine.train_epoch(pool, epoch, seed)
        check_loss(totals, len(vocabulary.words), settings, min(losses))
        losses.append(totals.loss / totals.predictions if totals.predictions else np.inf)
        return totals

    def snapshot(purpose: Purpose) -> Model:
        take: Any = np.array if purpose == "on_epoch" else np.asarray
        matrices = engine.weights(is_last=purpose == "result").trimmed()
        inputs = take(matrices.pop("inputs"), order="C")
        check_growth(inputs, ceiling, settings)
        subwords = ngrams.subwords(inputs) if ngrams else None
        vectors = subwords.compose(vocabulary.words, inputs) if subwords else inputs
        model = Model(vocabulary.words, vectors, take(vocabulary.counts))
        model._subwords = subwords
        model.pipeline, model._chosen = corpus.pipeline, dict(chosen)
        model._weights = {name: take(matrix) for name, matrix in matrices.items()}
        return model

    earlier = [] if continues is None else continues.history
    return run_epochs(train_epoch, snapshot, settings, run, earlier)


def _begin(
    corpus: Counted, settings: Settings, start: Vectors | None, continues: Model | None, run: Run
) -> tuple[Vocabulary, StartingWeights, NgramRows | None]:
    limits = (settings.min_count, settings.max_final_vocab)
    if start is None:
        vocabulary, moved_to = select_vocabulary(corpus, *limits), np.empty(0, np.intp)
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
    ngrams = lay_out(vocabulary, settings, start, moved_to) if settings.subwords else None
    drawn = RandomStart(
        words, settings, run.threads, start is None, ngrams.parts if ngrams else None
    )
    # The floats, their 16-bit form or their trimmed copy, and the snapshots.
    copies = 1.5 + bool(run.on_epoch) + bool(run.checkpoint)
    require_memory(
        int(4 * copies * sum(drawn.rows.values()) * padded_width(drawn.width)),
        f"A model of {words:,} words and {drawn.width:,} dimensions",
        "Raise min_count, set max_final_vocab, or lower vector_size.",
    )
    if start is None:
        return vocabulary, drawn, ngrams
    weights = drawn.floats()
    if continues is not None:
        same_tree = settings.hs and _same_tree(counts, vocabulary.counts[moved_to], moved_to, words)
        _carry_over(continues, weights, moved_to, same_tree)
    if ngrams:
        ngrams.start_from(start, moved_to, weights["inputs"])
    else:
        weights["inputs"][moved_to, : weights.width] = start.vectors
    return vocabulary, weights, ngrams


def _same_tree(old: np.ndarray, new: np.ndarray, moved_to: np.ndarray, words: int) -> bool:
    """A node's weights mean something only in the tree that they were trained in."""
    if len(old) != words or (moved_to != np.arange(words)).any():
        return False
    trees = _core.huffman_paths(old), _core.huffman_paths(new)
    return all(np.array_equal(trees[0][part], trees[1][part]) for part in (0, 1))


def _carry_over(model: Model, weights: Weights, moved_to: np.ndarray, same_tree: bool) -> None:
    """Copy each of the model's further matrices that the new settings still train."""
    matrices = weights.trimmed()
    for name, saved in model._fitting_weights().items():
        if name in matrices and (name != "nodes" or same_tree):
            matrices[name][moved_to if name == "outputs" else slice(None)] = saved
