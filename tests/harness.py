"""Real parts for tests: a Redis, and referees and workers on it, each in its own process."""

import asyncio
import atexit
import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import redis

from arena.client import Client
from arena.games.registry import DEFAULT_GAME
from arena.rules import GAMES
from arena.service import leagues
from arena.service.access import new_token
from arena.service.setup import prepare
from arena.stack.ports import Ports
from arena.stack.redis_server import own_redis
from arena.store import Store
from arena.wire.endpoint import Endpoint
from tests.end_to_end.relay import Relay
from tests.waiting import eventually

NO_LADDER = {"ARENA_MATCHMAKING": "0"}
"""Tests count games, so they have no ladder matches unless they ask for them."""

_CHANGED_PART = """
import runpy, arena.process
with arena.process.loading_a_part():
    import {module}
{module}.{change}
runpy.run_module({part!r}, run_name="__main__")
"""
_WORKER_WITHOUT_FITS = _CHANGED_PART.format(
    part="workers", module="workers.slow", change="_LOOK_SECONDS *= 10**6"
)
_REFEREE = _CHANGED_PART.format(
    part="referee", module="referee.calls.relay", change="_NICENESS //= 10"
)
"""Its call servers hardly give way, or the other tests would starve them for half a minute."""

_ports = Ports("127.0.0.1")
atexit.register(_ports.close)


def free_port():
    """A port that stays ours, so that nothing takes it while its server starts or is down."""
    return _ports.reserve(0, "port")


def answers(client: redis.Redis):
    try:
        return client.ping()
    except redis.RedisError:
        return False


def create_short_main(redis_url, deals):
    """A whole game is hundreds of round trips, which a busy machine makes very slowly."""
    rules = replace(GAMES[DEFAULT_GAME], name="short", max_deals=deals)

    async def create():
        async with Store.at(redis_url) as store:
            await store.check_format()
            await leagues.create(store, leagues.MAIN, rules)

    asyncio.run(create())


class Part:
    """A process that can be killed, frozen and started again. Its output goes to `log_file`."""

    def __init__(self, command, log_file: Path, env=None):
        self.command, self.log_file = command, log_file
        self.env = os.environ | {name: str(value) for name, value in (env or {}).items()}
        self.start()

    def start(self):
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def logged(self, event):
        """The lines of its log that report this event."""
        *whole, _being_written = self.log_file.read_text(errors="replace").split("\n")
        lines = [line for line in whole if line.startswith("{")]
        return [entry for entry in map(json.loads, lines) if entry["event"] == event]


class RedisServer(Part):
    """It does not wait for the disk. What it has written outlasts a kill all the same."""

    def __init__(self, folder: Path, *flags, prefix=()):
        command, self.url = own_redis(folder / "redis")
        self.client = redis.Redis.from_url(self.url, decode_responses=True)
        super().__init__([*prefix, *command, "--appendfsync", "no", *flags], folder / "redis.log")

    def start(self):
        super().start()
        eventually(lambda: answers(self.client), "Redis")


class Service(ExitStack):
    """A Redis, referees and a worker, with no bots.

    `env` is added to each part's environment. If `relayed`, they reach Redis through `relay`.
    Without `fits` no slow worker is started, which would cost more than all the other parts.
    With `deals`, the games of the main league have only so many.
    """

    def __init__(
        self,
        folder: Path,
        *,
        referees=1,
        workers=1,
        env=None,
        relayed=False,
        fits=True,
        deals=None,
        redis_flags=(),
    ):
        super().__init__()
        self.folder, self._env, self._parts = folder, NO_LADDER | (env or {}), 0
        self.redis = RedisServer(folder, *redis_flags)
        self.callback(self.redis.kill)
        if relayed:
            self.relay = self.enter_context(Relay(self.redis.url.removeprefix("unix://")))
            self._env = {"ARENA_REDIS_URL": f"redis://{self.relay.address}", **self._env}
        self.token = new_token()
        if deals:
            create_short_main(self.redis.url, deals)
        prepare(self.redis.url, organiser_token=self.token, bots={})
        worker = ["-m", "workers"] if fits else ["-c", _WORKER_WITHOUT_FITS]
        self.workers = [self._start("workers", worker, {}) for _ in range(workers)]
        self.referees = [self.start_referee() for _ in range(referees)]
        self.client = self.enter_context(Client(self.endpoint()))

    def __enter__(self):
        try:
            for referee in self.referees:
                eventually(lambda part=referee: part.logged("referee started"), "a referee")
        except BaseException:
            self.close()
            raise
        return self

    def start_part(self, module, *args, **env):
        """Run `python -m module` against this service, until the service ends."""
        return self._start(module, ["-m", module, *map(str, args)], env)

    def start_referee(self, **env):
        port, metrics_port = free_port(), free_port()
        env = {"ARENA_PORT": port, "ARENA_METRICS_PORT": metrics_port, **env}
        referee = self._start("referee", ["-c", _REFEREE], env)
        referee.address = f"127.0.0.1:{port}"
        referee.metrics_url = f"http://127.0.0.1:{metrics_port}/metrics"
        return referee

    def start_bot(self, name, bot="random", *flags):
        """Register `name`, and run a sample bot or a file as it."""
        token = self.client.register(name).token
        return self.start_part("arena", "bot", "run", bot, *flags, **self.env(token))

    def endpoint(self, token=None):
        """For the organiser, unless another token is given."""
        addresses = tuple(referee.address for referee in self.referees)
        return Endpoint(addresses, self.token if token is None else token)

    def env(self, token=None):
        endpoint = self.endpoint(token)
        return {"ARENA_URL": ",".join(endpoint.addresses), "ARENA_TOKEN": endpoint.token}

    def finished(self, season):
        """Wait for the end of a season, and return it."""

        def done():
            report = self.client.season(season)
            return report.played == report.fixtures and report

        return eventually(done, f"the end of the season {season!r}")

    def _start(self, name, arguments, env):
        self._parts += 1
        part = Part(
            [sys.executable, "-P", *arguments],
            self.folder / f"{self._parts}-{name}.log",
            {"ARENA_REDIS_URL": self.redis.url, "ARENA_DATA": self.folder, **self._env, **env},
        )
        self.callback(part.kill)
        return part
