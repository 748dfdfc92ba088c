"""The environment of every test, which is set before any of the arena is imported."""

import gc
import os
import sys
from getpass import getuser
from pathlib import Path
from tempfile import gettempdir
from uuid import uuid4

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

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Else each full collection goes through all that was imported, and stalls a test's bots."""
    gc.freeze()


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("end_to_end", "deploy", "referee"))
