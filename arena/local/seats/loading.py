"""The bots as one process holds them: loaded once, and ready for any number of games."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from arena.errors import InvalidInput
from arena.local.named_bots import YOU, BotInfo, NamedBot
from arena.local.seats.drivers import Ask, LoadedBot, Person, PythonBot
from arena.local.seats.game import seed_shared_generators
from arena.local.watchdog import CallKind, CallTimer, CurrentCall
from arena.match import Conditions
from arena.programs.commands import BotCommand, command_for
from arena.sdk import games_of, load_bot, prepare, version_of
from arena.sdk.workdir import restoring_cwd

Item = TypeVar("Item")
Done = TypeVar("Done")
Task = Callable[[Sequence[LoadedBot], Item], Done]
"""Work for the bots, such as the game of some number. It must pickle, and so must its result."""


@dataclass(frozen=True)
class LoadedBots:
    bots: Sequence[LoadedBot]

    @property
    def infos(self) -> tuple[BotInfo, ...]:
        return tuple(bot.info for bot in self.bots)

    def map(self, task: Task[Item, Done], items: Sequence[Item]) -> Iterator[Done]:
        for item in items:
            with restoring_cwd():
                done = task(self.bots, item)
            yield done


@contextmanager
def load_bots(
    named: Sequence[NamedBot], conditions: Conditions, current: CurrentCall, ask: Ask | None
) -> Iterator[LoadedBots]:
    """Load the bots. A person's partner is the last of them."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        timer = stack.enter_context(CallTimer(current))
        loaded: dict[int, LoadedBot] = {}
        for index, each in enumerate(named):
            if each.bot == YOU:
                continue
            if isinstance(each.bot, str) and (program := command_for(each.bot)):
                loaded[index] = _start(each.name, program, conditions, timer, stack)
            else:
                loaded[index] = _load(each, index, conditions, timer)
        for index, each in enumerate(named):
            if index not in loaded:
                if ask is None:
                    raise InvalidInput(f"{YOU!r} is a person, who can take a seat only in `play`")
                loaded[index] = Person(BotInfo(each.name), ask, loaded.get(len(named) - 1))
        yield LoadedBots([loaded[index] for index in range(len(named))])


def _start(
    name: str, program: BotCommand, conditions: Conditions, timer: CallTimer, stack: ExitStack
) -> LoadedBot:
    """What programs need is slow to import, so only they pay for it."""
    if program.reads_lines:
        from arena.local.seats.pipe_bot import PipeBot
        from arena.programs.pipe import LoopThread, PipeLauncher

        launcher = partial(PipeLauncher, program, conditions.absence_ms / 1000)
        piped = PipeBot(name, launcher, stack.enter_context(LoopThread()), program.version)
        return stack.enter_context(closing(piped))
    from arena.local.seats.exec_bot import ExecBot

    running = stack.enter_context(closing(ExecBot(name, timer)))
    running.start(program, conditions)
    return running


def _load(each: NamedBot, index: int, conditions: Conditions, timer: CallTimer) -> PythonBot:
    seed_shared_generators(0)  # What a bot draws as it loads must be the same in every process.
    timer.enter(CallKind.LOAD, index, 0, conditions.absence_ms / 1000)
    bot_class = load_bot(each.bot) if isinstance(each.bot, str) else each.bot
    prepare(bot_class)
    timer.leave()
    info = BotInfo(each.name, version_of(bot_class), games_of(bot_class))
    return PythonBot(info, bot_class, index, timer)
