"""A whole node dies with the rows that it holds. Ray can be confined once a process, so the test
runs this file as a script."""

import runpy
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import fastw2v
from fastw2v.training.ray.actors import Actors

# Wide enough that a round's rows stay in their node's object store, and not in the driver.
RUN = {"ray_workers": 2, "threads": 1, "vector_size": 256, "epochs": 3, "sample": 0}
DRAWS = np.random.default_rng(0).integers(100, size=(2000, 20))
LINES = [" ".join(f"{i % 10}_{word}" for word in row) for i, row in enumerate(DRAWS)]


@pytest.mark.skipif(not find_spec("ray") or sys.platform != "linux", reason="needs Ray, on Linux")
def test_a_lost_node_changes_nothing():
    subprocess.run([sys.executable, __file__], check=True, timeout=600)


def lose_nodes(cluster):
    import ray

    nodes = [cluster.add_node(num_cpus=1) for _ in range(2)]
    undisturbed = fastw2v.train(LINES, **RUN)
    wait, rounds, lost = Actors.wait, [], []

    def wait_then_lose_a_node(actors, results, *sent, **options):
        wait(actors, results, *sent, **options)
        rounds.extend(sent[:1])
        # The workers have trained, and none has fetched another's rows to merge them.
        if sent and len(rounds) in (3, 7):
            node = nodes.pop(0)
            places = ray.experimental.get_object_locations(list(sent)).values()
            lost.append(sum(place["node_ids"] == [node.node_id] for place in places))
            cluster.remove_node(node, allow_graceful=False)
            nodes.append(cluster.add_node(num_cpus=1))

    Actors.wait = wait_then_lose_a_node
    model = fastw2v.train(LINES, **RUN)
    assert lost == [2, 2]
    assert [epoch.tokens for epoch in model.history] == [40_000] * 3
    np.testing.assert_array_equal(model.vectors, undisturbed.vectors)


if __name__ == "__main__":
    helper = runpy.run_path(str(Path(__file__).parents[2] / "support" / "loopback.py"))
    with helper["loopback_nodes"]() as cluster:
        lose_nodes(cluster)
