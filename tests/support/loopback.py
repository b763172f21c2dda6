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
def loopback_cluster(cpus: int) -> Iterator[Any]:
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
                ray.init(address="local", num_cpus=cpus, include_dashboard=False)
                yield ray
            finally:
                ray.shutdown()
