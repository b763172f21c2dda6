"""The driver: it leads the rounds and keeps the merged model."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np

from fastw2v.text.pipeline import Pipeline
from fastw2v.training.epochs import Totals
from fastw2v.training.pool import Pool
from fastw2v.training.ray import connection, shares
from fastw2v.training.ray.actors import Actors, log
from fastw2v.training.ray.merging import Update, apply, size_of
from fastw2v.training.ray.worker import Round, Start
from fastw2v.training.vocabulary import Vocabulary
from fastw2v.training.weights import Weights
from fastw2v.training.word2vec.start import StartingWeights
from fastw2v.vectors.model import Model
from fastw2v.vectors.settings import Settings

MAX_ROUNDS = 32
# A merge takes the principal axes of the rows, at a cost that is cubic in their width.
MAX_WIDTH = 2048

# A round gives each worker at least this many tokens.
_ROUND_TOKENS = 1024


def train_on_ray(
    fit: Callable[..., Model],
    source: Any,
    pipeline: Pipeline,
    workers: int,
    threads: int | None,
    width: int,
) -> Model:
    """Call `fit` with a text that the workers hold, and an engine that leads them."""
    if width > MAX_WIDTH:
        raise ValueError(f"With ray_workers, vector_size is at most {MAX_WIDTH:,}. Lower it.")
    ray = connection.connect()
    threads = connection.threads_for(connection.node_cpus(ray), workers, threads)
    parts = shares.divide(source, pipeline, workers)
    files, parts = shares.files_of(parts), list(map(ray.put, parts))
    actors = Actors(ray, len(parts), threads)
    try:
        cluster = Cluster(ray, actors, parts)
        text = actors.persist(cluster.count)
        text._inputs = files
        return fit(text, cluster.begin)
    finally:
        actors.stop()


def round_bounds(workers: int, most: int, is_first_epoch: bool) -> list[float]:
    """Where an epoch is cut into at most `most` rounds, as shares of it."""
    rounds = min(max(2, 2 * workers - 2), MAX_ROUNDS, most)
    if is_first_epoch:
        # Replicas that grow apart from the random start cannot be added up, so they meet sooner.
        return list(np.linspace(0, 1, min(2 * rounds, most) + 1) ** 2)
    return list(np.linspace(0, 1, rounds + 1))


class Cluster:
    """The workers of one run. After `begin` it is the run's `Engine`."""

    def __init__(self, ray: Any, actors: Actors, parts: list[Any]) -> None:
        self._ray, self._actors, self._parts = ray, actors, parts

    def count(self, after_loss: bool) -> shares.SharedText:
        began = time.perf_counter()
        self._actors.wait_until_ready(self._actors.workers)
        log.info("Workers started in %(startup).1f s", {"startup": time.perf_counter() - began})
        pairs = zip(self._actors.workers, self._parts, strict=True)
        counted = [worker.count.remote(part) for worker, part in pairs]
        self._actors.wait(counted)
        self._text = shares.SharedText(map(self._ray.get, counted))
        return self._text

    def begin(
        self, vocabulary: Vocabulary, weights: StartingWeights, settings: Settings
    ) -> "Cluster":
        self._vocabulary, self._weights, self._settings = vocabulary, weights.floats(), settings
        self._active = [share for share, tokens in enumerate(self._text.tokens) if tokens]
        # The last round's merged rows, which the workers take at the start of the next. None
        # means that they need the whole model.
        self._merged: list[Any] | None = None
        self._unapplied: list[Update] = []
        return self

    def train_epoch(self, pool: Pool, epoch: int, seed: Iterable[int]) -> Totals:
        most = -(-max(self._text.tokens) // _ROUND_TOKENS)
        seed, totals = tuple(seed), []
        for start, stop in pairwise(round_bounds(len(self._active), most, epoch == 0)):
            stretch = Round(epoch, start, stop, seed)
            totals.append(self._actors.persist(partial(self._train_round, stretch)))
            pool.show(stop)
        self._catch_up()
        return Totals.sum(totals)

    def weights(self, *, is_last: bool) -> Weights:
        return self._weights

    def _train_round(self, stretch: Round, after_loss: bool) -> Totals:
        """A round counts once the driver has all its rows. Until then it can be done again."""
        if after_loss or self._merged is None:
            self._send_model()
        workers = [self._actors.workers[share] for share in self._active]
        trained = [
            worker.train.options(num_returns=1 + len(workers)).remote(stretch, *self._merged or ())
            for worker in workers
        ]
        self._catch_up()  # While the workers train.
        totals, *sent = zip(*trained, strict=True)
        self._actors.wait(list(totals), *chain(*sent))
        reports = self._ray.get(list(totals))
        merged = [w.merge.remote(stretch, *rows) for w, rows in zip(workers, sent, strict=True)]
        self._actors.wait(merged)
        self._merged, self._unapplied = merged, self._ray.get(merged)
        sizes = {"changed": sum(size for _, size in reports), "merged": size_of(self._unapplied)}
        log.info("Round done: %(changed)d bytes of changed rows, %(merged)d merged", sizes)
        return Totals.sum(part for part, _ in reports)

    def _catch_up(self) -> None:
        while self._unapplied:
            apply(self._unapplied.pop(), self._weights)

    def _send_model(self) -> None:
        self._catch_up()
        self._merged = None
        text, (_, counts, rows) = self._text, self._vocabulary
        start = self._ray.put(Start(self._weights, counts, self._settings, len(self._active)))
        begun = [
            self._actors.workers[at].begin.remote(
                start, number, self._parts[at], text.fingerprints[at], rows[text.places[at]]
            )
            for number, at in enumerate(self._active)
        ]
        self._actors.wait(begun)
