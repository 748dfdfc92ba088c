"""Uploaded bots in a match with a remote one: a stream to the referee for each, and its seats.

A frozen process cannot answer keepalive pings, so the runner holds the stream. Its token is a
ticket: good only for `Play`, as that bot, until the match ends or is handed on. The referee charges
each answer's `time_taken`, and if the stream fails it hands the match on and charges no bot.
"""

import asyncio
from contextlib import AsyncExitStack, closing

import structlog

from arena.errors import ArenaError, Unauthenticated, Unavailable
from arena.sdk import Failure
from arena.sdk.stream import RETRY_SECONDS, Stream, reach
from arena.store.values import LABEL_LENGTH
from arena.v1 import play_pb2
from arena.v1.play_pb2 import PlayResponse
from arena.wire.endpoint import Endpoint
from arena.wire.play import hello_of, turns_in
from workers.runner.seats import BotSeats, OpenSeats

log = structlog.get_logger()


class HandedOn(Exception):
    """The referee has closed the table before the end of the match."""


class BotRelay:
    """Plays one match for one bot. If its stream ends early, the referee hands the match on."""

    def __init__(
        self,
        bot: str,
        hash: str,
        open_seats: OpenSeats,
        core: asyncio.Lock,
        stopping: asyncio.Event,
    ) -> None:
        """A match's relays share the `core`, on which one sandbox runs at a time."""
        self._bot, self._hash, self._open_seats = bot, hash, open_seats
        self._core, self._stopping = core, stopping
        self._match_ended = False
        self._inbox: asyncio.Queue[PlayResponse] = asyncio.Queue()

    async def play(self, endpoint: Endpoint) -> None:
        """Raises a group of `HandedOn`, or of `ArenaError`s that are none of the bot's doing."""
        async with AsyncExitStack() as stack:
            stream, offer = await self._sign_in(endpoint, stack)
            async with asyncio.TaskGroup() as group:
                chores = [self._read(stream), self._leave_when_stopping(stream)]
                running = [group.create_task(chore) for chore in chores]
                await self._play_frames(stream, await self._open_seats(self._bot, offer, stack))
                for chore in running:
                    chore.cancel()

    async def _sign_in(
        self, endpoint: Endpoint, stack: AsyncExitStack
    ) -> tuple[Stream, play_pb2.Offer]:
        """Keep trying until the match is offered. After that a stream is never opened again."""
        hello, address, warned = hello_of(self._hash[:LABEL_LENGTH]), endpoint.addresses[0], False
        while True:
            try:
                channel = await stack.enter_async_context(reach(address, endpoint.tls))
                stream = stack.enter_context(closing(Stream(channel, endpoint, hello)))
                while not (offers := (await self._receive(stream)).offers):
                    pass
            except Unavailable as error:
                if not warned:
                    log.warning("cannot sign in", referee=address, reason=str(error))
                warned = True
                await stack.aclose()
                await asyncio.sleep(RETRY_SECONDS)
            else:
                return stream, offers[0]

    async def _play_frames(self, stream: Stream, seats: BotSeats) -> None:
        while True:
            frame = await self._inbox.get()
            async with self._core:
                await _play_frame(frame, stream, seats)
            if frame.match_ends:
                return

    async def _read(self, stream: Stream) -> None:
        while not self._match_ended:
            await self._receive(stream)

    async def _receive(self, stream: Stream) -> PlayResponse:
        """Read a frame into the inbox, or raise if the match cannot go on."""
        try:
            frame = await stream.read()
        except Unauthenticated:
            raise HandedOn("its lease has ended") from None
        except ArenaError as error:
            raise Unavailable(f"the stream to the referee ended: {error}") from None
        if frame is None:
            raise Unavailable("the referee closed the stream")
        if any(not end.finished for end in frame.match_ends):
            raise HandedOn(frame.match_ends[0].reason)
        self._match_ended = bool(frame.match_ends)
        self._inbox.put_nowait(frame)
        return frame

    async def _leave_when_stopping(self, stream: Stream) -> None:
        await self._stopping.wait()
        stream.leave()


async def _play_frame(frame: PlayResponse, stream: Stream, seats: BotSeats) -> None:
    for offer in frame.offers:
        stream.ready(offer.table)
    for fault in frame.faults:
        seats.tell_fault(fault)
    if frame.game_ends:
        await asyncio.gather(*map(seats.finish, frame.game_ends))
    for turn in turns_in(frame):
        move, error, took = await seats.answer(turn)
        stream.answer(turn.id, Failure(error) if error else move, took)
