"""A Linux container's limits, which the system's own figures leave out."""

import math
from pathlib import Path

_ROOT = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def memory_limits() -> list[int]:
    """In bytes, for this process's control group and each of its ancestors that has one."""
    found = _numbers("", "memory.max") + _numbers("memory", "memory.limit_in_bytes")
    return [numbers[0] for numbers in found]


def core_limits() -> list[int]:
    """Likewise for CPU time, as whole cores.

    `joblib.cpu_count` knows this too, but importing it adds 50 ms and 13 MB to a 210 ms script.
    """
    found = _numbers("", "cpu.max") + _numbers("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return [math.ceil(quota / period) for quota, period in found]


def _numbers(controller: str, *names: str) -> list[list[int]]:
    """What the files hold at each level that sets them. Version 2 has the controller ""."""
    found = []
    for line in _read(_MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            for level in (group, *group.parents):
                texts = (_read(_ROOT / controller / level / name) for name in names)
                found.append(" ".join(texts).split())
    return [list(map(int, words)) for words in found if words and all(map(str.isdigit, words))]


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
