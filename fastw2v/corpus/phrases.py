"""Finding pairs of words that belong together."""

from collections.abc import Container
from contextlib import closing
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fastw2v._util.limits import MAX_WORD_BYTES
from fastw2v._util.parallel import ordered_map
from fastw2v.corpus.counting import Encoded
from fastw2v.corpus.spool import Spool

MIN_PHRASE_COUNT = 5
# Normalised pointwise mutual information: 0 for chance, 1 for words only ever seen together.
# Unlike word2phrase's score, it means the same in a corpus of any size.
MIN_PHRASE_SCORE = 0.5

_RUN_TOKENS = 1 << 19
_Pairs = tuple[NDArray[np.int64], NDArray[np.int64]]  # Sorted keys (first << 32 | second), counts.


def find_phrases(text: Encoded, names: Container[str], threads: int) -> list[tuple[str, str]]:
    """The pairs to join. Names and punctuation take no part.

    Each stretch of the text is counted into a sorted run on disk, and the runs are then merged a
    few first words at a time, so that memory does not grow with the number of pairs.
    """
    reach = _reach(text, names)
    with Spool(np.int64) as key_spool, Spool(np.int32) as count_spool:
        bounds = [0]
        starts = range(0, len(text.ids) - 1, _RUN_TOKENS)
        with closing(ordered_map(lambda at: _count(text, reach, at), starts, threads)) as runs:
            for run_keys, run_counts in runs:
                key_spool.append(run_keys)
                count_spool.append(run_counts)
                bounds.append(key_spool.size)
        keys, counts = key_spool.array(), count_spool.array()
    if not len(keys):
        return []

    # Larger groups for a larger text keep the number of slices, runs times groups, in step with it.
    groups = np.cumsum(text.counts) // max(_RUN_TOKENS, 1024 * len(bounds))
    first_words = np.append(np.flatnonzero(np.diff(groups, prepend=-1)), len(groups))
    cuts = [at + np.searchsorted(keys[at:stop], first_words << 32) for at, stop in pairwise(bounds)]

    def merge(group: int) -> NDArray[np.int64]:
        spans = [slice(cut[group], cut[group + 1]) for cut in cuts]
        group_keys = np.concatenate([keys[span] for span in spans])
        group_counts = np.concatenate([counts[span] for span in spans], dtype=np.int64)
        order = np.argsort(group_keys, kind="stable")
        group_keys = group_keys[order]
        new = np.flatnonzero(np.diff(group_keys, prepend=-1))
        return _select(text, (group_keys[new], np.add.reduceat(group_counts[order], new)))

    with closing(ordered_map(merge, range(len(first_words) - 1), threads)) as found:
        chosen = np.concatenate(list(found)).tolist()
    return [(text.words[key >> 32], text.words[key & 0xFFFFFFFF]) for key in chosen]


def _reach(text: Encoded, names: Container[str]) -> NDArray[np.int32]:
    """Each word can form a phrase only with words whose ids are below this.

    A pair scores at most log(p of its commoner word) / log(p of its rarer word), which rules out
    about half of all pairs before they are counted.
    """
    shares = text.counts / len(text.ids)
    rarest = np.maximum(shares ** (1 / MIN_PHRASE_SCORE) * len(text.ids) - 1, MIN_PHRASE_COUNT)
    reach = np.searchsorted(-text.counts, -rarest, "right").astype(np.int32)
    for index, word in enumerate(text.words[: reach.max(initial=0)]):
        is_word = word.isalnum() or any(map(str.isalnum, word))
        if not is_word or word in names or len(word) >= MAX_WORD_BYTES // 8:
            reach[index] = 0
    return reach


def _count(text: Encoded, reach: NDArray[np.int32], start: int) -> _Pairs:
    ids = text.ids[start : start + _RUN_TOKENS + 1]
    limits = reach.take(ids)
    usable = (ids[1:] < limits[:-1]) & (ids[:-1] < limits[1:])
    low, high = np.searchsorted(text.offsets, [start + 1, start + len(ids)])
    usable[text.offsets[low:high] - start - 1] = False
    keys = (ids[:-1].astype(np.int64) << 32 | ids[1:]).take(np.flatnonzero(usable))
    return np.unique(keys, return_counts=True)


def _select(text: Encoded, pairs: _Pairs) -> NDArray[np.int64]:
    keys, together = (values[pairs[1] >= MIN_PHRASE_COUNT] for values in pairs)
    total = len(text.ids)
    chance = (text.counts[keys >> 32] / total) * (text.counts[keys & 0xFFFFFFFF] / total)
    share = together / total
    return keys[np.log(share / chance) >= MIN_PHRASE_SCORE * -np.log(share)]
