"""What is waiting to be sent down one bot's stream, and its gathering into frames."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Collection
from itertools import islice
from math import inf
from typing import Protocol

from google.protobuf.message import Message

from arena.errors import ArenaError, OverLimit
from arena.limits import limits
from arena.match.clock import Clock
from arena.store import Bot, Lease
from arena.v1 import play_pb2
from arena.wire.play import add_turns, fitting, referees_frame
from arena.wire.turns import Turn

# With these, a frame stays well below the 4 MiB that gRPC clients accept by default.
_NOTICE_BYTES = 500_000
_TURN_BYTES = 1_000_000
_MOST_TURNS = 2048
_NOTICES_A_TABLE = 16
_GATHER_SECONDS = 0.001
_FEW_TABLES = 8
_TURNS = 64
_FRAMES_IN_FLIGHT = 12
"""A frame holds so many turns, or that share of the bot's tables. With no limit the tables fall
into step, and bots and referee take turns to idle."""
_BLOCKED_SECONDS = 0.5
"""However busy we are, a write takes longer than this only if the bot is not reading."""
_MOST_WRITES = 8
_LONGEST_WRITE_SECONDS = 0.05


def link_key(bot: str, lease: Lease | None = None) -> str:
    """What a table knows a player by, whichever stream serves it.

    A remote bot has one key for all its tables. An uploaded bot has one for each lease.
    """
    return f"{bot} {lease.fence}" if lease else bot


class Asking(Protocol):
    """A table whose turn is to go out."""

    def start_clock(self, now: float) -> None: ...


class Pace:
    """Lets only a few of a referee's links write at once. The others wait off the clock, and fill.

    gRPC tells of answers and of finished writes through one queue. Were an overloaded referee to
    write freely, its backlog would stand there, and each bot would be charged for the wait.
    """

    def __init__(self) -> None:
        self._room = asyncio.Semaphore(_MOST_WRITES)
        self._writing: dict[Link, asyncio.TimerHandle] = {}

    async def enter(self, link: "Link") -> None:
        """A link whose bot is slow to read soon gives up its place, and writes on."""
        await self._room.acquire()
        loop = asyncio.get_running_loop()
        self._writing[link] = loop.call_later(_LONGEST_WRITE_SECONDS, self.leave, link)

    def leave(self, link: "Link") -> None:
        if timer := self._writing.pop(link, None):
            timer.cancel()
            self._room.release()


class Link:
    """Nothing here waits for the bot: tables leave things for it, and one writer takes them."""

    def __init__(
        self,
        bot: Bot,
        hello: play_pb2.Hello,
        tables: Collection[object],
        clock: Clock,
        pace: Pace,
        ticket: Lease | None = None,
    ) -> None:
        """`tables` is a live view of the bot's open tables. All links share one `pace`."""
        self.bot = bot
        self.ticket = ticket
        """The one lease in which it plays, if this is a runner's stream."""
        self.key = link_key(bot.id, ticket)
        self.most_tables = hello.tables or 1
        """0 once the bot is leaving."""
        self.skips_forced = hello.skip_forced
        self.heard_at = clock.now()
        self.failure: asyncio.Future[ArenaError] = asyncio.get_running_loop().create_future()
        """Why the stream must end at once, whatever is still to be sent."""
        self._columns = hello.columns
        self._tables = tables
        self._clock = clock
        self._pace = pace
        self._greeting: play_pb2.Greeting | None = None
        self._notices: deque[Message] = deque()
        self._due: dict[Asking, Turn] = {}
        self._wanted = asyncio.Event()
        self._closing = False
        self._farewell: ArenaError | None = None
        self._writing_since = inf
        # It may still have a ready and an answer on their way for each table of an earlier stream.
        self._replies_due = 2 * self.most_tables

    def blocked(self, now: float) -> bool:
        return now - self._writing_since > _BLOCKED_SECONDS

    def unasked(self, replies: int) -> int:
        """How many of these are beyond one for each turn and offer sent, however long ago."""
        left = self._replies_due - replies
        self._replies_due = max(left, 0)
        return max(-left, 0)

    def greet(self, greeting: play_pb2.Greeting) -> None:
        self._greeting = greeting
        self._wanted.set()

    def tell(self, notice: Message) -> None:
        self._notices.append(notice)
        self._wanted.set()
        if len(self._notices) > (most := _NOTICES_A_TABLE * limits().tables):
            self.fail(OverLimit(f"the bot has left more than {most:,} messages unread"))

    def ask(self, table: Asking, turn: Turn) -> None:
        if not self._due:
            self._wanted.set()
        self._due[table] = turn

    def withdraw(self, table: Asking) -> None:
        self._due.pop(table, None)

    def leave(self, farewell: ArenaError | None = None) -> None:
        """Take no more tables. The stream is to end with this error, if any."""
        self.most_tables, self._farewell = 0, farewell

    def close(self, farewell: ArenaError | None = None) -> None:
        """End the stream, with this error if any, once all that is waiting has been sent."""
        self._closing, self._farewell = True, farewell or self._farewell
        self._wanted.set()

    def cut(self) -> None:
        """Send nothing more. The tables no longer know this link, so its turns would go stale."""
        self._greeting = None
        self._notices.clear()
        self._due.clear()
        self.close()

    def fail(self, error: ArenaError) -> None:
        if not self.failure.done():
            self.failure.set_result(error)

    async def frames(self) -> AsyncIterator[play_pb2.PlayResponse]:
        """Each must be written at once, since its turns' clocks have started."""
        while True:
            await self._wanted.wait()
            # A message costs ten times what a turn does. So while most of a busy bot's tables are
            # still out, it pays to wait a moment for them. A bot with few tables never waits.
            due = len(self._due)
            if due < self._most_turns() and len(self._tables) > max(_FEW_TABLES, 2 * due):
                await asyncio.sleep(_GATHER_SECONDS)
            await self._pace.enter(self)
            if self._greeting or self._notices or self._due:
                yield self._frame()
                self._writing_since = inf
            self._pace.leave(self)
            if not (self._greeting or self._notices or self._due):
                if self._closing:
                    break
                self._wanted.clear()
        if self._farewell:
            self.fail(self._farewell)

    def _most_turns(self) -> int:
        return max(_TURNS, min(len(self._tables) // _FRAMES_IN_FLIGHT, _MOST_TURNS))

    def _frame(self) -> play_pb2.PlayResponse:
        notices, size = [], 0
        while self._notices and size < _NOTICE_BYTES:
            notices.append(notice := self._notices.popleft())
            size += notice.ByteSize()
        frame, self._greeting = referees_frame(notices, self._greeting), None
        # A turn must not overtake its table's offer.
        asked = [] if self._notices else self._add_turns(frame)
        self._replies_due += len(frame.offers) + len(asked)
        now = self._writing_since = self._clock.now()
        for table in asked:
            table.start_clock(now)
        return frame

    def _add_turns(self, frame: play_pb2.PlayResponse) -> list[Asking]:
        """Move as many of the oldest to the frame as fit, and return their tables."""
        count = fitting(list(islice(self._due.values(), self._most_turns())), _TURN_BYTES)
        asked = list(islice(self._due, count))
        add_turns(frame, list(map(self._due.pop, asked)), columns=self._columns)
        return asked
