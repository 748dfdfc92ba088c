"""A match's seats on one slot; and the runner as the referee of a match with no remote bot."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from functools import cache, partial

from arena.errors import ArenaError
from arena.games import GameError, Spec
from arena.games.isolation import off_the_loop
from arena.match import NONCE_BYTES, Fault, TimedGame
from arena.programs.seat import Launcher, ProgramSeat
from arena.samples import samples
from arena.sdk import load_bot, version_of
from arena.service.play.counts import PlayCounts
from arena.service.play.hosting import HandOn, RunnerFailed
from arena.service.play.open_match import OpenMatch
from arena.store import Bot
from arena.store.seat_logs import SeatLog
from arena.v1 import play_pb2
from arena.wire.play import offer_to
from arena.wire.turns import Answer, Turn, fault_to_wire, game_end

STOPPING = "the runner is stopping"

_RUN_SECONDS = 0.001
"""Quick bots answer before they are waited for, and other tables must still get the loop."""


class BotSeats:
    """One bot's seats in one match. Each is made for its first turn, and lasts one game."""

    def __init__(
        self, launcher: Launcher, offer: play_pb2.Offer, keep: Callable[[SeatLog], None]
    ) -> None:
        self._launcher, self._offer, self._keep = launcher, offer, keep
        self._open: dict[tuple[int, int], ProgramSeat] = {}
        """By game and seat."""

    def answer(self, turn: Turn) -> Awaitable[Answer]:
        offer, place = self._offer, (turn.game, turn.seat)
        if place not in self._open:
            self._open[place] = ProgramSeat(self._launcher, offer.players[offer.you])
        return self._open[place].answer(offer, turn)

    def given_back(self, turn: Turn) -> float:
        """In the turn that has just been answered."""
        return self._open[turn.game, turn.seat].given_back

    def tell_fault(self, fault: play_pb2.Fault) -> None:
        if seat := self._open.get((fault.game, fault.seat)):
            seat.tell_fault(fault)

    async def finish(self, end: play_pb2.GameEnd) -> None:
        if seat := self._open.get((end.game, end.seat)):
            await seat.finish(end)
            await self._close((end.game, end.seat))

    async def close(self) -> None:
        await asyncio.gather(*map(self._close, list(self._open)))

    async def _close(self, place: tuple[int, int]) -> None:
        seat = self._open[place]
        await seat.close()
        del self._open[place]
        failure = f"[{seat.failure}]\n" if seat.failure else ""
        self._keep(SeatLog(self._offer.match, *place, seat.output + failure))


Seating = Callable[[str, play_pb2.Offer, AsyncExitStack], Awaitable[BotSeats]]
"""The seats of the bot with that id, until the stack closes. Raises an `ArenaError` of ours."""


@cache
def sample_versions() -> dict[str, str]:
    return {name: version_of(load_bot(name)) for name in samples()}


class RunnersVenue:
    """Its bots are uploads and samples, which are always ready and are never absent."""

    name = "runner"

    def __init__(
        self,
        seating: Seating,
        core: asyncio.Lock,
        counts: PlayCounts,
        stopping: asyncio.Event,
        failed: asyncio.Event,
    ) -> None:
        """It sets `failed` if it cannot play."""
        self._seating, self._core, self._counts = seating, core, counts
        self._stopping, self._failed = stopping, failed
        self._players: list[BotSeats] = []
        self._resources = AsyncExitStack()

    def admit(self, opened: OpenMatch) -> list[Bot]:
        self.check_may_deal()
        others = (bot for bot in opened.bots if bot.id not in opened.progress.uploads)
        if any(sample_versions().get(bot.name) != bot.version for bot in others):
            raise HandOn("the runner has another version of a sample bot")
        return opened.bots

    async def gather(
        self, bots: Sequence[Bot], offer: play_pb2.Offer, on_fault: Callable[[int, Fault], None]
    ) -> list[str]:
        self._on_fault = on_fault
        with self._as_our_failure():
            for player, bot in enumerate(bots):
                own = offer_to(player, offer)
                self._players.append(await self._seating(bot.id, own, self._resources))
        return [secrets.token_hex(NONCE_BYTES) for _ in bots]

    def check_may_deal(self) -> None:
        if self._stopping.is_set():
            raise HandOn(STOPPING)

    async def play(self, timed: TimedGame) -> float:
        now, rest_at, given_back = asyncio.get_running_loop().time, 0.0, 0.0
        with self._as_our_failure():
            while (seat := timed.game.seat) is not None:
                if now() > rest_at:
                    await asyncio.sleep(0)
                    rest_at = now() + _RUN_SECONDS
                player = timed.lineup[seat]
                seats = self._players[player]
                async with self._core:
                    move, error, took = await seats.answer(turn := Turn.next_in(timed))
                given_back += seats.given_back(turn)
                self._counts.count_move(took)
                if isinstance(timed.rules, Spec):
                    fault = await off_the_loop(
                        timed.rules, partial(timed.answer, move, took, error)
                    )
                else:
                    fault = timed.answer(move, took, error)
                if fault:
                    self._on_fault(player, fault)
                    seats.tell_fault(fault_to_wire(timed, fault))
        return given_back

    async def announce(self, timed: TimedGame) -> None:
        ends = (
            self._players[player].finish(game_end(timed, seat))
            for seat, player in enumerate(timed.lineup)
        )
        with self._as_our_failure():
            await asyncio.gather(*ends)

    async def close(self, ends: Sequence[play_pb2.MatchEnd] = ()) -> None:
        await self._resources.aclose()

    @contextmanager
    def _as_our_failure(self) -> Iterator[None]:
        try:
            yield
        except GameError:
            raise
        except ArenaError as error:
            self._failed.set()
            raise RunnerFailed(f"its runner failed: {error}") from None
