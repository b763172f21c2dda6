"""Finding the user's cluster, and whether the workers fit on it."""

import os
import socket
import sys
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from fastw2v._util.extras import require
from fastw2v._util.limits import MAX_THREADS

_CONNECT_SECONDS = 5
_HOW_TO_CONNECT = (
    "Call ray.init(address=...) first, or set RAY_ADDRESS to the head node's host:port. "
    "On one machine, leave ray_workers out: threads= is faster."
)


def connect() -> Any:
    """The `ray` module, connected to a cluster that was already running."""
    if "ray" in sys.modules or not find_spec("ray"):
        ray = require("ray", "ray")
        if ray.is_initialized():
            return ray
    address = os.environ.get("RAY_ADDRESS", "")
    if address in ("", "local"):  # With either, Ray would start a cluster of its own.
        raise ConnectionError(
            f"ray_workers needs a running Ray cluster, and fastw2v starts none. {_HOW_TO_CONNECT}"
        )
    try:
        _knock(address)
        ray = require("ray", "ray")
        ray.init(address=address)
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"No Ray cluster answers at RAY_ADDRESS={address} ({error}). {_HOW_TO_CONNECT}"
        ) from error
    return ray


def _knock(address: str) -> None:
    """Ray itself would retry a dead address for minutes."""
    place = urlsplit(address if "://" in address else f"//{address}")
    if place.hostname and place.port:
        socket.create_connection((place.hostname, place.port), _CONNECT_SECONDS).close()


def node_cpus(ray: Any) -> list[int]:
    return [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]


def places(cpus: list[int], threads: int) -> int:
    """How many workers fit: a worker's CPUs are all on one node."""
    return sum(count // threads for count in cpus)


def threads_for(cpus: list[int], workers: int, threads: int | None) -> int:
    """`threads` if that many workers of that size fit; for None, the most with which they do."""
    if threads is None:
        sizes = range(1, min(max(cpus, default=0), MAX_THREADS) + 1)
        threads = max((size for size in sizes if places(cpus, size) >= workers), default=1)
    if places(cpus, threads) < workers:
        raise ValueError(
            f"ray_workers={workers} with threads={threads} does not fit: the cluster's {sum(cpus)} "
            f"CPUs have room for {places(cpus, threads)} such workers. Lower ray_workers or "
            "threads, or add nodes first."
        )
    return threads
