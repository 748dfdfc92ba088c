"""The bots as one process holds them: loaded once, and ready for any number of games."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar

from arena.errors import InvalidInput
from arena.local.match_setup import DEFAULT_CONDITIONS
from arena.local.named_bots import YOU, BotInfo, NamedBot
from arena.local.seats.drivers import Ask, LoadedBot, Person, PythonBot
from arena.local.seats.game import seed_shared_generators
from arena.local.watchdog import CallKind, CallTimer, CurrentCall
from arena.match import Conditions
from arena.programs.commands import BotCommand, command_for
from arena.sdk import games_of, load_bot, prepare, version_of
from arena.sdk.parameters import numbers_of, version_with
from arena.sdk.workdir import restoring_cwd

if TYPE_CHECKING:
    from arena.programs.loop_thread import LoopThread

Item = TypeVar("Item")
Done = TypeVar("Done")
BotTask = Callable[[Sequence[LoadedBot], Item], Done]
"""Work for the bots, such as the game of some number. It must pickle, and so must its result."""


@dataclass(frozen=True)
class LoadedBots:
    bots: Sequence[LoadedBot]

    @property
    def infos(self) -> tuple[BotInfo, ...]:
        return tuple(bot.info for bot in self.bots)

    def map(self, task: BotTask[Item, Done], items: Sequence[Item]) -> Iterator[Done]:
        for item in items:
            with restoring_cwd():
                done = task(self.bots, item)
            yield done


@contextmanager
def load_bots(
    named: Sequence[NamedBot],
    conditions: Conditions = DEFAULT_CONDITIONS,
    current: CurrentCall | None = None,
    ask: Ask | None = None,
) -> Iterator[LoadedBots]:
    """A person's partner is the last of the bots. `current` lets another process watch them."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        timer = stack.enter_context(CallTimer(current or CurrentCall()))
        loop, seconds = cache(partial(_new_loop, stack)), conditions.absence_ms / 1000
        loaded: dict[int, LoadedBot] = {}
        for index, each in enumerate(named):
            if each.bot == YOU:
                continue
            if isinstance(each.bot, str) and (command := command_for(each.bot)):
                loaded[index] = _start_program(each.name, command, seconds, timer, loop(), stack)
            else:
                loaded[index] = _load_python(each, index, seconds, timer)
        for index, each in enumerate(named):
            if index not in loaded:
                if ask is None:
                    raise InvalidInput(f"{YOU!r} is a person, who can take a seat only in `play`")
                loaded[index] = Person(
                    BotInfo(each.name, plays_as_told=True), ask, loaded.get(len(named) - 1)
                )
        yield LoadedBots([loaded[index] for index in range(len(named))])


def load_samples(
    names: Iterable[str], conditions: Conditions = DEFAULT_CONDITIONS
) -> AbstractContextManager[LoadedBots]:
    """As classes: by name, their modules would be exchanged under any other thread."""
    return load_bots([NamedBot(name, load_bot(name)) for name in names], conditions)


def _new_loop(stack: ExitStack) -> "LoopThread":
    """What programs need is slow to import, so only they pay for it."""
    from arena.programs.loop_thread import LoopThread

    return stack.enter_context(LoopThread())


def _start_program(
    name: str,
    command: BotCommand,
    seconds: float,
    timer: CallTimer,
    loop: "LoopThread",
    stack: ExitStack,
) -> LoadedBot:
    if command.reads_lines:
        from arena.local.seats.pipe_bot import PipeBot
        from arena.programs.pipe import PipeLauncher

        launcher = partial(PipeLauncher, command, seconds)
        piped = stack.enter_context(closing(PipeBot(name, launcher, loop, command.version)))
        version = version_with(piped.info.version, command.parameters)
        # The three fixed words are enough for any game.
        piped.info = replace(piped.info, version=version, plays_as_told=True)
        return piped
    from arena.local.seats.exec_bot import ExecBot

    bot = ExecBot(name, timer, loop)
    bot.start(command, seconds, stack)
    return bot


def _load_python(bot: NamedBot, index: int, seconds: float, timer: CallTimer) -> PythonBot:
    seed_shared_generators(0)  # What a bot draws as it loads must be the same in every process.
    timer.enter(CallKind.LOAD, index, 0, seconds)
    bot_class = load_bot(bot.bot, apart=True) if isinstance(bot.bot, str) else bot.bot
    prepare(bot_class)
    timer.leave()
    info = BotInfo(
        bot.name, version_of(bot_class), games_of(bot_class), numbers=numbers_of(bot_class)
    )
    return PythonBot(info, bot_class, index, timer)
