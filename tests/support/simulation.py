"""Many workers on few cores: they take turns, one chunk each, as if they ran side by side.

Real threads on two cores run in long slices, so their private hot rows never grow as stale as
they would on a large machine. Here they do.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import fastw2v
from fastw2v import _core
from fastw2v.training.epochs import Totals
from fastw2v.training.word2vec import trainer


def train_interleaved(corpus: Any, workers: int, **settings: Any) -> fastw2v.Model:
    with taking_turns():
        return fastw2v.train(corpus, threads=workers, **settings)


@contextmanager
def taking_turns() -> Iterator[None]:
    """Within this block any training is interleaved, and so repeats exactly."""
    with (
        mock.patch.object(trainer.Trainer, "_run_workers", _take_turns),
        mock.patch.object(trainer, "usable_cores", return_value=1024),
    ):
        yield


def _take_turns(_trainer: Any, _pool: Any, _queue: Any, work: Any, numbers: range) -> list[Totals]:
    busy = workers = [_core.Word2VecWorker(work, number) for number in numbers]
    while busy:
        busy = [worker for worker in busy if worker.run(1)]
    return [Totals(**worker.totals) for worker in workers]
