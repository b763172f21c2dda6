import socket
import sys
from importlib.util import find_spec

import pytest

import fastw2v

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs Ray")


@pytest.mark.parametrize("address", ["", "local"])
def test_no_cluster_is_started_or_looked_for(monkeypatch, address):
    monkeypatch.setenv("RAY_ADDRESS", address)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It connected."))
    was_imported = "ray" in sys.modules
    with pytest.raises(ConnectionError, match=r"ray\.init.*RAY_ADDRESS.*threads= is faster"):
        fastw2v.train(["red fox"], ray_workers=2)
    assert ("ray" in sys.modules) == was_imported


def test_a_dead_address_is_an_error(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("RAY_ADDRESS", f"127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(ConnectionError, match="No Ray cluster answers"):
            fastw2v.train(["red fox"], ray_workers=2)
