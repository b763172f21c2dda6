"""The stated limits, and the check that a job fits in memory."""

from pathlib import Path

MAX_WORD_BYTES = 65_535
MAX_VOCABULARY = 500_000_000
MAX_DIMENSIONS = 65_536
MAX_WINDOW = 10_000
MAX_NEGATIVE = 10_000
MAX_THREADS = 1_024
MAX_SOFTMAX_WORDS = 20_000

# Asking the system costs more than a small job does.
_ALWAYS_FITS = 32 << 20
_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def require_memory(size: int, what: str, remedy: str) -> None:
    """Raise MemoryError unless `size` more bytes fit. `remedy` is a whole sentence."""
    if size > _ALWAYS_FITS and size > (free := free_memory()):
        raise MemoryError(
            f"{what} needs {size / 1e9:,.2f} GB of memory, but {free / 1e9:,.2f} GB is free. "
            f"{remedy}"
        )


def free_memory() -> int:
    """Bytes that this process can still take, under its container's limit and `ulimit -v` too."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    if psutil.LINUX:
        room += [limit - (used.rss - used.shared) for limit in _container_limits()]
        address_space = process.rlimit(psutil.RLIMIT_AS)[0]
        if address_space != psutil.RLIM_INFINITY:
            room.append(address_space - used.vms)
    return max(0, min(room))


def _container_limits() -> list[int]:
    """The memory limits of this process's control group and its ancestors, version 1 or 2."""
    files = []
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        _, controller, name = line.split(":", 2)
        if controller in ("", "memory"):
            group = Path(name.lstrip("/"))
            leaf = "memory.limit_in_bytes" if controller else "memory.max"
            files += [_CGROUPS / controller / level / leaf for level in (group, *group.parents)]
    texts = [file.read_text().strip() for file in files if file.exists()]
    return [int(text) for text in texts if text.isdigit()]
