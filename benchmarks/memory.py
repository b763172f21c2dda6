"""The memory that a job needs, without mapped files, whose pages the system can take back."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import psutil


@contextmanager
def anonymous_sizes() -> Iterator[list[int]]:
    """The process's bytes, sampled while the block runs (Linux only)."""
    process, done, sizes = psutil.Process(), threading.Event(), [0]

    def watch() -> None:
        while not done.wait(0.02):
            memory = process.memory_info()
            sizes.append(memory.rss - memory.shared)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield sizes
    finally:
        done.set()
