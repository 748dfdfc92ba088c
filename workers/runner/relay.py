"""Uploaded bots in a match with a remote one: a stream to the referee for each, and its seats.

A frozen process cannot answer keepalive pings, so the runner holds the stream. Its token is a
ticket: good only for `Play`, as that bot, until the match ends or is handed on. The referee charges
each answer's `time_taken`, and if the stream fails it hands the match on and charges no bot.
"""

import asyncio
from contextlib import AsyncExitStack, suppress

import grpc
import structlog

from arena.errors import Unavailable
from arena.programs.turns import Turn
from arena.sdk.failures import one_line
from arena.sdk.stream import RETRY_SECONDS, reach, ready_for
from arena.store.uploads import LABEL_LENGTH
from arena.v1 import play_pb2, play_pb2_grpc
from arena.v1.play_pb2 import PlayRequest, PlayResponse
from arena.wire.endpoint import Endpoint
from workers.runner.venue import BotSeats, Seating

log = structlog.get_logger()

_Call = grpc.aio.StreamStreamCall[PlayRequest, PlayResponse]
_WRITE_ERRORS = (grpc.aio.AioRpcError, asyncio.InvalidStateError)
"""Why a write failed is for the reader to learn, from the stream's status."""


class HandedOn(Exception):
    """The referee has closed the table before the end of the match."""


class BotRelay:
    """Plays one match for one bot. If its stream ends early, the referee hands the match on."""

    def __init__(
        self, bot: str, hash: str, seating: Seating, core: asyncio.Lock, stopping: asyncio.Event
    ) -> None:
        """A match's relays share the `core`, on which one sandbox runs at a time."""
        self._bot, self._hash, self._seating = bot, hash, seating
        self._core, self._stopping = core, stopping
        self._told_the_end = False
        self._inbox: asyncio.Queue[PlayResponse] = asyncio.Queue()
        self._outbox: asyncio.Queue[PlayRequest] = asyncio.Queue()

    async def play(self, endpoint: Endpoint) -> None:
        """Raises a group of `HandedOn`, or of `ArenaError`s that are none of the bot's doing."""
        async with AsyncExitStack() as stack:
            call, offer = await self._sign_in(endpoint, stack)
            async with asyncio.TaskGroup() as group:
                chores = [self._read(call), self._write(call), self._leave_when_stopping()]
                running = [group.create_task(chore) for chore in chores]
                await self._attend(await self._seating(self._bot, offer, stack))
                for chore in running:
                    chore.cancel()

    async def _sign_in(
        self, endpoint: Endpoint, stack: AsyncExitStack
    ) -> tuple[_Call, play_pb2.Offer]:
        """Keep trying until the match is offered. After that a stream is never opened again."""
        hello, warned = play_pb2.Hello(version=self._hash[:LABEL_LENGTH], tables=1), False
        while True:
            try:
                channel = await stack.enter_async_context(
                    reach(endpoint.addresses[0], endpoint.tls)
                )
                call = play_pb2_grpc.PlayServiceStub(channel).Play(metadata=endpoint.metadata)
                stack.callback(call.cancel)
                with suppress(*_WRITE_ERRORS):
                    await call.write(PlayRequest(hello=hello))
                while not (offers := (await self._receive(call)).offers):
                    pass
            except Unavailable as error:
                if not warned:
                    log.warning("cannot sign in", referee=endpoint.addresses[0], reason=str(error))
                warned = True
                await stack.aclose()
                await asyncio.sleep(RETRY_SECONDS)
            else:
                return call, offers[0]

    async def _attend(self, seats: BotSeats) -> None:
        while True:
            frame = await self._inbox.get()
            async with self._core:
                await self._take(frame, seats)
            if frame.match_ends:
                return

    async def _take(self, frame: PlayResponse, seats: BotSeats) -> None:
        for offer in frame.offers:
            self._outbox.put_nowait(PlayRequest(readies=[ready_for(offer.table)]))
        for fault in frame.faults:
            seats.rebuke(fault)
        if frame.game_ends:
            await asyncio.gather(*map(seats.finish, frame.game_ends))
        for turn in frame.turns:
            answer = await seats.answer(Turn.from_wire(turn))
            told = play_pb2.Answer(turn=turn.id, **answer._asdict())
            self._outbox.put_nowait(PlayRequest(answers=[told]))

    async def _read(self, call: _Call) -> None:
        while not self._told_the_end:
            await self._receive(call)

    async def _receive(self, call: _Call) -> PlayResponse:
        """Read a frame into the inbox, unless it is one for which no sandbox should run on."""
        try:
            frame = await call.read()
        except grpc.aio.AioRpcError as error:
            if error.code() is grpc.StatusCode.UNAUTHENTICATED:
                raise HandedOn("its lease has ended") from None
            cause = one_line(error.details() or error.code().name.lower(), 500)
            raise Unavailable(f"the stream to the referee ended: {cause}") from None
        if not isinstance(frame, PlayResponse):
            raise Unavailable("the referee closed the stream")
        if any(not end.finished for end in frame.match_ends):
            raise HandedOn(frame.match_ends[0].reason)
        self._told_the_end = bool(frame.match_ends)
        self._inbox.put_nowait(frame)
        return frame

    async def _write(self, call: _Call) -> None:
        with suppress(*_WRITE_ERRORS):
            while True:
                await call.write(await self._outbox.get())

    async def _leave_when_stopping(self) -> None:
        await self._stopping.wait()
        self._outbox.put_nowait(PlayRequest(leaving=True))
