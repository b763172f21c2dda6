"""Texts that strain SGD, each with planted groups: a word's name starts with its group's."""

import numpy as np

import fastw2v


def baskets(count=5_000, groups=100):
    """Each is a shuffle of one group's twenty items, so a whole window pulls one way."""
    random = np.random.default_rng(0)
    return [
        [f"{group}_{item}" for item in random.permutation(20)]
        for group in random.integers(groups, size=count)
    ]


def padded(count=500):
    random = np.random.default_rng(0)
    return [
        [f"{topic}_{word}" for word in random.integers(20, size=10)] + ["<pad>"] * 90
        for topic in random.integers(10, size=count)
    ]


def refrains(count=600):
    """Each line says one phrase, of one to twelve words, over and over."""
    random = np.random.default_rng(0)
    return [
        [f"{topic}_{word}" for word in np.resize(random.integers(12, size=phrase), 60)]
        for topic, phrase in random.integers([0, 1], [10, 13], size=(count, 2))
    ]


def group_share(words, vectors):
    """The share of the grouped words whose nearest grouped neighbour is of their group."""
    rows = [row for row, word in enumerate(words) if "_" in word]
    grouped = fastw2v.Vectors([words[row] for row in rows], vectors[rows])
    found = zip(grouped.words, grouped.neighbors(grouped.words, 1), strict=True)
    return np.mean([word.split("_")[0] == near.split("_")[0] for word, [(near, _)] in found])


def longest(vectors):
    return float(np.linalg.norm(vectors, axis=1).max())
