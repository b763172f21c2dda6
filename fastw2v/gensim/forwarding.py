"""Importing gensim's other modules under this package's name."""

import os
import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_PREFIX = "fastw2v.gensim."


class Forwarder(MetaPathFinder, Loader):
    """Gives the very module that gensim has, so that its classes stay the same classes."""

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not fullname.startswith(_PREFIX):
            return None
        real = _real_name(fullname.removeprefix(_PREFIX))
        return (
            ModuleSpec(fullname, self, loader_state=real) if real not in (None, fullname) else None
        )

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        sys.modules[module.__name__] = import_module(module.__spec__.loader_state)


def _real_name(name: str) -> str | None:
    """Ours if we have one; else that in `gensim.models`, or in `gensim`."""
    if name == "models":
        return _PREFIX[:-1]
    name = name.removeprefix("models.")
    first = name.partition(".")[0]
    if PathFinder.find_spec(first, [os.path.dirname(__file__)]):
        return _PREFIX + name
    home = "gensim.models" if find_spec(f"gensim.models.{first}") else "gensim"
    return f"{home}.{name}" if find_spec(f"{home}.{name}") else None
