"""Giving our classes to code that imports gensim's."""

import copyreg
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from types import ModuleType
from typing import Any

from fastw2v.gensim.model import Word2Vec
from fastw2v.gensim.subword_model import FastText

_OURS: dict[str, Any] = {kind.__name__: kind for kind in (Word2Vec, FastText)}


def patch() -> ExitStack:
    """Make gensim's `Word2Vec` and `FastText` ours, also in modules that are already imported.

    It takes effect at once. In a ``with`` statement, gensim's own classes return at the end.
    """
    undo = ExitStack()
    if isinstance(sys.modules["gensim.models.word2vec"], _Redirecting):
        return undo
    earlier = set(sys.modules)
    for name, kind in _OURS.items():
        plain = next(base for base in kind.__mro__ if base.__module__.startswith("gensim."))
        home = sys.modules[plain.__module__]
        undo.callback(setattr, home, "__class__", type(home))
        home.__class__ = _Redirecting
        copyreg.pickle(plain, _reduce_plain)
        undo.callback(copyreg.dispatch_table.pop, plain)
        for _, names in _holders(name, plain):
            names[name] = kind
            undo.callback(names.__setitem__, name, plain)
        undo.callback(_restore_newcomers, earlier, name, plain, kind)
    return undo


class _Redirecting(ModuleType):
    """Answers imports with our class.

    The module's own code must still find gensim's, or `super(Word2Vec, self)` would recurse.
    """

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        is_replaced = name in _OURS and value.__module__ == self.__name__
        return _OURS[name] if is_replaced else value


def _holders(name: str, kind: type) -> Iterator[tuple[str, dict[str, Any]]]:
    """The modules that have imported `kind`. Inside gensim, only `gensim.models` counts."""
    for path, module in list(sys.modules.items()):
        if isinstance(module, ModuleType) and not path.startswith("fastw2v."):
            names = object.__getattribute__(module, "__dict__")  # Wakes no lazy module.
            is_internal = path.startswith("gensim.") and path != "gensim.models"
            if names.get(name) is kind and not is_internal:
                yield path, names


def _restore_newcomers(earlier: set[str], name: str, plain: type, kind: type) -> None:
    for path, names in _holders(name, kind):
        if path not in earlier:
            names[name] = plain


def _reduce_plain(model: Any) -> tuple[Any, ...]:
    return _ByName(type(model)), (), vars(model)


class _ByName:
    """Stands for gensim's class, which pickle refuses while its name leads to another."""

    def __init__(self, kind: type) -> None:
        self._kind = kind

    def __call__(self) -> object:
        return object.__new__(self._kind)

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"{self._kind.__module__}:{self._kind.__name__}",)
