from types import SimpleNamespace

import psutil
import pytest

from fastw2v._util.limits import require_memory


def test_available_memory_is_no_limit_where_the_system_can_make_room(monkeypatch):
    memory = SimpleNamespace(total=16 << 30, available=1 << 30)
    monkeypatch.setattr(psutil, "LINUX", False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(psutil, "swap_memory", lambda: SimpleNamespace(total=0, free=0))
    require_memory(8 << 30, "The model", "Use less.")
    with pytest.raises(MemoryError, match=r"The model needs.*Use less"):
        require_memory(17 << 30, "The model", "Use less.")
