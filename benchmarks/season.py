"""A real season of random bots, and the counting of its moves and of what they cost."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple, Self

import psutil

from arena.league.formats import Format, RoundRobin
from arena.rules import GAMES, Ruleset
from benchmarks.stack import Arena, arena, say

NAME = "speed"
"""Of the season, and of a league that has nothing else."""
_PATIENCE_SECONDS = 300
_WARM_UP_SECONDS = 3


class Spell(NamedTuple):
    """What a season did in a stretch of time."""

    moves: float
    seconds: float
    cpu: float
    """The seconds of all processes: the referee, the bots, the worker and Redis."""
    referee_cpu: float

    @classmethod
    def total(cls, spells: Iterable[Self]) -> Self:
        return cls(*map(sum, zip(*spells, strict=True)))

    def each_move(self, seconds: float) -> float:
        """In microseconds."""
        return round(seconds / self.moves * 1e6, 1)


class Season:
    def __init__(self, running: Arena) -> None:
        self.arena = running
        self.referee = psutil.Process(running.pids()["referee"][0])

    def start(self, bots: Sequence[str], format: Format) -> None:
        """Returns at its first move."""
        self.arena.client.join_league(NAME, bots)
        self.arena.client.create_season(NAME, bots, league=NAME, games=1, format=format)
        wait_until(self.moves, "the first move")

    def start_duel(self, tables: int, bot: str = "random", *options: str) -> None:
        """Two bots, each in its own process."""
        bots = ["north", "east"]
        for name in bots:
            self.arena.start_bot(name, bot, tables, *options)
        self.start(bots, RoundRobin(cycles=5_000))

    def watch(self, seconds: float) -> Spell:
        before = self._so_far()
        time.sleep(seconds)
        return Spell(*(now - then for now, then in zip(self._so_far(), before, strict=True)))

    def failures(self) -> list[str]:
        faults = self.arena.total("arena_faults_total")
        return [f"{faults:.0f} faults were charged"] if faults else []

    def moves(self) -> float:
        return self.arena.total("arena_moves_total")  # No other match is played on this stack.

    def _so_far(self) -> Spell:
        moves, now, cpu = self.moves(), time.perf_counter(), 0.0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                cpu += sum(process.cpu_times()[:2])
        return Spell(moves, now, cpu, sum(self.referee.cpu_times()[:2]))


@contextmanager
def season(rules: Ruleset = GAMES["partnership"]) -> Iterator[Season]:
    """On a stack of its own, with the usual clock, and every deal saved to disk."""
    with arena() as running:
        running.client.create_league(NAME, rules, matchmaking=False)
        yield Season(running)


class Duel(NamedTuple):
    spell: Spell
    matches: int
    failures: list[str]


def duel(seconds: float, tables: int, bot: str = "random", *options: str) -> Duel:
    """Watch two copies of a bot, which are started with these options of `arena bot run`."""
    say(f"A season of {bot} bots ...")
    with season() as played:
        played.start_duel(tables, bot, *options)
        time.sleep(_WARM_UP_SECONDS)
        return Duel(played.watch(seconds), played.arena.played(NAME), played.failures())


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"gave up waiting for {what} after {_PATIENCE_SECONDS} s")
        time.sleep(0.5)
