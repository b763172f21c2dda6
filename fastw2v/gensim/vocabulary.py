"""The vocabulary that gensim would prepare, worked out on arrays instead of word by word."""

from collections import defaultdict
from itertools import compress, count, repeat
from typing import Any

import numpy as np
from gensim.utils import keep_vocab_item
from numpy.typing import NDArray

from fastw2v.training.word2vec.sampling import keep_chances, noise_shares


def prepare(
    model: Any,
    counts: NDArray[np.int64],
    update: bool,
    keep_raw_vocab: bool,
    trim_rule: Any,
    min_count: int | None,
    sample: float | None,
) -> dict[str, int]:
    """Do what gensim's `prepare_vocab` does. `counts` are those of `model.raw_vocab`."""
    min_count, sample = min_count or model.min_count, sample or model.sample
    is_kept = _is_kept(model, counts, min_count, trim_rule)
    words, kept = list(compress(model.raw_vocab, is_kept.tolist())), counts[is_kept]
    chances = keep_chances(kept, sample or 0)
    if update:
        rows = _extend(model.wv, words)
        model.wv.expandos["count"] += _looked_up(model.wv.index_to_key, model.raw_vocab)
    else:
        model.min_count, model.sample = min_count, sample
        _start(model.wv, words, kept, is_indexed=not model.sorted_vocab)
        rows = np.arange(len(words))
    model.wv.expandos["sample_int"][rows] = sample_ints(chances)
    report = {
        "drop_unique": len(counts) - len(kept),
        "retain_total": int(kept.sum()),
        "downsample_unique": int(np.count_nonzero(chances < 1)),
        "downsample_total": int((chances * kept).sum()),
        "num_retained_words": len(kept),
    }
    model.add_lifecycle_event(
        "prepare_vocab",
        msg=f"effective_min_count={model.effective_min_count} retains {len(kept)} unique words of "
        f"{len(counts)}, and {report['retain_total']} tokens of {counts.sum()}; sample={sample} "
        f"thins {report['downsample_unique']} words, to about {report['downsample_total']} tokens",
    )
    if not keep_raw_vocab:
        model.raw_vocab = defaultdict(int)
    if model.null_word:
        model.add_null_word()
    if model.sorted_vocab and not update:
        model.wv.sort_by_descending_frequency()
    if model.hs:
        model.create_binary_tree()
    if model.negative:
        model.make_cum_table()
    return report


def sample_ints(chances: NDArray[np.float64]) -> NDArray[np.uint32]:
    return (chances * (2**32 - 1)).astype(np.uint32)


def cum_table(model: Any, domain: int = 2**31 - 1) -> NDArray[np.uint32]:
    """gensim's own looks counts up by row, which goes wrong where integer words hide the rows."""
    if not len(model.wv.index_to_key):
        return np.zeros(0, np.uint32)
    sums = noise_shares(model.wv.expandos["count"], model.ns_exponent).cumsum()
    return np.round(sums / sums[-1] * domain).astype(np.uint32)


def _is_kept(model: Any, counts: NDArray[np.int64], least: int, rule: Any) -> NDArray[np.bool_]:
    most = model.max_final_vocab
    if most is not None:
        least = max(least, int(np.sort(counts)[::-1][most]) + 1 if most < len(counts) else 1)
    model.effective_min_count = least
    if rule is None:
        return counts >= least
    pairs = model.raw_vocab.items()
    return np.fromiter((keep_vocab_item(*pair, least, rule) for pair in pairs), bool)


def _start(vectors: Any, words: list[Any], counts: NDArray[np.int64], is_indexed: bool) -> None:
    """Sorting makes an index of its own, so none is needed before it."""
    vectors.index_to_key = words
    vectors.key_to_index = dict(zip(words, count())) if is_indexed else {}
    _allocate(vectors)
    vectors.expandos["count"][:] = counts


def _extend(vectors: Any, words: list[Any]) -> NDArray[np.int64]:
    """Add those that are new, and give the rows of all."""
    added = [word for word in words if word not in vectors.key_to_index]
    vectors.key_to_index.update(zip(added, count(len(vectors.index_to_key))))
    vectors.index_to_key += added
    _allocate(vectors)
    return _looked_up(words, vectors.key_to_index)


def _allocate(vectors: Any) -> None:
    vectors.allocate_vecattrs(["count", "sample_int"], [np.int64, np.uint32])


def _looked_up(words: list[Any], numbers: dict[Any, int]) -> NDArray[np.int64]:
    return np.fromiter(map(numbers.get, words, repeat(0)), np.int64, len(words))
