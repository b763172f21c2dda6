"""`train`: word2vec in one call."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from fastw2v.training.arguments import check_arguments
from fastw2v.training.vocabulary import Vocabulary
from fastw2v.training.weights import Weights
from fastw2v.training.word2vec.run import train_model
from fastw2v.training.word2vec.trainer import Trainer
from fastw2v.vectors.model import Model
from fastw2v.vectors.search import require_finite
from fastw2v.vectors.settings import RUN_OPTIONS, SETTINGS, Settings, check_together
from fastw2v.vectors.vectors import Vectors


def train(corpus: Any = None, *, threads: int | None = None, **options: Any) -> Model:
    """Train word2vec vectors on a text.

    Parameters
    ----------
    corpus : path, list of paths, iterable, pandas column or Corpus
        A file, folder or glob; or any iterable of strings or token lists, which is read once.
        One string is always a path. A path may also be passed as ``corpus_file=``.
    threads : int, optional
        By default, one for each core that the process may use. One thread repeats exactly.
    **options
        Settings, with gensim's names and meanings: ``vector_size``, ``window``, ``min_count``,
        ``max_final_vocab``, ``sg``, ``hs``, ``negative``, ``ns_exponent``, ``cbow_mean``,
        ``shrink_windows``, ``sample``, ``alpha``, ``min_alpha``, ``epochs`` and ``seed``; and
        ``softmax``. For the run: ``progress``, ``on_epoch``, ``checkpoint``, ``initial`` and
        ``ray_workers``. And the text options of `Corpus`.

    Returns
    -------
    Model
        Its ``settings`` show the values used, those that follow the corpus's size included.
    """
    return run(corpus, threads, options, None)


def run(corpus: Any, threads: int | None, options: Mapping[str, Any], model: Model | None) -> Model:
    """Check the call, read the text and train a new model, which continues `model` if given."""
    inherited = {} if model is None else model._chosen
    given = {name: value for name, value in options.items() if value is not None}
    arguments = check_arguments(
        corpus, threads, {**options, **inherited, **given}, {**SETTINGS, **RUN_OPTIONS}
    )
    chosen = {name: arguments.values[name] for name in SETTINGS}
    check_together(chosen)
    how = arguments.run()
    start = _starting_vectors(arguments.values["initial"], model)
    if start is not None:
        if given.get("vector_size", start.vector_size) != start.vector_size:
            raise ValueError(
                f"vector_size={given['vector_size']} differs from the {start.vector_size} "
                "dimensions of the vectors that training starts from. Leave vector_size out."
            )
        require_finite(start.vectors, start.words)
        chosen["vector_size"] = start.vector_size

    fit_on = partial(train_model, chosen=chosen, run=how, start=start, continues=model)
    earlier = None if model is None else model.pipeline
    if workers := arguments.values["ray_workers"]:
        from fastw2v.training.ray.driver import train_on_ray

        each = None if threads in (None, -1) else arguments.threads
        pipeline = arguments.pipeline(earlier)
        return train_on_ray(
            fit_on, arguments.source, pipeline, workers, each, chosen["vector_size"]
        )
    text = arguments.read(earlier)

    def make_trainer(vocabulary: Vocabulary, weights: Weights, settings: Settings) -> Trainer:
        rows, counts = vocabulary.rows, vocabulary.counts
        return Trainer(text, rows, counts, weights, settings, arguments.threads)

    return fit_on(text, make_trainer)


def _starting_vectors(initial: Any, model: Model | None) -> Vectors | None:
    if initial is None:
        return model
    if model is not None:
        raise TypeError("A model trains on from its own vectors. Pass initial= to fastw2v.train.")
    if hasattr(initial, "vectors"):
        return initial if isinstance(initial, Vectors) else Vectors(initial.words, initial.vectors)
    from fastw2v.formats.loading import load

    return load(initial)
