"""node2vec and pecanpy, unchanged, with gensim and under `patch`. Install both beside fastw2v."""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext

import networkx
import numpy as np
from node2vec import Node2Vec
from pecanpy import pecanpy
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score

import fastw2v.gensim
from benchmarks.harness import print_table

WALKS = {"num_walks": 10, "walk_length": 80}
Embed = Callable[[], np.ndarray]


def with_node2vec(graph: networkx.Graph, threads: int) -> Embed:
    walker = Node2Vec(graph, quiet=True, seed=1, **WALKS)
    return lambda: walker.fit(window=10, min_count=1, epochs=1, workers=threads).wv[list(graph)]


def with_pecanpy(graph: networkx.Graph, threads: int) -> Embed:
    matrix = networkx.to_numpy_array(graph)
    walker = pecanpy.SparseOTF.from_mat(matrix, list(graph), workers=threads)
    walks = walker.simulate_walks(**WALKS)
    walker.simulate_walks = lambda *_: walks  # So that only the training is timed.
    return lambda: walker.embed(**WALKS)


CLIENTS = {"node2vec": with_node2vec, "pecanpy": with_pecanpy}


def accuracy(vectors: np.ndarray, labels: list[str]) -> float:
    splits = StratifiedShuffleSplit(10, test_size=0.5, random_state=0)
    return float(
        cross_val_score(LogisticRegression(max_iter=500), vectors, labels, cv=splits).mean()
    )


def rows(options: argparse.Namespace) -> Iterator[list[str]]:
    graph = networkx.read_edgelist(options.edges)
    label_of = dict(np.loadtxt(options.labels, str).tolist())
    clock = time.process_time if options.cpu_time else time.perf_counter
    for name in options.clients:
        embed, seconds, scores = CLIENTS[name](graph, options.threads), [], []
        for context in (nullcontext, fastw2v.gensim.patch):
            with context():
                start = clock()
                vectors = embed()
                seconds.append(clock() - start)
            scores.append(accuracy(vectors, [label_of[node] for node in graph]))
        times = [f"{seconds[0]:.1f}", f"{seconds[1]:.1f}", f"{seconds[0] / seconds[1]:.1f}"]
        yield [name, *times, *(f"{score:.3f}" for score in scores)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", help="lines of 'node node'")
    parser.add_argument("labels", help="lines of 'node class'")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--clients", nargs="+", choices=CLIENTS, default=list(CLIENTS))
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    header = [
        "Client",
        "gensim, seconds",
        "Patched",
        "Times as fast",
        "Accuracy, gensim",
        "Patched",
    ]
    print_table(header, rows(parser.parse_args()))


if __name__ == "__main__":
    main()
