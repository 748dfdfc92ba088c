"""A match at a referee: its table, and the streams of its bots."""

from collections.abc import Callable, Sequence

from arena.match import Fault, TimedGame
from arena.service.play.hosting import HandOn
from arena.service.play.open_match import OpenMatch
from arena.store import Bot, Lease
from arena.v1 import play_pb2
from referee.tables.link import link_key
from referee.tables.live_tables import STOPPING, LiveTables
from referee.tables.table import Table


class RefereeVenue:
    name = "referee"

    def __init__(self, live: LiveTables, lease: Lease) -> None:
        self.uploads: Sequence[str] = ()
        """The bots that a runner plays for, once the lease has been opened."""
        self._live, self._lease = live, lease
        self._table: Table | None = None

    def interrupt(self, reason: Exception) -> None:
        if self._table:
            self._table.interrupt(reason)

    def admit(self, opened: OpenMatch) -> list[Bot]:
        live, self.uploads = self._live, list(opened.progress.uploads)
        remote = [bot.id for bot in opened.bots if bot.id not in self.uploads]
        # The worker that placed it went by our last heartbeat.
        if live.draining or not all(map(live.has_room, remote)):
            raise HandOn("a bot or the referee no longer takes it")
        return [live.links[bot.id].bot if bot.id in remote else bot for bot in opened.bots]

    async def gather(
        self, bots: Sequence[Bot], offer: play_pb2.Offer, on_fault: Callable[[int, Fault], None]
    ) -> list[str]:
        tickets = [self._lease if bot.id in self.uploads else None for bot in bots]
        keys = [link_key(bot.id, each) for bot, each in zip(bots, tickets, strict=True)]
        uploaded = {player for player, ticket in enumerate(tickets) if ticket}
        table = self._table = self._live.open_table(keys, offer, uploaded)
        table.on_fault = on_fault
        return await table.gather()

    def check_may_deal(self) -> None:
        if self._live.draining:
            raise HandOn(STOPPING)
        if self._table and self.uploads and self._table.players.runner_leaving():
            raise HandOn("the runner is stopping")

    async def play(self, timed: TimedGame) -> float:
        assert self._table
        before = self._live.clock.stalled_so_far()
        await self._table.play(timed)
        return self._live.clock.stalled_so_far() - before

    async def announce(self, timed: TimedGame) -> None:
        if self._table:
            self._table.players.announce(timed)

    async def close(self, ends: Sequence[play_pb2.MatchEnd]) -> None:
        if self._table:
            self._live.close_table(self._table, ends)
