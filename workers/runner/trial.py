"""An upload's trial: a few deals of each game that it plays, against a sample bot."""

import asyncio
import time
from contextlib import AsyncExitStack
from typing import NamedTuple

from arena.errors import ArenaError
from arena.local.setting import sitting_at
from arena.match import Dealing, Player, Terms, TimedGame
from arena.rules import GAMES, Move, Phase, Ruleset, game_named
from arena.sdk import Failure, Seat, load_bot
from arena.v1 import play_pb2
from arena.wire.terms import conditions_to_wire, rules_to_wire
from arena.wire.turns import add_turn, game_end
from workers.runner.seat import SandboxedSeat, Slot
from workers.runner.shelf import Unpacked

_TRIAL_SECONDS = 60.0
"""Shared among the games. A bot that has used a game's share without a fault has passed it."""
_DEALS = 6
_OPPONENT = "greedy"
_BOT = 0


class Verdict(NamedTuple):
    failure: str
    """Empty if it passed."""
    output: str
    games: tuple[str, ...]
    """Those that it says it plays; empty for all."""


class _Failed(Exception):
    pass


class Trial:
    def __init__(self, slot: Slot, bot: Unpacked, name: str, hash: str) -> None:
        self._slot, self._bot, self._name = slot, bot, name
        self._hash = hash
        self._output: dict[str, None] = {}
        """What its seats printed, without repeats."""
        self._idle: SandboxedSeat | None = None
        """One that has said hello, and has yet to be seated."""

    async def run(self, seconds: float = _TRIAL_SECONDS) -> Verdict:
        """Raises an `ArenaError` if the failure is ours."""
        deadline, failure = time.monotonic() + seconds, ""
        games: tuple[str, ...] = ()
        first = self._idle = SandboxedSeat(self._slot, self._bot, self._name)
        try:
            games = await _declared_games(first)
            names = games or tuple(GAMES)
            for done, name in enumerate(names):
                share = (deadline - time.monotonic()) / (len(names) - done)
                if share > 0 or not done:
                    await self._play(GAMES[name], time.monotonic() + share)
        except _Failed as failed:
            failure = str(failed)
        finally:
            await self._close(first)
        return Verdict(failure, "".join(self._output), games)

    async def _play(self, rules: Ruleset, deadline: float) -> None:
        players = (Player(self._name), *[Player(_OPPONENT)] * (rules.sides - 1))
        terms = Terms("trial", rules, players, games=1)
        # The same upload is dealt the same cards, so that a failure can be seen again.
        timed = TimedGame(terms, Dealing(self._hash, ("",) * rules.sides), 1)
        async with AsyncExitStack() as stack:
            ours = {}
            for number in range(_BOT, rules.seats, rules.sides):
                ours[number] = self._idle or SandboxedSeat(self._slot, self._bot, self._name)
                self._idle = None
                stack.push_async_callback(self._close, ours[number])
            await _Game(terms, timed, ours).play(deadline)

    async def _close(self, seat: SandboxedSeat) -> None:
        await seat.close()
        self._output[seat.output] = None


async def _declared_games(seat: SandboxedSeat) -> tuple[str, ...]:
    if not (hello := await seat.hello()):
        raise _Failed(f"it did not start: {seat.failure}")
    try:
        declared = {game_named(game).name for game in hello.games}
    except ArenaError as error:
        raise _Failed(f"its hello names a game that it cannot play: {error}") from None
    return tuple(game for game in GAMES if game in declared)


class _Game:
    def __init__(self, terms: Terms, timed: TimedGame, ours: dict[int, SandboxedSeat]) -> None:
        rules, names = terms.rules, tuple(player.name for player in terms.players)
        self._rules, self._timed, self._ours = rules, timed, ours
        self._offer = play_pb2.Offer(
            match=terms.match,
            rules=rules_to_wire(rules),
            conditions=conditions_to_wire(terms.conditions),
            games=terms.games,
            players=names,
            you=_BOT,
            attempt=1,
        )
        self._theirs = {
            seat: Seat(load_bot(_OPPONENT), sitting_at(terms, 1, seat), seed=seat)
            for seat, player in enumerate(timed.lineup)
            if player != _BOT
        }
        self._met: set[Phase] = set()

    async def play(self, deadline: float) -> None:
        timed, game = self._timed, self._timed.game
        while not game.over and not (self._met and time.monotonic() > deadline):
            if game.seat is None:
                if game.deals >= _DEALS or (game.deals >= 2 and not self._must_win_an_auction()):
                    break
                timed.deal()
            elif game.seat in self._ours:
                await self._ask_the_bot(game.seat)
            else:
                self._ask_the_sample(game.seat)
                await asyncio.sleep(0)  # Other tables are on the clock.
        if not game.over:
            timed.award([], "the trial has seen enough of this game")
        ends = {seat: game_end(timed, seat, table=0, from_start=False) for seat in self._ours}
        await asyncio.gather(*(self._ours[seat].finish(end) for seat, end in ends.items()))

    def _must_win_an_auction(self) -> bool:
        """Naming trump, and all that follows from it, is asked only of the highest bidder."""
        return self._rules.has_auction and Phase.TRUMP not in self._met

    async def _ask_the_bot(self, seat: int) -> None:
        timed, frame = self._timed, play_pb2.PlayResponse()
        self._met.add(timed.game.view(seat).phase)
        add_turn(frame, timed, turn=0, table=0, from_start=False)
        answer = await self._ours[seat].answer(self._offer, frame.turns[0])
        place = f"{self._rules.name}, deal {timed.game.deals}"
        if fault := timed.answer(answer.move, answer.time_taken, answer.error):
            raise _Failed(f"a fault ({fault.kind}) in {place}: {fault.reason}")

    def _ask_the_sample(self, seat: int) -> None:
        timed, game, sample = self._timed, self._timed.game, self._theirs[seat]
        sample.follow(timed.news(seat))
        move = sample.answer(game.hand(seat), game.legal, timed.time_left(seat), 0.0)
        # It bids in the first deal, and then leaves the auction to the bot until that has won one.
        yielding = game.deals > 1 and self._must_win_an_auction() and Move.PASS in game.legal
        timed.answer(game.legal[0] if yielding or isinstance(move, Failure) else move, 0.0)
