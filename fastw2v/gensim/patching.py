"""Giving our classes to code that imports gensim's."""

import copyreg
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from types import ModuleType
from typing import Any

from gensim.models.fasttext import load_facebook_model as load_plain

from fastw2v.gensim.fasttext import load_facebook_model
from fastw2v.gensim.model import Word2Vec
from fastw2v.gensim.subword_model import FastText

# By name: gensim's own, and ours.
_PAIRS: dict[str, tuple[Any, Any]] = {
    "Word2Vec": (Word2Vec._PLAIN, Word2Vec),
    "FastText": (FastText._PLAIN, FastText),
    "load_facebook_model": (load_plain, load_facebook_model),
}


def patch() -> ExitStack:
    """Make gensim's `Word2Vec` and `FastText` ours, also in modules that are already imported.

    It takes effect at once. In a ``with`` statement, gensim's own classes return at the end.
    """
    undo = ExitStack()
    if isinstance(sys.modules["gensim.models.word2vec"], _Redirecting):
        return undo
    for plain in (Word2Vec._PLAIN, FastText._PLAIN):
        copyreg.pickle(plain, _reduce_plain)
        undo.callback(copyreg.dispatch_table.pop, plain)
    earlier = set(sys.modules)
    for name, (plain, ours) in _PAIRS.items():
        undo.callback(_restore_newcomers, earlier, name, plain, ours)
        for path, module in _holders(name, plain):
            if path.startswith("gensim."):
                undo.callback(setattr, module, "__class__", type(module))
                module.__class__ = _Redirecting
            else:
                undo.callback(setattr, module, name, plain)
                setattr(module, name, ours)
    return undo


class _Redirecting(ModuleType):
    """Answers imports with our class.

    The module's own code must still find gensim's, or `super(Word2Vec, self)` would recurse.
    """

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        return _PAIRS[name][1] if name in _PAIRS and value is _PAIRS[name][0] else value


def _holders(name: str, value: Any) -> Iterator[tuple[str, ModuleType]]:
    """The modules, other than ours, that have `value` under `name`."""
    for path, module in list(sys.modules.items()):
        is_foreign = isinstance(module, ModuleType) and not path.startswith("fastw2v.")
        # Looking so wakes no lazy module.
        if is_foreign and object.__getattribute__(module, "__dict__").get(name) is value:
            yield path, module


def _restore_newcomers(earlier: set[str], name: str, plain: Any, ours: Any) -> None:
    for path, module in _holders(name, ours):
        if path not in earlier:
            setattr(module, name, plain)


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
