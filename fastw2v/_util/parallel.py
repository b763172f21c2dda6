"""An ordered map over threads that holds only a few jobs at a time."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from fastw2v._util.threads import usable_cores

if TYPE_CHECKING:
    from concurrent.futures import Future

Job = TypeVar("Job")
Result = TypeVar("Result")

# One thread feeds the rest, and cannot feed more than this.
_MAX_WORKERS = 32


def worker_count(threads: int) -> int:
    """Threads beyond the cores would only take memory."""
    return min(threads, usable_cores(), _MAX_WORKERS)


def ordered_map(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    threads: int,
    interrupt: Callable[[], None] | None = None,
) -> Generator[Result, None, None]:
    """`map` on threads. `jobs` is drawn in the caller's thread; closing this joins the others.

    `interrupt` is called first, to end jobs that would keep them waiting.
    """
    jobs = iter(jobs)
    workers = worker_count(threads)
    first = list(islice(jobs, 2 if workers > 1 else 0))
    if len(first) < 2:
        yield from map(function, chain(first, jobs))
        return

    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers, "fastw2v-read")
    try:
        running = deque(pool.submit(function, first.pop(0)) for _ in range(2))
        for job in jobs:
            running.append(pool.submit(function, job))
            if len(running) > workers + 2:
                yield _wait(running.popleft())
        while running:
            yield _wait(running.popleft())
    finally:
        if interrupt:
            interrupt()
        pool.shutdown(cancel_futures=True)


def _wait(future: "Future[Result]") -> Result:
    """Waits in short turns, because on Windows Ctrl-C does not end a wait."""
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=0.1)
    return future.result()
