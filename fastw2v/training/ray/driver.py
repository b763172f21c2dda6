"""The driver: it starts the workers, leads the rounds and keeps the merged model."""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any

import numpy as np

from fastw2v.text.pipeline import Pipeline
from fastw2v.training.epochs import Totals
from fastw2v.training.pool import Pool
from fastw2v.training.ray import connection, shares
from fastw2v.training.ray.merging import Update, apply, size_of
from fastw2v.training.ray.worker import Round, Start, StateLostError, Worker
from fastw2v.training.vocabulary import Vocabulary
from fastw2v.training.weights import Weights
from fastw2v.vectors.model import Model
from fastw2v.vectors.settings import Settings

MAX_RESTARTS = 10
START_SECONDS = 60
REPLACEMENT_SECONDS = 600
MAX_ROUNDS = 32
# A merge takes the principal axes of the rows, at a cost that is cubic in their width.
MAX_WIDTH = 2048

_POLL_SECONDS = 1.0
# A worker's least text for a round of its own.
_ROUND_TOKENS = 1024

log = logging.getLogger("fastw2v.ray")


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
    parts = [ray.put(share) for share in shares.divide(source, pipeline, workers)]
    cluster = Cluster(ray, parts, threads)
    try:
        return fit(cluster.count(), cluster.begin)
    finally:
        cluster.stop()


def round_bounds(workers: int, most: int, is_first_epoch: bool) -> list[float]:
    """Where an epoch is cut into at most `most` rounds, as shares of it."""
    rounds = min(max(2, 2 * workers - 2), MAX_ROUNDS, most)
    if is_first_epoch:
        # Replicas that grow apart from the random start cannot be added up, so they meet sooner.
        return list(np.linspace(0, 1, min(2 * rounds, most) + 1) ** 2)
    return list(np.linspace(0, 1, rounds + 1))


class Cluster:
    """The workers of one run. After `begin` it is the run's `Engine`."""

    def __init__(self, ray: Any, parts: list[Any], threads: int) -> None:
        self._ray, self._parts, self._threads = ray, parts, threads
        options = {"num_cpus": threads, "max_restarts": MAX_RESTARTS, "max_task_retries": -1}
        actor = ray.remote(**options)(Worker)
        self._workers = [actor.remote(threads) for _ in parts]

    def stop(self) -> None:
        for worker in self._workers:
            self._ray.kill(worker)

    def count(self) -> shares.SharedText:
        began = time.perf_counter()
        ready = [worker.ready.remote() for worker in self._workers]
        if waiting := self._ray.wait(ready, num_returns=len(ready), timeout=START_SECONDS)[1]:
            raise TimeoutError(
                f"{len(waiting)} of the {len(ready)} Ray workers got no CPUs in {START_SECONDS} "
                "seconds: other jobs hold them. Stop those, or lower ray_workers or threads."
            )
        log.info("Workers started in %(startup).1f s", {"startup": time.perf_counter() - began})
        pairs = zip(self._workers, self._parts, strict=True)
        counted = [worker.count.remote(part) for worker, part in pairs]
        self._wait(counted)
        self._text = shares.SharedText(map(self._ray.get, counted))
        return self._text

    def begin(self, vocabulary: Vocabulary, weights: Weights, settings: Settings) -> "Cluster":
        self._vocabulary, self._weights, self._settings = vocabulary, weights, settings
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
            totals.append(self._complete(Round(epoch, start, stop, seed)))
            pool.show(stop)
        self._catch_up()
        return Totals.sum(totals)

    def weights(self) -> Weights:
        return self._weights

    def _complete(self, stretch: Round) -> Totals:
        """A round counts once the driver has all its rows. Until then it can be done again."""
        for _ in range(MAX_RESTARTS * len(self._active) + 1):
            try:
                return self._attempt(stretch)
            except (StateLostError, self._ray.exceptions.ObjectLostError):
                log.warning("A Ray worker was lost. Its round is being done again.")
                self._merged = None
        raise _kept_dying()

    def _attempt(self, stretch: Round) -> Totals:
        if self._merged is None:
            self._send_model()
        workers = [self._workers[share] for share in self._active]
        trained = [
            worker.train.options(num_returns=1 + len(workers)).remote(stretch, *self._merged or ())
            for worker in workers
        ]
        self._catch_up()  # While the workers train.
        totals, *sent = zip(*trained, strict=True)
        self._wait(list(totals), *chain(*sent))
        reports = self._ray.get(list(totals))
        merged = [w.merge.remote(stretch, *rows) for w, rows in zip(workers, sent, strict=True)]
        self._wait(merged)
        self._merged, self._unapplied = merged, self._ray.get(merged)
        sizes = {"changed": sum(size for _, size in reports), "merged": size_of(self._unapplied)}
        log.info("Round done: %(changed)d bytes of changed rows, %(merged)d merged", sizes)
        return Totals.sum(part for part, _ in reports)

    def _catch_up(self) -> None:
        while self._unapplied:
            apply(self._unapplied.pop(), self._weights)

    def _send_model(self) -> None:
        self._catch_up()
        text, (_, counts, rows) = self._text, self._vocabulary
        start = self._ray.put(Start(self._weights, counts, self._settings, len(self._active)))
        begun = [
            self._workers[at].begin.remote(
                start, number, self._parts[at], text.fingerprints[at], rows[text.places[at]]
            )
            for number, at in enumerate(self._active)
        ]
        self._wait(begun)

    def _wait(self, results: list[Any], *companions: Any) -> None:
        """Wait for all, but raise the first error at once, as the worker raised it.

        `companions` are further results of the same calls, which stay where they are.
        """
        ray, had_room = self._ray, time.monotonic()
        while results:
            done, results = ray.wait(results, timeout=_POLL_SECONDS)
            try:
                ray.get(done)
            except ray.exceptions.RayTaskError as error:
                # Ray would print each copy of the error that nobody asked for.
                ray.wait(results, num_returns=len(results) or 1, timeout=_POLL_SECONDS)
                for result in (*results, *companions):
                    with suppress(ray.exceptions.RayError):
                        ray.get(result, timeout=0)
                raise error.cause from None
            except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError) as error:
                raise _kept_dying() from error
            if done or self._has_room():
                had_room = time.monotonic()
            elif time.monotonic() - had_room > REPLACEMENT_SECONDS:
                raise TimeoutError(
                    "The Ray cluster lost a node, and has had no room for its workers for "
                    f"{REPLACEMENT_SECONDS} seconds. Add a node and repeat the call; with "
                    "checkpoint=, it resumes."
                )

    def _has_room(self) -> bool:
        cpus = connection.node_cpus(self._ray)
        return connection.places(cpus, self._threads) >= len(self._workers)


def _kept_dying() -> OSError:
    return OSError(
        f"A Ray worker could not start, or died more than {MAX_RESTARTS} times. Check that every "
        "node has this version of fastw2v, and memory for three times the model."
    )
