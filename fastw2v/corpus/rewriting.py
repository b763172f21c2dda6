"""Changes to a text that are decided once per word or sequence, then applied to its ids."""

from collections.abc import Iterator
from itertools import chain, count, repeat

import numpy as np
from numpy.typing import NDArray

from fastw2v import _core
from fastw2v._util.limits import MAX_WORD_BYTES
from fastw2v.corpus.blocks import item_blocks
from fastw2v.corpus.counting import Encoded, encode, rank
from fastw2v.corpus.spool import STEP, Spool, release
from fastw2v.text.rules import Joins, Rules


def rewrite(text: Encoded, threads: int, rules: Rules) -> Encoded:
    """What `rules.apply` would make of every sentence."""
    edge_starts, edge_words, joined = _grow_trie(text.words, rules.joins)
    becomes: Iterator[list[str]] = map(rules.each_word, text.words)
    becomes = chain(becomes, repeat([], len(edge_words)))
    if joined:
        becomes = ([joined[at]] if at in joined else own for at, own in enumerate(becomes))
    # What each node of the trie becomes is a list of tokens, so it is numbered as any text is.
    outputs = encode(item_blocks(becomes, "the vocabulary"), threads)
    counts, firsts = np.zeros((2, len(outputs.words)), np.int64)
    trie = (len(text.words), edge_starts, edge_words, outputs.offsets, outputs.ids)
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
        words = list(map(outputs.words.__getitem__, used.tolist()))
        first_seen = first_seen[first_seen < len(used)]
        return Encoded(words, counts[used], first_seen, ids.array(), offsets.array())


def _grow_trie(
    words: list[str], joins: Joins
) -> tuple[NDArray[np.int64], NDArray[np.int32], dict[int, str]]:
    """The edges for the joins whose words all occur, and the word at each node where one ends.

    The nodes are the words, and then the end of each edge.
    """
    index = dict(zip(words, count())) if joins else {}
    rules = [
        (index[first], [index[word] for word in sequence[1:]], joined)
        for first in filter(joins.__contains__, index)
        for sequence, joined in joins[first]
        if all(map(index.__contains__, sequence))
    ]
    edges: list[tuple[int, int]] = []
    ends: dict[int, str] = {}
    while rules:  # One level of the trie a round, so that the edges come out in order.
        ends |= {node: joined for node, rest, joined in rules if not rest}
        level = sorted({(node, rest[0]) for node, rest, _ in rules if rest})
        child = dict(zip(level, count(len(words) + len(edges))))
        edges += level
        rules = [(child[node, rest[0]], rest[1:], joined) for node, rest, joined in rules if rest]
    parents, edge_words = np.array(edges, np.int32).reshape(-1, 2).T
    sizes = np.bincount(parents, minlength=len(words) + len(edges))
    return np.concatenate([[0], np.cumsum(sizes)], dtype=np.int64), edge_words.copy(), ends
