"""The workers as Ray actors: starting them, waiting for them, and replacing those that die.

Ray's own restarts and retries are off. It would run old calls again to rebuild lost results, and a
worker's calls change its replica.
"""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fastw2v.training.ray.worker import Worker

MAX_LOSSES = 10
FREE_CPU_SECONDS = 60
PLACEMENT_SECONDS = 600

_POLL_SECONDS = 1.0

log = logging.getLogger("fastw2v.ray")


class Actors:
    def __init__(self, ray: Any, count: int, threads: int) -> None:
        self._ray, self._threads = ray, threads
        self._actor = ray.remote(num_cpus=threads, max_restarts=0, max_task_retries=0)(Worker)
        self._wait_for_cpus(count * threads)
        self.workers = [self._actor.remote(threads) for _ in range(count)]

    def stop(self) -> None:
        for worker in self.workers:
            self._ray.kill(worker)

    def persist[T](self, step: Callable[[bool], T]) -> T:
        """Call `step(False)`. Whenever a worker or a result is lost, mend and call `step(True)`."""
        errors = self._ray.exceptions
        for losses in range(MAX_LOSSES + 1):
            try:
                if losses:
                    self._replace_dead()
                return step(losses > 0)
            except errors.RayError as error:
                cause = error  # Python unbinds `error` when this block ends.
                if isinstance(error, errors.RuntimeEnvSetupError) or getattr(
                    error, "actor_init_failed", False
                ):
                    raise OSError(f"A Ray worker could not start. {error}") from error
                log.warning("A Ray worker or its result was lost. Its work is being done again.")
        raise OSError(
            f"One step on the Ray workers failed {MAX_LOSSES + 1} times. Check that every node has "
            f"this version of fastw2v, and memory for three times the model. Ray says: {cause}"
        ) from cause

    def wait(self, results: list[Any], *companions: Any, seconds: float = math.inf) -> None:
        """Wait for all, but raise the first error at once, as the worker raised it.

        `companions` are further results of the same calls, which stay where they are.
        """
        ray, deadline = self._ray, time.monotonic() + seconds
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
            if results and time.monotonic() > deadline:
                raise TimeoutError(
                    f"A Ray worker has not started in {seconds:.0f} seconds: no node has "
                    f"{self._threads} free CPUs for it, or its runtime_env is still being set up. "
                    "Add a node and repeat the call; with checkpoint=, it resumes."
                )

    def wait_until_ready(self, workers: list[Any]) -> None:
        config = self._ray.get_runtime_context().runtime_env.get("config") or {}
        setup = config.get("setup_timeout_seconds", 600)  # Ray's default. -1 is no limit.
        seconds = PLACEMENT_SECONDS + (math.inf if setup < 0 else setup)
        self.wait([worker.ready.remote() for worker in workers], seconds=seconds)

    def _replace_dead(self) -> None:
        for at, worker in enumerate(self.workers):
            try:
                self.wait_until_ready([worker])
            except (self._ray.exceptions.RayActorError, self._ray.exceptions.OutOfMemoryError):
                self._ray.kill(worker)
                self.workers[at] = self._actor.remote(self._threads)
        self.wait_until_ready(self.workers)

    def _wait_for_cpus(self, needed: int) -> None:
        deadline = time.monotonic() + FREE_CPU_SECONDS
        while (free := self._ray.available_resources().get("CPU", 0)) < needed:
            if time.monotonic() > deadline:
                raise TimeoutError(
                    f"The Ray workers need {needed} CPUs, but other jobs have left only {free:g} "
                    f"free for {FREE_CPU_SECONDS} seconds. Stop those, or lower ray_workers or "
                    "threads."
                )
            time.sleep(_POLL_SECONDS / 10)
