"""The runner as the referee of a match with no remote bot."""

import asyncio
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from functools import cache, partial

from arena.errors import ArenaError
from arena.games import GameError, Spec
from arena.games.isolation import off_the_loop
from arena.match import NONCE_BYTES, Fault, TimedGame
from arena.samples import samples
from arena.sdk import load_bot, version_of
from arena.service.play.counts import PlayCounts
from arena.service.play.hosting import HandOn, RunnerFailed
from arena.service.play.open_match import OpenMatch
from arena.store import Bot
from arena.v1 import play_pb2
from arena.wire.play import offer_to
from arena.wire.turns import Turn, fault_to_wire, game_end
from workers.runner.seats import BotSeats, OpenSeats

_RUN_SECONDS = 0.001
"""Quick bots answer before they are waited for, and other tables must still get the loop."""


@cache
def sample_versions() -> dict[str, str]:
    return {name: version_of(load_bot(name)) for name in samples()}


class RunnersVenue:
    """Its bots are uploads and samples, which are always ready and are never absent."""

    name = "runner"

    def __init__(
        self,
        open_seats: OpenSeats,
        core: asyncio.Lock,
        counts: PlayCounts,
        stopping: asyncio.Event,
        failed: asyncio.Event,
    ) -> None:
        """It sets `failed` if it cannot play."""
        self._open_seats, self._core, self._counts = open_seats, core, counts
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
                self._players.append(await self._open_seats(bot.id, own, self._resources))
        return [secrets.token_hex(NONCE_BYTES) for _ in bots]

    def check_may_deal(self) -> None:
        if self._stopping.is_set():
            raise HandOn("the runner is stopping")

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
