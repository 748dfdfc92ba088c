"""The Play protocol as one sandbox hears it: one table, one seat and one game."""

import asyncio
import os
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from arena.errors import Unavailable
from arena.programs.turns import Answer, Turn
from arena.sandbox.command import URL
from arena.sandbox.socket_proxy import MOST_A_TURN, Allowance, socket_proxy
from arena.v1 import play_pb2, play_pb2_grpc
from arena.v1.play_pb2 import PlayRequest, PlayResponse
from arena.wire.events import SEPARATOR

_TABLE = 1
_OPTIONS = [
    ("grpc.max_receive_message_length", MOST_A_TURN["bytes"]),
    ("grpc.max_concurrent_streams", 2 * MOST_A_TURN["calls"]),  # So that the excess is seen.
    ("grpc.compression_enabled_algorithms_bitset", 1),  # None: it would get round the allowance.
    # A frozen bot answers no pings, and its own come in bursts.
    ("grpc.keepalive_time_ms", 2**31 - 1),
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.max_ping_strikes", 0),
]

_Context = grpc.aio.ServicerContext[PlayRequest, PlayResponse]
_Outbox = asyncio.Queue[PlayResponse | grpc.StatusCode]


class PlayServer(play_pb2_grpc.PlayServiceServicer):
    """Nothing here waits for the bot. It may come back on a new stream, as to any referee.

    Turns and faults are numbered afresh, so that they tell nothing of its partner's.
    """

    START = "connect to ARENA_URL and send a hello"
    TAKE_SEAT = "answer its offer with a Ready"
    advice = ""

    def __init__(self, name: str, changed: Callable[[], None]) -> None:
        self.token = secrets.token_hex(16)
        self.hello: play_pb2.Hello | None = None
        self.ready = False
        self.answer: Answer | None = None
        """To the last turn."""
        self.offence = ""
        """The limit that the bot has passed, after which it is no longer heard."""
        self.out_of_step = False
        """Never, since its answers name their turns."""
        self._changed = changed
        self._name = name
        self._allowance = Allowance(self._offend)
        self._outbox: _Outbox | None = None
        self._offers: list[play_pb2.Offer] = []
        self._events: list[str] = []
        """What each turn has told the seat."""
        self._told = 0
        """How many of those the present stream has been sent."""
        self._turn: Turn | None = None
        self._due = 0.0
        self._turns = self._faults = 0
        self._leaving = self._over = False

    @asynccontextmanager
    async def listening(self, parent: Path) -> AsyncIterator[Path]:
        """Serve at a new socket under that folder, which only this user can reach."""
        async with AsyncExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(dir=parent)))
            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            short = f"/proc/self/fd/{handle}"  # A socket's path has at most 107 bytes.
            server = grpc.aio.server(interceptors=[_Counting(self._allowance)], options=_OPTIONS)
            play_pb2_grpc.add_PlayServiceServicer_to_server(self, server)
            try:
                server.add_insecure_port(f"unix:{short}/inner")
            except RuntimeError:
                raise Unavailable(f"cannot make a socket in {parent}") from None
            stack.push_async_callback(server.stop, None)
            await server.start()
            await stack.enter_async_context(
                socket_proxy(f"{short}/outer", f"{short}/inner", self._allowance)
            )
            yield folder / "outer"

    def offer(self, offer: play_pb2.Offer) -> None:
        frame = PlayResponse(offers=[offer])
        frame.offers[0].table = _TABLE
        self._offers = list(frame.offers)
        self._send(frame)

    def ask(self, turn: Turn) -> None:
        self._allowance.renew()
        self._follow(turn)
        self._turns += 1
        self._turn, self._due, self.answer = turn, time.monotonic() + turn.time_left, None
        self._send_turn(turn, turn.time_left)

    def stop_asking(self) -> None:
        self._turn = None

    def rebuke(self, fault: play_pb2.Fault) -> None:
        self._faults += 1
        frame = PlayResponse(faults=[fault])
        told = frame.faults[0]
        told.table, told.turn, told.count = _TABLE, self._turns, self._faults
        self._send(frame)

    def end(self, end: play_pb2.GameEnd) -> None:
        self._allowance.renew()
        self._follow(end)
        closing = play_pb2.MatchEnd(table=_TABLE, finished=True)
        frame = PlayResponse(game_ends=[end], match_ends=[closing])
        self._address(frame.game_ends[0])
        self._send(frame)
        self._offers, self._over = [], True
        self._let_go()

    async def Play(  # type: ignore[override]  # It writes its frames, and does not yield them.
        self, request_iterator: AsyncIterator[PlayRequest], context: _Context
    ) -> None:
        shown = str(dict(context.invocation_metadata() or ()).get("authorization", ""))
        if not secrets.compare_digest(shown.encode(), f"Bearer {self.token}".encode()):
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is missing or unknown")
        first = await self._read(context)
        if first is None or not first.HasField("hello"):
            await context.abort(
                grpc.StatusCode.INVALID_ARGUMENT, "a stream's first frame must hold a hello"
            )
        outbox = self._greet(first.hello)
        listening = asyncio.create_task(self._listen(first, context, outbox))
        try:
            while isinstance(frame := await outbox.get(), PlayResponse):
                await context.write(frame)
            context.set_code(frame)
        except grpc.aio.InternalError:
            pass  # The bot has gone.
        finally:
            listening.cancel()
            if self._outbox is outbox:
                self._outbox = None

    async def _read(self, context: _Context) -> PlayRequest | None:
        try:
            frame = await context.read()
        except DecodeError:
            self._offend("sent a frame that cannot be read")
            return None
        if not isinstance(frame, PlayRequest):
            return None
        messages = len(frame.readies) + len(frame.answers) or 1
        return frame if self._allowance.spend("messages", messages) else None

    async def _listen(self, frame: PlayRequest | None, context: _Context, outbox: _Outbox) -> None:
        while frame is not None and outbox is self._outbox:
            self._take(frame)
            frame = await self._read(context)
        outbox.put_nowait(grpc.StatusCode.OK)

    def _take(self, frame: PlayRequest) -> None:
        if self._offers and any(ready.table == _TABLE for ready in frame.readies):
            self.ready = True
        for answer in frame.answers:
            if self._turn and answer.turn == self._turns:
                self.answer, self._turn = Answer(answer.move, answer.error), None
        self._leaving |= frame.leaving
        self._let_go()
        self._changed()

    def _greet(self, hello: play_pb2.Hello) -> _Outbox:
        self._send(grpc.StatusCode.ABORTED)
        outbox = self._outbox = _Outbox()
        self.hello, self._told = self.hello or hello, 0
        tables = [offer.table for offer in self._offers]
        greeting = play_pb2.Greeting(bot=self._name, referee=URL, open_tables=tables)
        self._send(PlayResponse(greeting=greeting, offers=self._offers))
        if self._turn:
            self._send_turn(self._turn, self._due - time.monotonic())
        return outbox

    def _follow(self, news: Turn | play_pb2.GameEnd) -> None:
        if news.events:
            self._events.append(news.events)

    def _address(self, news: play_pb2.Turn | play_pb2.GameEnd) -> None:
        """Make it fit for the present stream, which may have missed the start of the game."""
        news.table, news.from_start = _TABLE, not self._told
        news.events = SEPARATOR.join(self._events[self._told :])
        self._told = len(self._events)

    def _send_turn(self, turn: Turn, time_left: float) -> None:
        frame = PlayResponse(turns=[turn.to_wire()])
        told = frame.turns[0]
        told.id, told.time_left = self._turns, max(time_left, 0)
        self._address(told)
        self._send(frame)

    def _let_go(self) -> None:
        if self._over and self._leaving:
            self._send(grpc.StatusCode.OK)

    def _send(self, frame: PlayResponse | grpc.StatusCode) -> None:
        if self._outbox:
            self._outbox.put_nowait(frame)

    def _offend(self, offence: str) -> None:
        self.offence = self.offence or offence
        self._changed()


class _Counting(grpc.aio.ServerInterceptor):
    """Counts calls, whether or not there is such a method."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        return await continuation(handler_call_details) if self._allowance.spend("calls") else None
