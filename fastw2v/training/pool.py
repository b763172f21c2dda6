"""Threads over a queue of chunks, with a progress bar and a prompt answer to Ctrl-C."""

import sys
from collections.abc import Callable
from typing import Any, Self

from fastw2v._core import ChunkQueue
from fastw2v._util.parallel import Threads


class Pool:
    """Runs passes over the data on one set of threads. Use it in a `with` block.

    `progress=None` shows the bar on a terminal and in a notebook.
    """

    def __init__(self, threads: int, passes: int = 1, progress: bool | None = False) -> None:
        self.threads = threads
        self._team = Threads(threads)
        self._passes_done = 0
        self._bar = _open_bar(passes, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._team.close()
        if self._bar is not None:
            self._bar.close()

    def run[T](self, queue: ChunkQueue, work: Callable[[int], T], workers: int) -> list[T]:
        """Call `work(0)` to `work(workers - 1)` at once. Together they empty `queue`."""
        try:
            return list(self._team.map(work, range(workers), lambda: self.show(queue.share_drawn)))
        finally:
            queue.stop()

    def show(self, share: float) -> None:
        """Move the bar to that share of the current pass."""
        if self._bar is not None:
            self._bar.update(self._passes_done + share - self._bar.n)

    def end_pass(self, loss: float) -> None:
        self._passes_done += 1
        if self._bar is not None:
            self._bar.set_postfix_str(f"loss {loss:.4f}", refresh=False)
        self.show(0)


def _open_bar(passes: int, progress: bool | None) -> Any:
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not progress or not passes:
        return None
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # Its monitor thread would outlive the training.

    layout = "{percentage:3.0f}%|{bar}| epoch {n:.1f}/{total} [{elapsed}<{remaining}{postfix}]"
    return Bar(total=passes, bar_format=layout, miniters=0)
