"""The environment of every test, which is set before gRPC or any setting is loaded."""

import gc
import os
import signal
import sys
from collections import defaultdict
from getpass import getuser
from pathlib import Path
from tempfile import gettempdir
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

from arena.process import GRPC_VARIABLES

pytest_plugins = ["tests.fixtures"]

# No test may find, or change, the arena, the login or the cache of whoever runs it.
for name in [name for name in os.environ if name.startswith("ARENA_")]:
    del os.environ[name]
os.environ["ARENA_CONFIG"] = str(Path(gettempdir(), f"no-arena-login-{uuid4()}"))
os.environ["XDG_CACHE_HOME"] = str(Path(gettempdir(), f"arena-tests-{getuser()}"))

# As in the arena's own processes.
os.environ.update(GRPC_VARIABLES)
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


_BEGUN_BY = {"end_to_end": 0.5, "deploy": 0.5, "referee": 0.8, "sandbox": 0.8, "browser": 0.8}
"""The share of a run in which these folders' files begin, so that none is left alone at the end."""


def pytest_collection_modifyitems(items):
    """Each folder's files are spread over the run, so that tests compute while others wait."""
    folders = defaultdict(list)
    for path in dict.fromkeys(item.path for item in items):
        folders[path.parent].append(path)
    places = {
        path: _BEGUN_BY.get(folder.name, 1) * number / len(paths)
        for folder, paths in folders.items()
        for number, path in enumerate(paths)
    }
    items.sort(key=lambda item: places[item.path])
    for item in items:
        if item.path.parent.name in ("end_to_end", "deploy"):
            item.add_marker(pytest.mark.timeout(400))
