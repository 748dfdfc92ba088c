"""All that is going on at one referee: its bots' streams, its tables and their open turns."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from math import inf

from arena.errors import ArenaError, Replaced, Unavailable
from arena.match.clock import TICK_SECONDS, Clock
from arena.service.play.hosting import HandOn, RunnerFailed
from arena.store import Bot, Lease, Presence
from arena.v1 import play_pb2
from arena.wire.channels import SILENCE_SECONDS
from arena.wire.play import greeting_to, replies_in
from referee.tables.link import Link, Pace, link_key
from referee.tables.table import SharedState, Table

STOPPING = "the referee is stopping"

_SWEEP_SECONDS = 0.1
_SWEPT_A_SECOND = 10_000
"""Many tables are swept less often. That delays the news of a timeout, but excuses none."""
_SLOW_STORE_SECONDS = 1.0
_LONG_STALL_SECONDS = 1.5
"""After a stall of this length, keepalive may break streams that were sound."""


class LiveTables(SharedState):
    """It knows nothing of the store or of gRPC."""

    def __init__(self, address: str, monotonic: Callable[[], float] | None = None) -> None:
        """Bots are timed by `monotonic`, or else by the event loop's time."""
        super().__init__(Clock(monotonic or asyncio.get_running_loop().time))
        self.id = secrets.token_hex(8)
        """Of this process, where the address is of whichever listens there."""
        self.address = address
        self.tls = False
        self.tables: dict[int, Table] = {}
        self.changed = asyncio.Event()
        """Set whenever `presence` would say something new."""
        self.draining = False
        self.paused = False
        """Whether the store cannot be written."""
        self._tables_of: defaultdict[str, dict[int, Table]] = defaultdict(dict)
        self._pace = Pace()
        self._awake = asyncio.Event()
        self._others: list[str] = []
        self._troubled_until = -inf
        self._swept_at = self.clock.now()

    def remote_links(self) -> list[Link]:
        """It goes through a copy, since Prometheus's client calls it from another thread."""
        return [link for link in self.links.copy().values() if not link.ticket]

    def presence(self) -> Presence:
        links = self.remote_links()
        tables = {link.bot.id: link.most_tables for link in links}
        bots = (link.bot for link in links if link.bot.is_sample)
        samples = {bot.id: (bot.name, bot.version) for bot in bots}
        return Presence(tables, self.draining, self.tls, samples, self.clock.stalled)

    def connect(self, bot: Bot, hello: play_pb2.Hello, ticket: Lease | None = None) -> Link:
        """A runner's stream, with its `ticket`, may come before its table is open or after."""
        key = link_key(bot.id, ticket)
        if older := self.links.get(key):
            older.fail(Replaced("a newer stream with the same token has taken this one's place"))
            older.cut()
        open_tables = self._tables_of[key]
        link = self.links[key] = Link(bot, hello, open_tables, self.clock, self._pace, ticket)
        self._greet(link)
        for table in open_tables.values():
            try:
                table.rejoin(key)
            except Exception as error:  # Ours, and it must harm no other table.
                table.interrupt(error)
        self._note_change(link)
        return link

    def disconnect(self, link: Link) -> None:
        if self.links.get(link.key) is not link:
            return
        del self.links[link.key]
        link.cut()
        self._note_change(link)
        troubled = self.draining or self.clock.now() < self._troubled_until
        for table in self._tables_of[link.key].values():
            if link.ticket and not troubled:
                table.interrupt(RunnerFailed("its runner's stream was lost"))
            # When every bot is lost at once, the likeliest cause is on our side.
            elif troubled or not any(key in self.links for key in table.keys):
                table.interrupt(HandOn("the referee lost touch with its bots"))
        self._tidy(link.key)

    def receive(self, link: Link, frame: play_pb2.PlayRequest) -> int:
        """Act on a frame. Returns how many of its answers and readies were awaited."""
        key, turns, used = link.key, self.turns, 0
        now = link.heard_at = self.clock.now()
        for turn, move, error, time_taken in replies_in(frame):
            if table := turns.get(turn):
                try:
                    used += table.answer(key, move, error, time_taken, now)
                except Exception as failure:  # Ours, and it must harm no other table.
                    table.interrupt(failure)
        for ready in frame.readies:
            if table := self._tables_of[key].get(ready.table):
                used += table.ready(key, ready.nonce)
        if frame.leaving:
            self.see_off(link)
        return used

    def see_off(self, link: Link, farewell: ArenaError | None = None) -> None:
        """Give a link no more tables, and end its stream when it has none left."""
        if link.most_tables:
            link.leave(farewell)
            self._note_change(link)
            self._tidy(link.key)

    def has_room(self, bot: str) -> bool:
        """Whether the remote bot is here, and will take another table."""
        return bot in self.links and len(self._tables_of[bot]) < self.links[bot].most_tables

    def open_table(
        self, keys: Sequence[str], offer: play_pb2.Offer, uploaded: Collection[int] = ()
    ) -> Table:
        if not self._awake.is_set():
            self._awake.set()
            self.clock.tick()
        table = Table(self, keys, offer, uploaded)
        self.tables[table.id] = table
        for key in keys:
            self._tables_of[key][table.id] = table
        return table

    def close_table(self, table: Table, ends: Sequence[play_pb2.MatchEnd]) -> None:
        table.stop_asking()
        table.players.dismiss(ends)
        del self.tables[table.id]
        for key in table.keys:
            del self._tables_of[key][table.id]
            if (link := self.links.get(key)) and link.ticket:
                link.leave()
            self._tidy(key)

    def name_others(self, addresses: list[str]) -> None:
        if addresses != self._others:
            self._others = addresses
            for link in self.remote_links():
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
        """With no table there is nobody to time, and ticks would be most of what we did."""
        while True:
            if not self.tables:
                self.clock.rest()
                self._awake.clear()
                await self._awake.wait()
            await asyncio.sleep(TICK_SECONDS)
            self.tick()

    def tick(self) -> None:
        if self.clock.tick() > _LONG_STALL_SECONDS:
            self.trouble()
        now = self.clock.now()
        elapsed = now - self._swept_at
        if elapsed >= max(_SWEEP_SECONDS, len(self.tables) / _SWEPT_A_SECOND):
            self._swept_at = now
            for table in self.tables.values():
                try:
                    table.check(now, elapsed)
                except Exception as error:
                    table.interrupt(error)

    def _all_here(self, table: Table) -> bool:
        return all(key in self.links for key in table.keys)

    def _greet(self, link: Link) -> None:
        others = () if link.ticket else self._others
        tables = self._tables_of[link.key]
        link.greet(greeting_to(link.bot.name, self.address, tables, others, columns=True))

    def _note_change(self, link: Link) -> None:
        if not link.ticket:
            self.changed.set()

    def _tidy(self, key: str) -> None:
        """Once a player has no table, close its link if that is leaving, or forget it if gone."""
        if self._tables_of[key]:
            return
        if key not in self.links:
            del self._tables_of[key]
        elif not self.links[key].most_tables:
            self.links[key].close()
