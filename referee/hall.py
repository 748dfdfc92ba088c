"""All that is going on at one referee: its bots' streams, its tables and their open turns."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from math import inf

from arena.errors import Replaced, Unavailable
from arena.match.clock import TICK_SECONDS, Clock
from arena.store import Bot, Presence
from arena.v1 import play_pb2
from arena.wire.channels import SILENCE_SECONDS
from referee.link import Link
from referee.metrics import Metrics
from referee.table import HandOn, Table

STOPPING = "the referee is stopping"

_SWEEP_SECONDS = 0.1
_SLOW_STORE_SECONDS = 1.0
_LONG_STALL_SECONDS = 1.5
"""After a stall of this length, keepalive may break streams that were sound."""


class Hall:
    """It knows nothing of the store or of gRPC."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.clock = Clock(asyncio.get_running_loop().time)
        self.metrics = Metrics(self)
        self.links: dict[str, Link] = {}
        """By bot."""
        self.tables: dict[int, Table] = {}
        self.turns: dict[int, Table] = {}
        self.changed = asyncio.Event()
        """Set whenever `presence` would say something new."""
        self.draining = False
        self.paused = False
        """Whether the store cannot be written."""
        self._tables_of: defaultdict[str, dict[int, Table]] = defaultdict(dict)
        self._others: list[str] = []
        self._troubled_until = -inf
        self._swept_at = self.clock.now()
        # From a random start, so that an answer meant for an earlier process names nothing here.
        self._ids = count(1 + secrets.randbits(52))

    def presence(self) -> Presence:
        return Presence({bot: link.most_tables for bot, link in self.links.items()}, self.draining)

    def connect(self, bot: Bot, tables: int) -> Link:
        if older := self.links.get(bot.id):
            older.fail(Replaced("a newer stream with the same token has taken this one's place"))
            older.cut()
        open_tables = self._tables_of[bot.id]
        link = self.links[bot.id] = Link(bot, tables or 1, open_tables, self.clock)
        self._greet(link)
        for table in open_tables.values():
            table.rejoin(bot.id)
        self.changed.set()
        return link

    def disconnect(self, link: Link) -> None:
        if self.links.get(link.bot.id) is not link:
            return
        del self.links[link.bot.id]
        link.cut()
        self.changed.set()
        troubled = self.draining or self.clock.now() < self._troubled_until
        for table in self._tables_of[link.bot.id].values():
            # When every bot is lost at once, the likeliest cause is on our side.
            if troubled or not any(bot in self.links for bot in table.bots):
                table.interrupt(HandOn("the referee lost touch with its bots"))

    def receive(self, link: Link, frame: play_pb2.PlayRequest) -> int:
        """Act on a frame. Returns how many of its answers and readies were awaited."""
        bot, turns, used = link.bot.id, self.turns, 0
        now = link.heard_at = self.clock.now()
        for answer in frame.answers:
            if table := turns.get(answer.turn):
                try:
                    used += table.answer(bot, answer, now)
                except Exception as error:  # Ours, and it must harm no other table.
                    table.interrupt(error)
        for ready in frame.readies:
            if table := self._tables_of[bot].get(ready.table):
                used += table.ready(bot, ready.nonce)
        if frame.leaving and link.most_tables:
            link.most_tables = 0
            self.changed.set()
            self._see_off(bot)
        return used

    def has_room(self, bot: str) -> bool:
        """Whether the bot is here, and will take another table."""
        return bot in self.links and len(self._tables_of[bot]) < self.links[bot].most_tables

    def open_table(self, bots: Sequence[str], offer: play_pb2.Offer) -> Table:
        table = Table(self, next(self._ids), bots, offer)
        self.tables[table.id] = table
        for bot in bots:
            self._tables_of[bot][table.id] = table
        return table

    def close_table(self, table: Table, ends: Sequence[play_pb2.MatchEnd]) -> None:
        table.stop_asking()
        table.players.dismiss(ends)
        del self.tables[table.id]
        for bot in table.bots:
            del self._tables_of[bot][table.id]
            self._see_off(bot)

    def open_turn(self, table: Table) -> int:
        turn = next(self._ids)
        self.turns[turn] = table
        return turn

    def name_others(self, addresses: list[str]) -> None:
        if addresses != self._others:
            self._others = addresses
            for link in self.links.values():
                self._greet(link)

    def trouble(self) -> None:
        """Note that something is wrong on our side, for which no bot must pay."""
        now = self.clock.now()
        if now + SILENCE_SECONDS - self._troubled_until < _SWEEP_SECONDS:
            return  # In an outage every call reports it, and there may be thousands of tables.
        self._troubled_until = now + SILENCE_SECONDS
        for table in self.tables.values():
            table.forgive(now)
            if not self._all_here(table):
                table.interrupt(HandOn("a bot could not come back, as the service was down"))

    @contextmanager
    def keeping_bots_out(self) -> Iterator[None]:
        """Around a wait that a bot's return depends on: if it fails or drags, that is trouble."""
        overdue = asyncio.get_running_loop().call_later(_SLOW_STORE_SECONDS, self.trouble)
        try:
            yield
        except Unavailable:
            self.trouble()
            raise
        finally:
            overdue.cancel()

    def drain(self) -> None:
        """Take no more matches, and hand on those that have no deal that can be finished."""
        self.draining = True
        self.changed.set()
        for table in self.tables.values():
            if table.gathering or not self._all_here(table):
                table.interrupt(HandOn(STOPPING))

    async def keep_time(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self.tick()

    def tick(self) -> None:
        if self.clock.tick() > _LONG_STALL_SECONDS:
            self.trouble()
        now = self.clock.now()
        if (elapsed := now - self._swept_at) >= _SWEEP_SECONDS:
            self._swept_at = now
            for table in self.tables.values():
                try:
                    table.check(now, elapsed)
                except Exception as error:
                    table.interrupt(error)

    def _all_here(self, table: Table) -> bool:
        return all(bot in self.links for bot in table.bots)

    def _greet(self, link: Link) -> None:
        link.greet(
            play_pb2.Greeting(
                bot=link.bot.name,
                referee=self.address,
                other_referees=self._others,
                open_tables=self._tables_of[link.bot.id],
            )
        )

    def _see_off(self, bot: str) -> None:
        link = self.links.get(bot)
        if link and not link.most_tables and not self._tables_of[bot]:
            link.close()
