"""The environment of every test, which is set before any of the arena is imported."""

import gc
import os
import signal
import sys
from getpass import getuser
from pathlib import Path
from tempfile import gettempdir
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.fixtures"]

# No test may find, or change, the arena, the login or the cache of whoever runs it.
for name in [name for name in os.environ if name.startswith("ARENA_")]:
    del os.environ[name]
os.environ["ARENA_CONFIG"] = str(Path(gettempdir(), f"no-arena-login-{uuid4()}"))
os.environ["XDG_CACHE_HOME"] = str(Path(gettempdir(), f"arena-tests-{getuser()}"))

# As in the arena's own processes.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
# Hundreds of processes are started. None need compile its modules again, or spin numpy's threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ["OMP_NUM_THREADS"] = "1"

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Else the collector goes through all that is imported again and again, and stalls bots."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    """Long tests have longer, and go first, so that no worker is left alone with one at the end."""
    long = {item for item in items if item.path.parent.name in ("end_to_end", "deploy")}
    for item in long:
        item.add_marker(pytest.mark.timeout(400))
    items.sort(key=lambda item: (item not in long, item.path.parent.name != "referee"))
