"""The stated limits, and the check that a job fits in memory."""

MAX_WORD_BYTES = 65_535
MAX_VOCABULARY = 500_000_000
MAX_DIMENSIONS = 65_536
MAX_NEGATIVE = 10_000
MAX_NGRAM = 100
MAX_BUCKETS = 1_000_000_000
MAX_THREADS = 1_024
MAX_SOFTMAX_WORDS = 20_000
MAX_NAME_SEARCH = 50_000_000  # Characters.

# Asking the system costs more than a small job does.
_ALWAYS_FITS = 32 << 20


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

    from fastw2v._util import cgroups

    process = psutil.Process()
    used = process.memory_info()
    memory, swap = psutil.virtual_memory(), psutil.swap_memory()
    if not psutil.LINUX:
        # macOS and Windows make room by compressing and by growing their swap, so what they
        # call available is no limit.
        return max(0, memory.total + swap.total - used.rss)
    room = [memory.available + swap.free]
    room += [limit - (used.rss - used.shared) for limit in cgroups.memory_limits()]
    if (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        room.append(address_space - used.vms)
    return max(0, min(room))
