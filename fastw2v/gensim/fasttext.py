"""`gensim.models.fasttext`, with fastw2v's `FastText` in place of gensim's."""

from typing import Any

from gensim.models import fasttext as _original
from gensim.models.fasttext import load_facebook_model as _load_plain

from fastw2v.gensim.subword_model import FastText as FastText

__all__ = [name for name in vars(_original) if not name.startswith("_")]


def load_facebook_model(path: Any, encoding: str = "utf-8") -> FastText:
    """As gensim's, but the model trains on with fastw2v's engine."""
    model: FastText = _load_plain(path, encoding)
    model.__class__ = FastText
    return model


def __getattr__(name: str) -> Any:
    return getattr(_original, name)
