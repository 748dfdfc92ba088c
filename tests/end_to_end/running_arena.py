"""A real `arena up` for tests, and the commands and bots that they point at it."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from io import BytesIO, TextIOWrapper
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest
from redis import Redis

from arena.cli.main import main
from arena.client import Client
from arena.samples import samples as all_samples
from arena.service import bots
from arena.stack.redis_server import own_redis
from arena.store import Store
from arena.wire.endpoint import Endpoint
from tests.harness import NO_LADDER, answers, create_short_main
from tests.service.stage import create_season
from tests.waiting import eventually

ARENA = (sys.executable, "-P", "-m", "arena")
TWO_SAMPLES = ("random", "greedy")


class RunningArena:
    """`with RunningArena(tmp_path, "--referees", "2") as arena:` waits until it is online.

    The data folder is `folder/data`, so a second one on the same folder is a restart.
    """

    def __init__(self, folder: Path, *flags: str, env: dict[str, str] | None = None):
        self.folder = folder
        self.data = folder / "data"
        self.flags = flags
        self.env = {**os.environ, "ARENA_DATA": str(self.data), "COLUMNS": "200", **NO_LADDER}
        self.env.update(env or {})
        self._bots: list[subprocess.Popen] = []

    def with_a_short_opening(self, samples=TWO_SAMPLES):
        """Lay out the data folder, as `shorten_the_opening` says."""
        command, url = own_redis(self.data / "redis")
        self.data.chmod(0o700)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, umask=0o077) as redis:
            try:
                shorten_the_opening(url, samples)
            finally:
                redis.terminate()
        return self

    def __enter__(self):
        self.start()
        try:
            self._await(self._is_online, "the arena to come online")
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self) -> None:
        """Start `arena up`, and wait for nothing."""
        self.folder.mkdir(parents=True, exist_ok=True)
        free_ports = ("--port", "0", "--http-port", "0")
        with (self.folder / "up.log").open("w") as log:
            self.process = self._spawn(("up", "--data", self.data, *free_ports, *self.flags), log)

    def stop(self) -> None:
        """Stop the bots and `arena up`, by force if need be."""
        for bot in self._bots:
            bot.kill()
            bot.wait()
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(60)
        self.process.kill()
        self.process.wait()

    @property
    def endpoints(self) -> dict:
        """What endpoints.json says now."""
        return json.loads((self.data / "endpoints.json").read_text())

    @property
    def output(self) -> str:
        """All that `arena up` has printed."""
        return (self.folder / "up.log").read_text()

    def client(self) -> Client:
        """For the organiser."""
        token = (self.data / "organiser.token").read_text().strip()
        return Client(Endpoint(tuple(self.endpoints["referees"]), token))

    def redis(self) -> Redis:
        return Redis.from_url(own_redis(self.data / "redis")[1], decode_responses=True)

    def processes(self) -> list[psutil.Process]:
        """Everything that runs under `arena up`."""
        return psutil.Process(self.process.pid).children(recursive=True)

    def wait_for_opening(self) -> None:
        """Wait until the opening season is over, and the sample bots are free."""
        self._await(lambda: "Ctrl-C stops" in self.output, "the opening season")

    def run(self, *args, check=True, env=None) -> subprocess.CompletedProcess[str]:
        """Run an `arena` command as the organiser; it must succeed unless `check` is false."""
        words, env = [*map(str, args)], self.env | (env or {})
        done = (_in_a_process if words[0] == "up" else in_this_process)(words, self.folder, env)
        assert not check or done.returncode == 0, f"arena {args} failed: {done.stderr}"
        return done

    def json(self, *args, env=None):
        return json.loads(self.run(*args, "--json", env=env).stdout)

    def start_bot(
        self, name: str, bot: Path | str, *flags: str, token="", **env
    ) -> subprocess.Popen:
        """Run a bot's file or a sample as `name`, which is registered unless a token is given.

        What it prints goes to `folder/NAME.log`.
        """
        token = token or self.json("bot", "register", name)["token"]
        env["ARENA_TOKEN"] = token
        with (self.folder / f"{name}.log").open("a") as log:
            self._bots.append(self._spawn(("bot", "run", bot, *flags), log, **env))
        return self._bots[-1]

    def _spawn(self, args, log, **env) -> subprocess.Popen:
        return subprocess.Popen(
            [*ARENA, *map(str, args)],
            env={**self.env, **env},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )

    def _is_online(self) -> bool:
        # A file that an arena left when it was killed names another process.
        with suppress(FileNotFoundError):
            return self.endpoints["pids"]["up"] == [self.process.pid]
        return False

    def _await(self, condition, what) -> None:
        eventually(lambda: condition() or self.process.poll() is not None, what)
        assert condition(), f"arena up ended before {what}:\n{self.output}"


def shorten_the_opening(redis_url, samples=TWO_SAMPLES):
    """The first `arena up` on this Redis will start only these samples, and play one game.

    The games of its main league have two deals.
    """

    async def lay_out():
        async with Store.at(redis_url) as store:
            for name in all_samples():
                await bots.register(store, name)
                if name not in samples:
                    await store.uploads.retire((await store.bots.named(name)).id)
            await create_season(store, "opening", bots=samples[:2], games=1)

    with Redis.from_url(redis_url) as client:
        eventually(lambda: answers(client), "Redis")
    create_short_main(redis_url, deals=2)
    asyncio.run(lay_out())


def in_this_process(words, folder, env) -> subprocess.CompletedProcess[str]:
    """Run an `arena` command without the half second that a new process takes to load."""
    streams = out, err = [TextIOWrapper(BytesIO(), "utf-8", write_through=True) for _ in range(2)]
    with (
        chdir(folder),
        patch.dict(os.environ, env, clear=True),
        patch.object(sys, "argv", ["arena", *words]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    printed = (stream.buffer.getvalue().decode() for stream in streams)
    return subprocess.CompletedProcess(words, ended.value.code, *printed)


def _in_a_process(words, folder, env):
    return subprocess.run([*ARENA, *words], cwd=folder, env=env, capture_output=True, text=True)
