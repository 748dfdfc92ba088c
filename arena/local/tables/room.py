"""The bots as one process holds them: loaded once, and ready for any number of games."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from arena.errors import InvalidInput
from arena.local.entries import YOU, Entry, Introduction
from arena.local.stopwatch import Call, Pulse, Stopwatch
from arena.local.tables.chairs import Ask, Contestant, Person, PythonBot
from arena.local.tables.table import seed_shared_generators
from arena.match import Conditions
from arena.programs.building import program_for
from arena.sdk import games_of, load_bot, prepare, version_of
from arena.sdk.home import coming_back
from arena.sdk.program import Program

Item = TypeVar("Item")
Done = TypeVar("Done")
Task = Callable[[Sequence[Contestant], Item], Done]
"""Work for the bots, such as the game of some number. It must pickle, and so must its result."""


@dataclass(frozen=True)
class Room:
    contestants: Sequence[Contestant]

    @property
    def introductions(self) -> tuple[Introduction, ...]:
        return tuple(contestant.introduction for contestant in self.contestants)

    def map(self, task: Task[Item, Done], items: Sequence[Item]) -> Iterator[Done]:
        for item in items:
            with coming_back():
                done = task(self.contestants, item)
            yield done


@contextmanager
def open_room(
    entries: Sequence[Entry], conditions: Conditions, pulse: Pulse, ask: Ask | None
) -> Iterator[Room]:
    """Load the bots. A person's partner is the last of them."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stopwatch = stack.enter_context(Stopwatch(pulse))
        loaded: dict[int, Contestant] = {}
        for index, entry in enumerate(entries):
            if entry.bot == YOU:
                continue
            if isinstance(entry.bot, str) and (program := program_for(entry.bot)):
                loaded[index] = _start(entry.name, program, conditions, stopwatch, stack)
            else:
                loaded[index] = _load(entry, index, conditions, stopwatch)
        for index, entry in enumerate(entries):
            if index not in loaded:
                if ask is None:
                    raise InvalidInput(f"{YOU!r} is a person, who can take a seat only in `play`")
                loaded[index] = Person(Introduction(entry.name), ask, loaded.get(len(entries) - 1))
        yield Room([loaded[index] for index in range(len(entries))])


def _start(
    name: str, program: Program, conditions: Conditions, stopwatch: Stopwatch, stack: ExitStack
) -> Contestant:
    """What programs need is slow to import, so only they pay for it."""
    if program.reads_lines:
        from arena.local.tables.piped import PipedBot
        from arena.programs.pipe import LoopThread, PipeLauncher

        launcher = partial(PipeLauncher, program, conditions.absence_ms / 1000)
        piped = PipedBot(name, launcher, stack.enter_context(LoopThread()), program.version)
        return stack.enter_context(closing(piped))
    from arena.local.tables.program_bot import ProgramBot

    running = stack.enter_context(closing(ProgramBot(name, stopwatch)))
    running.start(program, conditions)
    return running


def _load(entry: Entry, index: int, conditions: Conditions, stopwatch: Stopwatch) -> PythonBot:
    seed_shared_generators(0)  # What a bot draws as it loads must be the same in every process.
    stopwatch.enter(Call.LOAD, index, 0, conditions.absence_ms / 1000)
    bot_class = load_bot(entry.bot) if isinstance(entry.bot, str) else entry.bot
    prepare(bot_class)
    stopwatch.leave()
    introduction = Introduction(entry.name, version_of(bot_class), games_of(bot_class))
    return PythonBot(introduction, bot_class, index, stopwatch)
