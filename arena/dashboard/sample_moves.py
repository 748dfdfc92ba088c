"""Sample bots' moves in practice games, and hints. A sample is given one seat's view, and no more.

They think in one child process, at a low priority, so neither pages nor seasons wait for them.
"""

import os
from functools import partial

from anyio import BrokenWorkerProcess, CapacityLimiter, to_process

from arena.dashboard.practice_table import engine_of, moves_wanted
from arena.dashboard.sharing import SharedReads
from arena.errors import Refused
from arena.match import commitment_to
from arena.rules import Move, View
from arena.sdk import Sitting, load_bot
from arena.sdk.failures import Failure
from arena.sdk.seat import Seat
from arena.service.practice.game import PERSON, PracticeGame

ADVISER = "search"
_NICENESS = 10

_one_at_a_time = CapacityLimiter(1)
_answers = SharedReads(10, 1024)
"""However often a page is asked for, its game has one question in the queue."""


async def next_move(game: PracticeGame) -> Move:
    seat = game.timed.seat
    return await _ask(game, game.names[seat], engine_of(game).view(seat))


async def hint(game: PracticeGame) -> list[Move]:
    """As many moves as the person is now to make at once; none if it is not their turn."""
    trial, moves = engine_of(game).copy(), []
    for _ in range(moves_wanted(trial.view(PERSON))):
        moves.append(move := await _ask(game, ADVISER, trial.view(PERSON)))
        trial.apply(move)
    return moves


async def _ask(game: PracticeGame, sample: str, view: View) -> Move:
    terms = game.terms
    # The seed tells neither the person nor the sample anything of the cards.
    seed = f"{commitment_to(game.setup.secret)} {len(game.turns)}"
    sitting = Sitting(
        terms.match, 1, view.seat, view.rules, terms.conditions, tuple(game.names), view.seat
    )
    think = partial(_think, sample, sitting, view, game.timed.time_left(view.seat), seed)
    ask = partial(to_process.run_sync, think, limiter=_one_at_a_time)
    try:
        return await _answers.get((sample, view, seed), ask)
    except BrokenWorkerProcess:
        raise Refused("the sample bots' process has died") from None


def _think(sample: str, sitting: Sitting, view: View, seconds: float, seed: str) -> Move:
    os.setpriority(os.PRIO_PROCESS, 0, max(_NICENESS, os.getpriority(os.PRIO_PROCESS, 0)))
    seat = Seat(load_bot(sample), sitting, seed)
    seat.follow(view.events)
    if isinstance(answer := seat.answer(view.hand, view.legal, seconds, 0.0), Failure):
        raise Refused(f"the sample {sample} failed: {answer.error}")
    return Move(answer)
