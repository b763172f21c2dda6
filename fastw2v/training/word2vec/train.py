"""`train`: word2vec in one call."""

from collections.abc import Callable, Mapping
from typing import Any, Unpack

from fastw2v._util.options import spell_out_options
from fastw2v.formats.accepting import as_vectors
from fastw2v.training.arguments import Arguments
from fastw2v.training.options import TrainOptions
from fastw2v.training.vocabulary import Counted, Vocabulary
from fastw2v.training.word2vec.averaging import average_runs
from fastw2v.training.word2vec.run import Engine, train_model
from fastw2v.training.word2vec.start import StartingWeights
from fastw2v.training.word2vec.trainer import Trainer
from fastw2v.vectors.model import Model
from fastw2v.vectors.search import require_finite
from fastw2v.vectors.settings import SETTINGS, Settings, check_together


@spell_out_options
def train(
    corpus: Any = None, *, threads: int | None = None, **options: Unpack[TrainOptions]
) -> Model:
    """Train word2vec vectors on a text.

    Parameters
    ----------
    corpus : path, list of Path, iterable, pandas column or Corpus
        A file, folder or glob; or any iterable of strings or token lists, which is read once.
        One string is always a path. A path may also be passed as ``corpus_file=``.
    threads : int, optional
        By default, one for each core that the process may use. One thread repeats exactly.
    **options
        The settings, with gensim's names and meanings; the run options, such as ``checkpoint``
        and ``initial``; and the text options of `Corpus`. docs/api.md has a table of each.

    Returns
    -------
    Model
        Its ``settings`` show the values used, those that follow the corpus's size included.
    """
    return train_from(None, corpus, threads, options)


def train_from(
    model: Model | None, corpus: Any, threads: int | None, options: Mapping[str, Any]
) -> Model:
    """Check the call, read the text and train a new model, which continues `model` if given."""
    inherited = {} if model is None else model._chosen
    given = {name: value for name, value in options.items() if value is not None}
    arguments = Arguments(corpus, threads, {**options, **inherited, **given}, TrainOptions)
    chosen = arguments.chosen(SETTINGS)
    check_together(chosen)
    if chosen["runs"] > 1 and "checkpoint" in given:
        raise ValueError("A checkpoint holds a single run. Leave checkpoint= out, or pass runs=1.")
    if "initial" in given and model is not None:
        raise TypeError("A model trains on from its own vectors. Pass initial= to fastw2v.train.")
    start = as_vectors(given["initial"], "initial") if "initial" in given else model
    if start is not None:
        if given.get("vector_size", start.vector_size) != start.vector_size:
            raise ValueError(
                f"vector_size={given['vector_size']} differs from the {start.vector_size} "
                "dimensions of the vectors that training starts from. Leave vector_size out."
            )
        require_finite(start.vectors, start.words)
        chosen["vector_size"] = start.vector_size

    def train_with(text: Counted, make_engine: Callable[..., Engine]) -> Model:
        def begin(vocabulary: Vocabulary, weights: StartingWeights, settings: Settings) -> Engine:
            if settings.seed == chosen["seed"]:  # The first of the runs.
                arguments.announce(vocabulary.words)
            return make_engine(vocabulary, weights, settings)

        inputs = arguments.inputs(text)
        run = arguments.run(inputs if model is None else inputs | model._inputs)
        return average_runs(
            lambda seed: train_model(text, begin, chosen | {"seed": seed}, run, start, model),
            chosen["runs"],
            chosen["seed"],
            is_anchored=start is not None,
        )

    earlier = None if model is None else model.pipeline
    if workers := arguments.values["ray_workers"]:
        from fastw2v.training.ray.driver import train_on_ray

        each = None if threads in (None, -1) else arguments.threads
        pipeline = arguments.pipeline(earlier)
        return train_on_ray(
            train_with, arguments.source, pipeline, workers, each, chosen["vector_size"]
        )
    text = arguments.read(earlier)

    def make_trainer(
        vocabulary: Vocabulary, weights: StartingWeights, settings: Settings
    ) -> Trainer:
        rows, counts = vocabulary.rows, vocabulary.counts
        return Trainer(text, rows, counts, weights, settings, arguments.threads)

    return train_with(text, make_trainer)
