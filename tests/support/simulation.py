"""Many workers on few cores: they take turns, one chunk each, as if they ran side by side.

Real threads on two cores run in long slices, so their private hot rows never grow as stale as
they would on a large machine. Here they do.
"""

from contextlib import AbstractContextManager
from typing import Any
from unittest import mock

import fastw2v
from fastw2v import _core
from fastw2v.training.epochs import Totals
from fastw2v.training.word2vec.trainer import Trainer


def train_interleaved(corpus: Any, workers: int, **settings: Any) -> fastw2v.Model:
    with taking_turns():
        return fastw2v.train(corpus, threads=workers, **settings)


def taking_turns() -> AbstractContextManager[Any]:
    """Within this block any training is interleaved, and so repeats exactly."""
    return mock.patch.object(Trainer, "train_chunks", _take_turns)


def _take_turns(trainer: Trainer, _: object, order: Any, *schedule: Any) -> Totals:
    trainer.job.begin(_core.ChunkQueue(order), *schedule)
    busy = workers = [_core.Word2VecWorker(trainer.job, n) for n in range(trainer.workers)]
    while busy:
        busy = [worker for worker in busy if worker.run(1)]
    return Totals.sum(Totals(**worker.totals) for worker in workers)
