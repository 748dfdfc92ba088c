import os
from getpass import getuser
from pathlib import Path
from tempfile import gettempdir
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

from arena.service.setup import open_store
from arena.store import Store
from arena.store.database import Database, connect
from tests.harness import RedisServer, Service

# No test may find, or change, the arena, the login or the cache of whoever runs it.
for name in [name for name in os.environ if name.startswith("ARENA_")]:
    del os.environ[name]
os.environ["ARENA_CONFIG"] = str(Path(gettempdir(), f"no-arena-login-{uuid4()}"))
os.environ["XDG_CACHE_HOME"] = str(Path(gettempdir(), f"arena-tests-{getuser()}"))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left alone with one at the end.

    Of the first two only one needs `opened_folder`, so neither waits for the other to make it.
    """
    items.sort(
        key=lambda item: (
            item.path.name not in ("test_survival.py", "test_up.py"),
            item.path.parent.name != "end_to_end",
        )
    )


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """A real Redis, referee and worker, shared by the tests of a module."""
    with Service(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis"), "--appendfsync", "no")
    yield server
    server.kill()


class Time:
    """A clock that moves only when a test moves it."""

    def __init__(self):
        self.seconds = 1_800_000_000.0

    def __call__(self):
        return self.seconds


@pytest.fixture
def clock():
    return Time()


@pytest.fixture
async def store(redis_server, clock):
    """An empty store on a real Redis, whose time is `clock`."""
    redis_server.client.flushall()
    async with Store(Database(connect(redis_server.url), clock)) as opened:
        await open_store(opened)
        yield opened
