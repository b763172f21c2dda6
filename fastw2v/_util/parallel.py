"""The one map over threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from itertools import chain, islice
from typing import TypeVar

from fastw2v._util.threads import usable_cores

Job = TypeVar("Job")
Result = TypeVar("Result")

# One thread feeds the rest, and cannot feed more than this.
_MAX_WORKERS = 32
# On Windows, Ctrl-C does not end a wait, so each is short.
_WAIT_SECONDS = 0.1


def worker_count(threads: int) -> int:
    """Threads beyond the cores would only take memory."""
    return min(threads, usable_cores(), _MAX_WORKERS)


def map_on_threads(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    workers: int,
    interrupt: Callable[[], None] | None = None,
    while_waiting: Callable[[], None] | None = None,
) -> Generator[Result, None, None]:
    """`map` on `workers` new threads. The caller's own draws `jobs`, a few ahead, and hears Ctrl-C.

    Closing this calls `interrupt`, which should end long jobs, and then waits for the threads.
    """
    from concurrent.futures import ThreadPoolExecutor, wait

    jobs, executor = iter(jobs), ThreadPoolExecutor(workers, "fastw2v")
    try:
        running = deque(executor.submit(function, job) for job in islice(jobs, workers + 2))
        while running:
            running.extend(executor.submit(function, job) for job in islice(jobs, 1))
            while wait([running[0]], _WAIT_SECONDS).not_done:
                if while_waiting:
                    while_waiting()
            yield running.popleft().result()
    finally:
        if interrupt:
            interrupt()
        executor.shutdown(cancel_futures=True)


def ordered_map(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    threads: int,
) -> Generator[Result, None, None]:
    """`map_on_threads` for short jobs, which starts no thread for one job or one core."""
    jobs, workers = iter(jobs), worker_count(threads)
    first = list(islice(jobs, 2 if workers > 1 else 0))
    if len(first) < 2:
        yield from map(function, chain(first, jobs))
    else:
        # Taken out of the list, so that it does not keep them in memory.
        jobs = chain(map(first.pop, (0, 0)), jobs)
        yield from map_on_threads(function, jobs, workers)


def map_all(function: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> list[Result]:
    """All the results of `ordered_map`."""
    with closing(ordered_map(function, jobs, threads)) as results:
        return list(results)
