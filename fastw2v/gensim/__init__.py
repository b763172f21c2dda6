"""gensim's `Word2Vec` and `FastText` on fastw2v's engine. Other names are `gensim.models`' own."""

import sys
from typing import Any

from fastw2v._util.extras import require

_models = require("gensim.models", "gensim")

import fastw2v.gensim.fasttext as fasttext  # noqa: E402 (after the check for the extra)
import fastw2v.gensim.word2vec as word2vec  # noqa: E402
from fastw2v.gensim.forwarding import Forwarder  # noqa: E402
from fastw2v.gensim.model import Word2Vec  # noqa: E402
from fastw2v.gensim.patching import patch  # noqa: E402
from fastw2v.gensim.subword_model import FastText  # noqa: E402

sys.meta_path.insert(0, Forwarder())

__all__ = ["FastText", "Word2Vec", "fasttext", "patch", "word2vec"]


def __getattr__(name: str) -> Any:
    # `from . import x` asks here before it looks for a module, so ours must not be answered.
    if name.startswith("_") or name in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_models if hasattr(_models, name) else sys.modules["gensim"], name)
