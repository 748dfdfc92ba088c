"""Live tables with no network and no store, whose time moves only when a test moves it."""

import asyncio
from itertools import count

from arena.match import Conditions, Dealing, Match, Player, Terms
from arena.match.clock import TICK_SECONDS, Clock
from arena.rules import GAMES
from arena.store import Bot, Lease
from arena.v1 import play_pb2
from arena.wire.terms import conditions_to_wire
from referee.tables.link import link_key
from referee.tables.live_tables import LiveTables

LEASE = Lease("1-1", 1)


class Guest:
    """A bot's stream. While `reading` is clear, the write of its next frame does not return."""

    def __init__(self, live, bot, hello, ticket=None):
        self.live, self.frames = live, []
        self.link = live.connect(bot, hello, ticket)
        self.reading = asyncio.Event()
        self.reading.set()
        self.writer = asyncio.create_task(self._write())

    async def _write(self):
        async for frame in self.link.frames():
            self.frames.append(frame)
            await self.reading.wait()
            await asyncio.sleep(0)  # No real write ends in the round in which it began.

    def got(self, field):
        return [each for frame in self.frames for each in getattr(frame, field)]

    def send(self, **fields):
        return self.live.receive(self.link, play_pb2.PlayRequest(**fields))

    def ready(self):
        return self.send(readies=[{"table": offer.table} for offer in self.got("offers")])

    def answer(self, turn=None, **fields):
        turn = turn or self.got("turns")[-1]
        return self.send(answers=[{"turn": turn.id, "move": turn.legal[0], **fields}])

    def leave(self):
        self.live.disconnect(self.link)


class Deal:
    """One table, from its offer to the end of one deal. `left` is asked first.

    With a `ticket`, `left` is an uploaded bot.
    """

    def __init__(self, live, game, seed, conditions, ticket=None):
        names = ("dealer", "left")
        terms = Terms("1-1", GAMES[game], tuple(map(Player, names)), 1, conditions)
        self.timed = Match(terms, Dealing.from_seed(seed, 2)).next_game()
        offer = play_pb2.Offer(players=names, conditions=conditions_to_wire(conditions))
        self.table = live.open_table(
            ["dealer", link_key("left", ticket)], offer, {1} if ticket else ()
        )
        self.task = asyncio.create_task(self._play())

    async def _play(self):
        await self.table.gather()
        self.timed.deal()
        await self.table.play(self.timed)

    @property
    def error(self):
        return self.task.exception() if self.task.done() else None


class StillTables:
    def __init__(self):
        self.live = LiveTables("here:1")
        self.seconds = self.live.clock.now()
        self.live.clock = Clock(lambda: self.seconds)
        self._tasks = []
        self._seeds = count()

    def connect(self, name, tables=1, ticket=None, **hello):
        guest = Guest(self.live, Bot(name, name), play_pb2.Hello(tables=tables, **hello), ticket)
        self._tasks.append(guest.writer)
        return guest

    def deal(self, game="partnership", ticket=None, **conditions):
        deal = Deal(self.live, game, next(self._seeds), Conditions(**conditions), ticket)
        self._tasks.append(deal.task)
        return deal

    async def offer(self, tables=1, game="partnership", **conditions):
        """Returns the two guests, `left` first, and a deal for each table."""
        guests = [self.connect(name, tables) for name in ("left", "dealer")]
        deals = [self.deal(game, **conditions) for _ in range(tables)]
        await self.settle()
        return *guests, *deals

    async def start(self, tables=1, game="partnership", **conditions):
        """As `offer`, and then `left` has been sent its first turns."""
        left, dealer, *deals = await self.offer(tables, game, **conditions)
        left.ready()
        dealer.ready()
        await self.settle()
        return left, dealer, *deals

    async def settle(self):
        """Let all be written that can be."""
        for _ in range(8):
            await asyncio.sleep(0.002 if len(self.live.tables) > 8 else 0)

    async def wait(self, seconds):
        """Let time pass, with the referee running."""
        for _ in range(round(seconds / TICK_SECONDS)):
            self.seconds += TICK_SECONDS
            self.live.tick()
            await asyncio.sleep(0)
        await self.settle()

    def freeze(self, seconds):
        self.seconds += seconds

    async def close(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
