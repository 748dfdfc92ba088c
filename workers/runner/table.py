"""A match's uploaded bots at its referee: one stream for each, behind which are its sandboxes."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

import grpc
import structlog

from arena.errors import Unavailable
from arena.sdk.failures import one_line
from arena.sdk.stream import RETRY_SECONDS, reach, ready_for
from arena.store.uploads import LABEL_LENGTH, Log
from arena.v1 import play_pb2, play_pb2_grpc
from arena.v1.play_pb2 import PlayRequest, PlayResponse
from arena.wire.endpoint import Endpoint
from workers.runner.seat import SandboxedSeat, Slot
from workers.runner.shelf import Shelf, Unpacked

log = structlog.get_logger()

_Call = grpc.aio.StreamStreamCall[PlayRequest, PlayResponse]
_WRITE_ERRORS = (grpc.aio.AioRpcError, asyncio.InvalidStateError)
"""Why a write failed is for the reader to learn, from the stream's status."""


class HandedOn(Exception):
    """The referee has closed the table before the end of the match."""


class Table:
    """What a match's bots share: a slot, on which one sandbox runs at a time."""

    def __init__(self, slot: Slot, shelf: Shelf, stopping: asyncio.Event) -> None:
        self.slot, self.shelf, self.stopping = slot, shelf, stopping
        self.core = asyncio.Lock()


class Agent:
    """Plays one match for one bot. If its stream ends early, the referee hands the match on."""

    def __init__(self, table: Table, hash: str, keep: Callable[[Log], None]) -> None:
        self._table, self._hash, self._keep = table, hash, keep
        self._offer = play_pb2.Offer()
        self._seats: dict[tuple[int, int], SandboxedSeat] = {}
        """By game and seat."""
        self._told_the_end = False
        self._inbox: asyncio.Queue[PlayResponse] = asyncio.Queue()
        self._outbox: asyncio.Queue[PlayRequest] = asyncio.Queue()

    async def play(self, endpoint: Endpoint) -> None:
        """Raises a group of `HandedOn`, or of `ArenaError`s that are none of the bot's doing."""
        async with AsyncExitStack() as stack:
            call = await self._sign_in(endpoint, stack)
            async with asyncio.TaskGroup() as group:
                chores = [self._read(call), self._write(call), self._leave_when_stopping()]
                running = [group.create_task(chore) for chore in chores]
                async with self._table.shelf.holding(self._hash) as bot:
                    await self._attend(bot)
                for chore in running:
                    chore.cancel()

    async def _sign_in(self, endpoint: Endpoint, stack: AsyncExitStack) -> _Call:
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
                while not (await self._receive(call)).offers:
                    pass
            except Unavailable as error:
                if not warned:
                    log.warning("cannot sign in", referee=endpoint.addresses[0], reason=str(error))
                warned = True
                await stack.aclose()
                await asyncio.sleep(RETRY_SECONDS)
            else:
                return call

    async def _attend(self, bot: Unpacked) -> None:
        try:
            while True:
                frame = await self._inbox.get()
                async with self._table.core:
                    await self._take(frame, bot)
                if frame.match_ends:
                    return
        finally:
            await asyncio.gather(*map(self._close, list(self._seats)))

    async def _take(self, frame: PlayResponse, bot: Unpacked) -> None:
        for offer in frame.offers:
            self._offer = offer
            self._outbox.put_nowait(PlayRequest(readies=[ready_for(offer.table)]))
        for fault in frame.faults:
            if seat := self._seats.get((fault.game, fault.seat)):
                seat.rebuke(fault)
        if frame.game_ends:
            await asyncio.gather(*map(self._finish, frame.game_ends))
        for turn in frame.turns:
            place, offer = (turn.game, turn.seat), self._offer
            if place not in self._seats:
                self._seats[place] = SandboxedSeat(self._table.slot, bot, offer.players[offer.you])
            answer = await self._seats[place].answer(offer, turn)
            self._outbox.put_nowait(PlayRequest(answers=[answer]))

    async def _finish(self, end: play_pb2.GameEnd) -> None:
        if seat := self._seats.get((end.game, end.seat)):
            await seat.finish(end)
            await self._close((end.game, end.seat))

    async def _close(self, place: tuple[int, int]) -> None:
        seat = self._seats[place]
        await seat.close()
        del self._seats[place]
        failure = f"[{seat.failure}]\n" if seat.failure else ""
        self._keep(Log(self._offer.match, *place, seat.output + failure))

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
        await self._table.stopping.wait()
        self._outbox.put_nowait(PlayRequest(leaving=True))
