"""The one map over threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

from fastw2v._util.threads import usable_cores

# One thread feeds the rest, and cannot feed more than this.
_MAX_WORKERS = 32
# On Windows, Ctrl-C does not end a wait, so each is short.
_WAIT_SECONDS = 0.1


def worker_count(threads: int) -> int:
    """Threads beyond the cores would only take memory."""
    return min(threads, usable_cores(), _MAX_WORKERS)


class Threads:
    """Threads that last until `close`, which waits for the jobs that have begun."""

    def __init__(self, count: int) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._count, self._executor = count, ThreadPoolExecutor(count, "fastw2v")

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)

    def map[Job, Result](
        self,
        function: Callable[[Job], Result],
        jobs: Iterable[Job],
        while_waiting: Callable[[], None] = lambda: None,
    ) -> Iterator[Result]:
        """The results in order. The calling thread draws `jobs`, a few ahead, and hears Ctrl-C."""
        from concurrent.futures import wait

        futures = (self._executor.submit(function, job) for job in jobs)
        running = deque(islice(futures, self._count + 2))
        while running:
            running.extend(islice(futures, 1))
            while wait([running[0]], _WAIT_SECONDS).not_done:
                while_waiting()
            yield running.popleft().result()


def ordered_map[Job, Result](
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    threads: int,
) -> Generator[Result, None, None]:
    """`map` on threads of its own, which closing it ends. One job or one core needs none."""
    jobs, workers = iter(jobs), worker_count(threads)
    first = list(islice(jobs, 2 if workers > 1 else 0))
    if len(first) < 2:
        yield from map(function, chain(first, jobs))
    else:
        # Taken out of the list, so that it does not keep them in memory.
        jobs = chain(map(first.pop, (0, 0)), jobs)
        with closing(Threads(workers)) as team:
            yield from team.map(function, jobs)


def map_all[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job], threads: int
) -> list[Result]:
    """All the results of `ordered_map`."""
    with closing(ordered_map(function, jobs, threads)) as results:
        return list(results)
