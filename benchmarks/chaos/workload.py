"""What the arena's users do meanwhile: they keep seasons going in two leagues, and upload bots."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from string import Template
from typing import NamedTuple, TypeVar

from arena.client import Client
from arena.errors import AlreadyExists, ArenaError, Refused
from arena.samples import samples
from arena.stack.lifecycle import once_available
from arena.v1.uploads_pb2 import TRIAL_STATE_FAILED, TRIAL_STATE_PASSED
from benchmarks.stack import Arena

T = TypeVar("T")

STUCK_SECONDS = 120
_LONGEST_PAUSE = 8.0
"""Between the verdict on an upload and the next upload."""
_PYTHON = """# Upload $number.
import $module

class Uploaded($module.$bot):
    games = ("$game",)
"""
_C = r"""// Upload $number.
#include <stdio.h>
#include <string.h>

int main(void) {
    char line[4096], first[256];
    while (fgets(line, sizeof line, stdin)) {
        sscanf(line, "legal %255[^,\n]", first);
        if (!strcmp(line, "isready\n")) puts("games $game\nready");
        if (!strncmp(line, "go", 2)) puts(first);
        fflush(stdout);
    }
}
"""
_SOURCES = {"py": Template(_PYTHON), "c": Template(_C)}
"""By suffix. Each names one game, so that its trial is short."""


class League(NamedTuple):
    name: str
    game: str
    games: int
    """In a match."""
    sample: str
    """The bot whose code its remote bots and its Python uploads run."""
    cycles: int
    """In a season that needs no runner."""


LEAGUES = (
    League("main", "partnership", games=1, sample="greedy", cycles=6),
    League("drop", "openspiel:connect_four", games=2, sample="random", cycles=12),
)


@dataclass
class _Series:
    """Seasons of one field. They are short, since the oldest has first claim on a runner."""

    league: League
    bots: Callable[[], list[str]]
    cycles: int
    open: list[str] = field(default_factory=list)


class Workload:
    def __init__(self, running: Arena, seed: int) -> None:
        self._running, self._rng = running, random.Random(seed)
        self._stopping = threading.Event()
        self._users: list[Future[None]] = []
        self._season_numbers, self._upload_numbers = count(1), count(1)
        self._newest: dict[League, list[str]] = {league: [] for league in LEAGUES}
        self._series: list[_Series] = []
        self._played: dict[str, int] = {}
        self.owed = 0
        """The fixtures of all seasons so far."""
        self.accepted: list[tuple[str, str]] = []
        """The bot and the hash of each upload that the arena took."""

    @property
    def played(self) -> int:
        return sum(list(self._played.values()))

    @contextmanager
    def going(self) -> Iterator[None]:
        """Afterwards, all seasons are played to their ends."""
        for league in LEAGUES:
            self._set_up(league)
        with ThreadPoolExecutor() as pool:
            self._users = [pool.submit(self._organise), pool.submit(self._keep_uploading)]
            try:
                yield
            finally:
                self._stopping.set()
        self.check()
        deadline = time.monotonic() + STUCK_SECONDS
        while self._review(self._running.client):
            if time.monotonic() > deadline:
                raise ArenaError(f"seasons do not end: {self._running.client.status()}")
            time.sleep(0.2)

    def check(self) -> None:
        """Raises whatever has stopped a user."""
        for user in self._users:
            if user.done():
                user.result()

    def _set_up(self, league: League) -> None:
        running, client = self._running, self._running.client
        if league.name != "main":
            client.create_league(league.name, league.game)
        visitor, guest = remote = [f"{league.name}-{word}" for word in ("visitor", "guest")]
        with (running.folder.path / "logs/remote.log").open("a") as log, redirect_stderr(log):
            for name in remote:
                running.start_bot(name, league.sample, tables=2)
        uploads = [self._upload(client, league, language) for language in _SOURCES]
        if not all(uploads):
            raise ArenaError(f"a first upload in {league.game} failed its trial: see runner.log")
        client.join_league(league.name, [*remote, league.sample])
        self._series += [
            _Series(league, lambda: [visitor, league.sample], league.cycles),
            # A runner referees their matches with each other, and relays those with the guest.
            _Series(league, lambda: [guest, *uploads, *self._newest[league]], cycles=1),
        ]

    def _organise(self) -> None:
        """A series has a season in hand, so that play never waits for this."""
        with Client(self._running.client.endpoint) as client:
            while not self._stopping.wait(0.5):
                self._review(client)
                for series in self._series:
                    while len(series.open) < 2:
                        series.open.append(self._create(client, series))

    def _create(self, client: Client, series: _Series) -> str:
        name, league = f"chaos {next(self._season_numbers)}", series.league
        with suppress(AlreadyExists):  # An attempt that got no answer may have been carried out.
            create = partial(client.create_season, league=league.name, games=league.games)
            _patiently(lambda: create(name, series.bots(), cycles=series.cycles))
        self.owed += _patiently(lambda: client.season(name)).fixtures
        return name

    def _review(self, client: Client) -> bool:
        """Returns whether any season is still open."""
        for series in self._series:
            # One begins only when the last has no fixture left to place.
            while series.open and self._has_ended(client, series.open[0]):
                del series.open[0]
        return any(series.open for series in self._series)

    def _has_ended(self, client: Client, name: str) -> bool:
        season, before = _patiently(lambda: client.season(name)), self._played.get(name, 0)
        if season.played < before:
            raise ArenaError(f"{name} had {before} matches played, and now has {season.played}")
        self._played[name] = season.played
        return season.played >= season.fixtures

    def _keep_uploading(self) -> None:
        rng = self._rng
        with Client(self._running.client.endpoint) as client:
            while not self._stopping.wait(rng.uniform(0, _LONGEST_PAUSE)):
                league, language = rng.choice(LEAGUES), rng.choice(list(_SOURCES))
                if rng.random() < 0.5:
                    self._upload(client, league, language)
                elif name := self._upload(client, league, language, new_bot=True):
                    self._newest[league] = [name]

    def _upload(self, client: Client, league: League, language: str, new_bot: bool = False) -> str:
        """Submit a version, and wait for its verdict. Returns the bot's name if it has passed."""
        number = next(self._upload_numbers)
        name = f"{league.name}-{language}" + (f"-{number}" if new_bot else "")
        path = self._running.folder.path / f"bot.{language}"
        module, bot = samples()[league.sample]
        source = _SOURCES[language]
        path.write_text(source.substitute(number=number, game=league.game, module=module, bot=bot))
        hash = _submit(client, path, name)
        self.accepted.append((name, hash))
        deadline = time.monotonic() + STUCK_SECONDS
        while time.monotonic() < deadline:
            state = _patiently(lambda: client.version(name, hash)).state
            if state == TRIAL_STATE_FAILED:
                return ""
            if state == TRIAL_STATE_PASSED:
                _patiently(lambda: client.join_league(league.name, [name]))
                return name
            time.sleep(0.5)
        raise ArenaError(f"{name} {hash} has no verdict after {STUCK_SECONDS} s")


def _submit(client: Client, path: Path, name: str) -> str:
    """Returns its hash. While no runner is up, an arena refuses uploads."""
    deadline = time.monotonic() + STUCK_SECONDS
    while True:
        try:
            return _patiently(lambda: client.submit(path, name)).version.hash
        except Refused:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def _patiently(call: Callable[[], T]) -> T:
    return once_available(call, STUCK_SECONDS)
