"""A fixed set of positions for each game, and what a bot chooses in them.

`random` plays some seeded games. A bot is asked for one seat's moves in each, but the game goes on
as it did whatever the bot answers, so every bot meets the same positions.
"""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from arena.errors import InvalidInput
from arena.files.starter import has_starter, write_starter
from arena.games.registry import plays
from arena.games.rules import Rules
from arena.league.copies import FAULT, WAVERED
from arena.local.examiner import OPPONENTS
from arena.local.seats.drivers import LoadedBot
from arena.local.seats.game import LocalGame
from arena.local.seats.loading import load_samples
from arena.local.seats.pipe_bot import PipeBot
from arena.local.trial import loop_for
from arena.match import Dealing, Player, Terms, TimedGame
from arena.programs import ProgramFailed
from arena.programs.loop_thread import LoopThread
from arena.sandbox import RunnableBot, SandboxLauncher, Slot, prepare_upload
from arena.sdk import Failure

POSITIONS = 200
"""Only those with more than one legal move count."""
_SECONDS = 30.0
"""A slower bot is asked fewer."""
_MOST_IN_A_GAME = 50
_MOST_GAMES = 24


class _Script(NamedTuple):
    """The start of a game, and the seat that is asked in it."""

    terms: Terms
    number: int
    seat: int
    moves: list[str]
    widths: list[int]
    """How many moves are legal in each of its positions."""


def choices_of(slot: Slot, bot: RunnableBot, rules: Rules) -> list[int]:
    """As `arena.league.copies` takes them. Raises an `ArenaError` if the failure is ours."""
    with loop_for(slot) as loop:
        return _in_sandbox(loop, slot, bot, _scripts(rules))


def choices_of_given_bots(slot: Slot, rules: Rules, language: str) -> dict[str, list[int]]:
    """The choices of bots that take no work to have, each under a description of the bot."""
    scripts = _scripts(rules)
    widths = [width for script in scripts for width in script.widths]
    given = {
        "a bot that takes the first legal move": [0] * len(widths),
        "a bot that takes the last legal move": [width - 1 for width in widths],
    }
    with load_samples(OPPONENTS) as loaded:
        for bot in loaded.bots:
            if plays(bot.info.games, rules):
                given[f"the sample {bot.info.name}"] = _ask_twice(bot, scripts)
    if has_starter(language):
        with TemporaryDirectory(dir=slot.folder) as place, loop_for(slot) as loop:
            starter = write_starter("starter", Path(place), language, rules)
            built = "" if language == "python" else language
            ready = loop.call(prepare_upload(slot, starter.folder, starter.bot.name, built))
            given["the starter"] = _in_sandbox(loop, slot, ready, scripts)
    return given


def _in_sandbox(
    loop: LoopThread, slot: Slot, bot: RunnableBot, scripts: list[_Script]
) -> list[int]:
    try:
        piped = PipeBot("bot", lambda _: SandboxLauncher(slot, bot), loop)
    except ProgramFailed:
        return []
    with closing(piped):
        return _ask_twice(piped, scripts)


def _ask_twice(bot: LoadedBot, scripts: list[_Script]) -> list[int]:
    """In two processes at once, which shows where it plays at random."""
    choices, deadline = list[int](), time.monotonic() + _SECONDS
    for script in scripts:
        for one, other in zip(_answers(bot, script, 1), _answers(bot, script, 2), strict=True):
            if FAULT in (one, other):
                choices.append(FAULT)
            else:
                choices.append(one if one == other else WAVERED)
            if time.monotonic() > deadline:
                return choices
    return choices


def _answers(bot: LoadedBot, script: _Script, seed: int) -> Iterator[int]:
    timed = TimedGame(script.terms, _dealing(script.terms), script.number, isolated=True)
    game, driver = timed.game, bot.sit(script.terms, timed, script.seat, seed)
    for move in script.moves:
        if game.seat is None:
            timed.deal()
        if timed.seat == script.seat:
            answer, choice = driver.answer()[0], FAULT
            if not isinstance(answer, Failure):
                with suppress(InvalidInput, ValueError):
                    choice = game.legal.index(game.read_move(answer))
            if len(game.legal) > 1:
                yield choice
        timed.answer(move, 0)
    if not game.over:
        timed.award([], "the check has seen enough of this game")
    driver.finish()


def _scripts(rules: Rules) -> list[_Script]:
    players = tuple(Player(f"player {side}") for side in range(rules.sides))
    terms, scripts, left = Terms("trial", rules, players, _MOST_GAMES), [], POSITIONS
    with load_samples(["random"]) as loaded:
        for number in range(1, _MOST_GAMES + 1):
            seated = [*loaded.bots] * rules.sides
            local = LocalGame(terms, _dealing(terms), number, seated, isolated=True)
            timed, seat, widths = local.timed, number % rules.seats, list[int]()
            while not timed.game.over and len(widths) < min(left, _MOST_IN_A_GAME):
                if timed.seat == seat and len(timed.game.legal) > 1:
                    widths.append(len(timed.game.legal))
                local.turn()
            if not timed.game.over:
                timed.award([], "enough")
            moves = [move for deal in timed.deals for move in deal.each_move()]
            scripts.append(_Script(terms, number, seat, moves, widths))
            left -= len(widths)
            if not left:
                break
    return scripts


def _dealing(terms: Terms) -> Dealing:
    return Dealing.from_seed(0, len(terms.players))
