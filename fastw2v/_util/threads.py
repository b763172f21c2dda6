"""How many threads to use."""

import os
from functools import cache

from fastw2v._util import cgroups
from fastw2v._util.limits import MAX_THREADS
from fastw2v._util.options import Option, Values, check_value, is_whole

THREADS = Option(
    None,
    Values(
        int,
        f"a whole number from 1 to {MAX_THREADS:,}, or -1 for all cores",
        lambda v: is_whole(v) and (v == -1 or 1 <= v <= MAX_THREADS),
    ),
    "Threads to use. By default, one for each core that the process may use.",
)


def usable_cores() -> int:
    """The cores that this process may run on, and that its container's quota pays for."""
    if hasattr(os, "sched_getaffinity"):
        return min([len(os.sched_getaffinity(0)), *_quotas()])
    return os.cpu_count() or 1


@cache
def _quotas() -> list[int]:
    return cgroups.core_limits()


def resolve_threads(threads: int | None) -> int:
    """Check a `threads` argument; None and -1 become the usable cores."""
    if threads is None or check_value("threads", threads, THREADS.values) == -1:
        return min(usable_cores(), MAX_THREADS)
    return int(threads)
