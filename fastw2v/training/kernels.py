"""Which instruction set the C core runs on."""

import os

from fastw2v import _core
from fastw2v._util.options import check_value, choice

_forced: str | None = None


def kernels() -> list[str]:
    """The kernels that this CPU can run, fastest first: of avx512, avx2, neon and portable."""
    return _core.kernel_names()


def kernel() -> str:
    """The kernel that training uses: the fastest, unless one is forced.

    Force one with `use_kernel`, or with the environment variable ``FASTW2V_KERNEL``.
    """
    name = _forced or os.environ.get("FASTW2V_KERNEL") or kernels()[0]
    return str(check_value("FASTW2V_KERNEL", name, choice(*kernels())))


def use_kernel(name: str | None) -> None:
    """Force one of `kernels()` on the trainings that start from now on. None undoes it."""
    global _forced
    _forced = None if name is None else check_value("kernel", name, choice(*kernels()))
