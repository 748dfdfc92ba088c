"""The real stack, as `arena up` runs it, in a data folder that is thrown away."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from prometheus_client.parser import text_string_to_metric_families

from arena.client import Client
from arena.settings import DataFolder
from arena.stack.guarded_process import GuardedProcess
from arena.stack.lifecycle import Stack, once_available, running
from arena.stack.redis_server import own_redis
from benchmarks.fetching import fetch


def say(notice: str) -> None:
    print(notice, file=sys.stderr, flush=True)


@dataclass
class Arena:
    folder: DataFolder
    stack: Stack
    undo: ExitStack

    @property
    def client(self) -> Client:
        return self.stack.client

    @property
    def redis_url(self) -> str:
        return own_redis(self.folder.path / "redis")[1]

    def pids(self) -> dict[str, list[int]]:
        return dict(json.loads(self.folder.endpoints.read_bytes())["pids"])

    def start_bot(self, name: str, bot: str, tables: int, *options: str) -> None:
        """Register a bot, and run it in a process of its own."""
        token = self.client.register(name).token
        environment = {"ARENA_URL": ",".join(self.stack.layout.referees), "ARENA_TOKEN": token}
        command = ["-m", "arena", "bot", "run", bot, "--tables", str(tables), "--quiet", *options]
        self.undo.enter_context(python(command, environment))

    def played(self, season: str) -> int:
        return once_available(lambda: self.client.season(season), seconds=120).played

    def total(self, metric: str, **labels: str) -> float:
        """The sum over the referees of a metric's series that have these labels."""
        layout = self.stack.layout
        return sum(
            sample.value
            for url in layout.metrics[: len(layout.referees)]
            for family in text_string_to_metric_families(fetch(url))
            for sample in family.samples
            if sample.name == metric and labels.items() <= sample.labels.items()
        )


@contextmanager
def python(arguments: list[str], environment: dict[str, str] | None = None) -> Iterator[None]:
    """Run another Python for the length of the block."""
    process = GuardedProcess(
        [sys.executable, *arguments], {**os.environ, **(environment or {})}, sys.stderr.fileno()
    )
    try:
        yield
    finally:
        process.kill()


@contextmanager
def arena(referees: int = 1) -> Iterator[Arena]:
    # A benchmark must never write to, or kill, a Redis that somebody depends on.
    os.environ.pop("ARENA_REDIS_URL", None)
    os.environ["ARENA_MATCHMAKING"] = "0"  # Ladder matches would share the cores with seasons.
    with TemporaryDirectory(prefix="arena-") as scratch, ExitStack() as undo:
        folder = DataFolder(Path(scratch))
        stack = undo.enter_context(
            running(
                folder,
                host="127.0.0.1",
                port=0,
                http_port=0,
                referees=referees,
                certificate=None,
                install=True,
                say=lambda _: None,
            )
        )
        yield Arena(folder, stack, undo)
