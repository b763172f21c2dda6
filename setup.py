"""Builds the one abi3 extension. Everything else is declared in pyproject.toml."""

import os
import sys
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

if sys.platform == "win32":
    flags = ["/O2", "/std:c11"]
else:
    optimization = os.environ.get("FASTW2V_OPTIMIZATION", "-O3 -g0").split()
    # CPython passes -fwrapv, which keeps the compiler from widening loop counters.
    flags = [*optimization, "-std=c11", "-fno-wrapv", "-fvisibility=hidden"]

core = Extension(
    "fastw2v._core",
    sources=["fastw2v/_core.pyx", *sorted(glob("csrc/*.c"))],
    depends=sorted(glob("csrc/*.h")),
    include_dirs=["csrc"],
    define_macros=[("Py_LIMITED_API", "0x030C0000")],
    extra_compile_args=flags,
    py_limited_api=True,
)


class BuildWithChosenCompiler(build_ext):
    """Heeds CC on Windows too: clang-cl unrolls the kernel's loops, and MSVC does not."""

    def build_extensions(self):
        if self.compiler.compiler_type == "msvc" and "CC" in os.environ:
            self.compiler.initialize()
            self.compiler.cc = os.environ["CC"]
        super().build_extensions()


setup(
    cmdclass={"build_ext": BuildWithChosenCompiler},
    ext_modules=cythonize([core], build_dir="build/cython"),
    options={"bdist_wheel": {"py_limited_api": "cp312"}},
)
