"""The one way in which tests and benchmarks start Ray: on 127.0.0.1, talking to nothing else.

Left to its defaults, Ray listens on the machine's real address and asks the cloud providers'
metadata services who they are. When Ray's pinned version changes, trace this again.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch


@contextmanager
def loopback_cluster(cpus: int, **system_config: int) -> Iterator[Any]:
    """Start a cluster that claims `cpus` CPUs, give the `ray` module, and stop it afterwards."""
    if "ray" in sys.modules:
        raise RuntimeError("Ray is already imported, so it is too late to keep it on loopback.")
    with tempfile.TemporaryDirectory() as home:
        # The metadata query is made only when this file is missing.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        settings = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
        with patch.dict(os.environ, settings, HOME=home, USERPROFILE=home):
            os.environ.pop("RAY_ADDRESS", None)
            import ray

            try:
                ray.init(
                    address="local",
                    num_cpus=cpus,
                    include_dashboard=False,
                    _system_config=system_config,
                )
                yield ray
            finally:
                ray.shutdown()


@contextmanager
def loopback_nodes() -> Iterator[Any]:
    """Start a head without CPUs. The cluster that it gives has `add_node` and `remove_node`."""
    # Frequent health checks, so that a lost node is noticed in seconds.
    with loopback_cluster(0, health_check_initial_delay_ms=0, health_check_period_ms=500) as ray:
        from ray.cluster_utils import Cluster

        # A head that `Cluster` started itself would try to report that usage reports are off.
        cluster = Cluster()
        cluster.head_node = ray._private.worker._global_node
        try:
            yield cluster
        finally:
            for node in list(cluster.worker_nodes):
                cluster.remove_node(node, allow_graceful=False)
