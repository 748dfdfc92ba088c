"""An upload's trial: `check`, with the bot's seats in sandboxes, and a verdict on what it finds."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from arena.errors import InvalidInput, NotFound, Unavailable
from arena.files.uploads.archive import pack, unpack
from arena.games.registry import declared_games
from arena.games.rules import Rules
from arena.local.examiner import OPPONENTS, CheckPlan, examine
from arena.local.findings import Checked
from arena.local.match_setup import DEFAULT_CONDITIONS
from arena.local.named_bots import name_bots
from arena.local.seats.loading import LoadedBots, load_samples
from arena.local.seats.pipe_bot import PipeBot
from arena.local.tried_games import games_to_try
from arena.match import Conditions
from arena.programs import ProgramFailed
from arena.programs.loop_thread import LoopThread
from arena.sandbox import (
    RunnableBot,
    Runtime,
    SandboxLauncher,
    SandboxLimits,
    Slot,
    prepare_upload,
    probe,
)
from arena.sdk.parameters import join_parameters, split_parameters

OPENING_SECONDS = 60.0
"""Shared among the games. A bot that has used a game's share without a fault has passed it."""
FURTHER_SECONDS = 10.0

_MOST_WARNINGS = 10
_PACE_STEPS = 20


class TrialResult(NamedTuple):
    failure: str
    """Empty if it passed."""
    output: str
    games: tuple[str, ...] = ()
    """The games that it says it plays; empty for all of Pinochle."""
    warnings: tuple[str, ...] = ()
    pace: dict[str, list[float]] = {}  # noqa: RUF012
    """By game: the mean seconds of each twentieth of its moves, rising, and then the slowest."""
    reads_lines: bool = False


def hold_trial(
    slot: Slot,
    bot: RunnableBot,
    name: str,
    hash: str,
    seconds: tuple[float, float] = (OPENING_SECONDS, FURTHER_SECONDS),
) -> TrialResult:
    """Raises an `ArenaError` if the failure is ours. The slot's sandboxes end with it."""
    plan = CheckPlan(DEFAULT_CONDITIONS, 0, hash, *seconds)
    with loop_for(slot) as loop:
        try:
            piped, bot = _start(loop, slot, bot, name)
        except ProgramFailed as failed:
            return TrialResult(f"it{str(failed).removeprefix(name)}", failed.output)
        checked = _examine(piped, plan, None, None)
    return TrialResult(
        checked.trial_failure,
        checked.output,
        piped.info.games,
        () if checked.trial_failure else _warnings(checked),
        {each.game: _pace(each.times) for each in checked.trials if each.times},
        bot.reads_lines,
    )


def check_in_sandbox(
    path: str,
    rules: Rules | None,
    seed: int,
    conditions: Conditions,
    progress: Callable[[Checked], object] | None,
) -> Checked:
    """Pack, build and try it on this machine, as an arena would."""
    name = name_bots([path])[0].name
    path, parameters = split_parameters(path)
    with _own_slot() as slot, loop_for(slot) as loop:
        packed = pack(Path(path).expanduser(), slot.folder / "bot.zip")
        unpack(slot.folder / "bot.zip", files := slot.folder / "bot")
        plan = CheckPlan(conditions, seed, packed.hash, OPENING_SECONDS, FURTHER_SECONDS)
        try:
            bot = loop.call(prepare_upload(slot, files, packed.entry, packed.language))
            piped, _ = _start(loop, slot, _with_parameters(bot, parameters), name)
        except ProgramFailed as failed:
            return Checked(name, conditions, 0, stopped=str(failed), output=failed.output)
        return _examine(piped, plan, rules, progress)


def _with_parameters(bot: RunnableBot, parameters: dict[str, str]) -> RunnableBot:
    """A `Bot` is named with its parameters. Any other program must read lines to get them."""
    if not parameters:
        return bot
    if bot.launch.style in ("bot", "grpc bot"):
        command = (join_parameters(bot.launch.command[0], parameters),)
        return bot._replace(launch=replace(bot.launch, command=command))
    return bot._replace(reads_lines=True, parameters=parameters)


@contextmanager
def loop_for(slot: Slot) -> Iterator[LoopThread]:
    """The slot's sandboxes end with it."""
    with LoopThread() as loop:
        try:
            yield loop
        finally:
            loop.call(slot.aclose())


@contextmanager
def _own_slot() -> Iterator[Slot]:
    runtime, limits = Runtime.from_environment(), SandboxLimits.from_environment()
    with LoopThread() as loop:
        problem = loop.call(probe(runtime, limits))
    if sys.platform != "linux" or problem:
        raise Unavailable(f"this machine cannot make a sandbox, as {problem}")
    with TemporaryDirectory(prefix="arena-") as folder:
        yield Slot(max(os.sched_getaffinity(0)), runtime, limits, Path(folder))


def _examine(
    bot: PipeBot,
    plan: CheckPlan,
    rules: Rules | None,
    progress: Callable[[Checked], object] | None,
) -> Checked:
    with closing(bot), load_samples(OPPONENTS, plan.conditions) as loaded:
        checked = examine(LoadedBots([bot, *loaded.bots]), plan, rules, progress)
    return replace(checked, output=bot.output)


def _start(
    loop: LoopThread, slot: Slot, bot: RunnableBot, name: str
) -> tuple[PipeBot, RunnableBot]:
    """An executable does not say what it speaks, so it is tried with gRPC and then lines."""
    try:
        piped = PipeBot(name, lambda _: SandboxLauncher(slot, bot), loop)
    except ProgramFailed as over_grpc:
        if bot.reads_lines or bot.launch.style != "command":
            raise
        try:
            return _start(loop, slot, bot._replace(reads_lines=True), name)
        except ProgramFailed as over_lines:
            grpc = str(over_grpc).partition(": the bot ")[2]
            message = f"{over_lines}. Started to speak gRPC, it {grpc}"
            raise ProgramFailed(message, over_lines.output) from None
    try:
        games_to_try(games := declared_games(piped.info.games))
    except (InvalidInput, NotFound) as error:
        raise ProgramFailed(f"{name} names a game that it cannot play: {error}") from None
    piped.info = replace(piped.info, games=games)
    return piped, bot


def _warnings(checked: Checked) -> tuple[str, ...]:
    firsts: dict[tuple[str, str], str] = {}
    for each in checked.trials:
        for problem in each.problems:
            found = f"a fault in {each.game}, asked to {problem.decision}: {problem.failure.error}"
            position = f" ({problem.position})" if problem.position else ""
            firsts.setdefault((problem.failure.kind, problem.decision), found + position)
    untried = (f"it was not fully tried in {game}: {why}" for game, why in checked.untried.items())
    return (*untried, *firsts.values())[:_MOST_WARNINGS]


def _pace(times: list[float]) -> list[float]:
    ordered, count = sorted(times), len(times)
    starts = [step * count // _PACE_STEPS for step in range(_PACE_STEPS + 1)]
    steps = (ordered[start : max(end, start + 1)] for start, end in pairwise(starts))
    return [round(seconds, 5) for seconds in (*map(fmean, steps), ordered[-1])]
