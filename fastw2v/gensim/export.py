"""A `Model` as gensim's plain `Word2Vec` or `FastText`."""

from typing import Any

import numpy as np

from fastw2v.gensim import subword_model
from fastw2v.gensim.model import Plain
from fastw2v.gensim.tree import write_tree
from fastw2v.gensim.vocabulary import cum_table, sample_ints
from fastw2v.training.word2vec.sampling import keep_chances
from fastw2v.vectors.model import Model
from fastw2v.vectors.subwords import Cutting
from fastw2v.vectors.vectors import Vectors


def to_word2vec(model: Model) -> Any:
    settings = dict(model.settings) | {"vector_size": model.vector_size}
    del settings["subwords"], settings["runs"]
    cutting = {name: settings.pop(name) for name in Cutting._fields}
    # gensim has no exact softmax; negative sampling trains the same output rows.
    if settings.pop("softmax"):
        settings["negative"] = 5
    settings["seed"] %= 2**32
    settings |= {flag: int(settings[flag]) for flag in ("sg", "hs", "cbow_mean")}
    exported = subword_model.Plain(**settings, **cutting) if model._subwords else Plain(**settings)

    counts = model._known_counts()
    exported.wv = keyed = Vectors.to_gensim(model)
    keyed.vectors_lockf = np.ones(1, np.float32)
    keyed.expandos["sample_int"] = sample_ints(keep_chances(counts, settings["sample"]))
    # gensim divides by counts, and words that came with starting vectors have none.
    keyed.expandos["count"] = np.maximum(counts, 1)

    weights = model._fitting_weights()
    blank = np.broadcast_to(np.float32(0), keyed.vectors.shape)
    if exported.negative:
        exported.syn1neg = np.array(weights.get("outputs", blank), order="C")
        exported.cum_table = cum_table(exported)
    if exported.hs:
        exported.syn1 = np.array(weights.get("nodes", blank), order="C")
        write_tree(keyed, counts)

    exported.effective_min_count = exported.min_count
    exported.corpus_total_words = model.history[-1].tokens if model.history else 0
    exported.total_train_time = sum(epoch.seconds for epoch in model.history)
    exported.train_count = 1
    return exported
