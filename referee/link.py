"""What is waiting to be sent down one bot's stream, and its gathering into frames."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Collection
from typing import Protocol

from google.protobuf.message import Message

from arena.errors import ArenaError, OverLimit
from arena.limits import limits
from arena.store import Bot
from arena.v1 import play_pb2
from referee.clock import Clock

_FIELDS: dict[type[Message], str] = {
    play_pb2.Offer: "offers",
    play_pb2.Fault: "faults",
    play_pb2.GameEnd: "game_ends",
    play_pb2.MatchEnd: "match_ends",
}
# With these, a frame stays well below the 4 MiB that gRPC clients accept by default.
_NOTICE_BYTES = 500_000
_EVENTS = 50_000
_NOTICES_A_TABLE = 16
_GATHER_SECONDS = 0.001
_FEW_TABLES = 8


class Asking(Protocol):
    """A table whose turn is to go out."""

    def write_turn(self, frame: play_pb2.PlayResponse) -> int: ...

    def start_clock(self, now: float) -> None: ...


class Link:
    """Nothing here waits for the bot: tables leave things for it, and one writer takes them."""

    def __init__(
        self, bot: Bot, most_tables: int, tables: Collection[object], clock: Clock
    ) -> None:
        """`tables` is the live collection of the bot's open tables."""
        self.bot = bot
        self.most_tables = most_tables
        """0 once the bot is leaving."""
        self.heard_at = clock.now()
        self.failure: asyncio.Future[ArenaError] = asyncio.get_running_loop().create_future()
        """Why the stream must end at once, whatever is still to be sent."""
        self._tables = tables
        self._clock = clock
        self._greeting: play_pb2.Greeting | None = None
        self._notices: deque[Message] = deque()
        self._due: dict[Asking, None] = {}
        self._wanted = asyncio.Event()
        self._closing = False

    def greet(self, greeting: play_pb2.Greeting) -> None:
        self._greeting = greeting
        self._wanted.set()

    def tell(self, notice: Message) -> None:
        self._notices.append(notice)
        self._wanted.set()
        if len(self._notices) > (most := _NOTICES_A_TABLE * limits().tables):
            self.fail(OverLimit(f"the bot has left more than {most:,} messages unread"))

    def ask(self, table: Asking) -> None:
        self._due[table] = None
        self._wanted.set()

    def withdraw(self, table: Asking) -> None:
        self._due.pop(table, None)

    def close(self) -> None:
        """End the stream once all that is waiting has been sent."""
        self._closing = True
        self._wanted.set()

    def fail(self, error: ArenaError) -> None:
        if not self.failure.done():
            self.failure.set_result(error)

    async def frames(self) -> AsyncIterator[play_pb2.PlayResponse]:
        """Each must be written at once, since its turns' clocks have started."""
        while True:
            await self._wanted.wait()
            # A message costs ten times what a turn does. So while most of a busy bot's tables are
            # still out, it pays to wait a moment for them. A bot with few tables never waits.
            if len(self._tables) > max(_FEW_TABLES, 2 * len(self._due)):
                await asyncio.sleep(_GATHER_SECONDS)
            if self._greeting or self._notices or self._due:
                yield self._frame()
            elif self._closing:
                return
            if not (self._greeting or self._notices or self._due or self._closing):
                self._wanted.clear()

    def _frame(self) -> play_pb2.PlayResponse:
        frame = play_pb2.PlayResponse(greeting=self._greeting)
        self._greeting = None
        size = 0
        while self._notices and size < _NOTICE_BYTES:
            notice = self._notices.popleft()
            getattr(frame, _FIELDS[type(notice)]).append(notice)
            size += notice.ByteSize()
        if self._notices:  # A turn must not overtake its table's offer.
            return frame
        asked, events = [], 0
        for table in self._due:
            events += table.write_turn(frame)
            asked.append(table)
            if events > _EVENTS:
                break
        now = self._clock.now()
        for table in asked:
            del self._due[table]
            table.start_clock(now)
        return frame
