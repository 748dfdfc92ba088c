"""The fixtures that any test may ask for."""

import os
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from arena.games import registry
from arena.service.setup import open_store
from arena.store import Store
from arena.store.database import Database, connect
from tests.harness import RedisServer, Service

_DRAWING_LOTS = (
    "arena.local.match_setup",
    "arena.service.people.erasure",
    "arena.service.people.roster_edit",
    "arena.service.people.teams",
    "arena.service.play.matchmaking",
    "arena.service.play.open_match",
    "arena.service.practice.tables",
    "arena.service.season.entrants",
)


@pytest.fixture(autouse=True)
def same_luck(monkeypatch):
    """In this process, cards, seeds, pairings and aliases are the same in every run."""
    random = Random(1)
    seeded = SimpleNamespace(
        token_hex=lambda size=32: random.randbytes(size).hex(),
        randbits=random.getrandbits,
        randbelow=random.randrange,
        SystemRandom=lambda: random,
    )
    for module in _DRAWING_LOTS:
        monkeypatch.setattr(f"{module}.secrets", seeded)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """A real Redis, referee and worker, shared by the tests of a module."""
    with Service(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture(scope="module")
def installed_games():
    """`liars-dice`, `flawed` and `unloadable`, here and in the processes started from now on."""
    root = Path(__file__).parents[1]
    with pytest.MonkeyPatch.context() as patch:
        for folder in (root / "tests/games/installed", root / "examples/liars_dice"):
            patch.syspath_prepend(folder)
            patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        registry.installed.cache_clear()
        yield
    registry.installed.cache_clear()


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis"))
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
