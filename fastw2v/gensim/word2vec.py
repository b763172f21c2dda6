"""`gensim.models.word2vec`, with fastw2v's `Word2Vec` in place of gensim's."""

from typing import Any

from gensim.models import word2vec as _original

from fastw2v.gensim.model import Word2Vec as Word2Vec

__all__ = [name for name in vars(_original) if not name.startswith("_")]


def __getattr__(name: str) -> Any:
    return getattr(_original, name)
