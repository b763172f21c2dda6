"""Changes to a text that are decided once per word or sequence, then applied to its ids."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util.limits import MAX_WORD_BYTES
from fastw2v.corpus.counting import Encoded, rank
from fastw2v.corpus.spool import STEP, Spool, release
from fastw2v.text.rules import Joins, Rules


def rewrite(text: Encoded, threads: int, rules: Rules) -> Encoded:
    """What `rules.apply` would make of every sentence."""
    becomes = list(map(rules.each_word, text.words) if rules.each_word else zip(text.words))
    edge_starts, edge_words = _grow_trie(text.words, rules.joins, becomes)
    numbers: dict[str, int] = defaultdict(count().__next__)
    outputs = np.fromiter(map(numbers.__getitem__, chain.from_iterable(becomes)), np.int32)
    output_starts = _starts(np.fromiter(map(len, becomes), np.int64, len(becomes)))
    counts, firsts = np.zeros((2, len(numbers)), np.int64)
    trie = (len(text.words), edge_starts, edge_words, output_starts, outputs)
    rewriter = _core.Rewriter(text.ids, text.offsets, *trie, counts, firsts)
    some_ids, some_ends = np.empty(STEP + MAX_WORD_BYTES, np.int32), np.empty(STEP, np.int64)
    with Spool(np.int32) as ids, Spool(np.int64) as offsets:
        offsets.append([0])
        while not rewriter.done:
            id_count, end_count = rewriter.step(some_ids, some_ends)
            release(text.ids)
            ids.append(some_ids[:id_count].copy())
            offsets.append(some_ends[:end_count].copy())
        order, places, first_seen = rank(counts, firsts)
        ids.translate(places, threads)
        used = order[: np.count_nonzero(counts)]
        words = list(map(list(numbers).__getitem__, used.tolist()))
        first_seen = first_seen[first_seen < len(used)]
        return Encoded(words, counts[used], first_seen, ids.array(), offsets.array())


def _starts(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(lengths)], dtype=np.int64)


def _grow_trie(
    words: list[str], joins: Joins, becomes: list[Sequence[str]]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The edges for the joins whose words all occur. `becomes` gains an entry for each new node."""
    index = dict(zip(words, count())) if joins else {}
    rules = [
        (index[first], [index[word] for word in sequence[1:]], joined)
        for first in filter(joins.__contains__, index)
        for sequence, joined in joins[first]
        if all(map(index.__contains__, sequence))
    ]
    edges: list[tuple[int, int]] = []
    while rules:  # One level of the trie a round, so that the edges come out in order.
        for node, rest, joined in rules:
            if not rest:
                becomes[node] = (joined,)
        level = sorted({(node, rest[0]) for node, rest, _ in rules if rest})
        child = dict(zip(level, count(len(becomes))))
        edges += level
        becomes += [()] * len(level)
        rules = [(child[node, rest[0]], rest[1:], joined) for node, rest, joined in rules if rest]
    parents, edge_words = np.array(edges, np.int32).reshape(-1, 2).T
    return _starts(np.bincount(parents, minlength=len(becomes))), edge_words.copy()
