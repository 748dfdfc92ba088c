"""A bot's stream, and the limits that keep a rough client from harming anybody else."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from arena.errors import ArenaError, InvalidInput, OverLimit, Unavailable
from arena.limits import limits
from arena.service import bots
from arena.service.access import require_bot
from arena.store import Store
from arena.v1 import play_pb2, play_pb2_grpc
from arena.wire.statuses import status_of
from referee.gate import Context, Gate, Quota
from referee.hall import Hall
from referee.link import Link

_HELLO_SECONDS = 5


class PlayService(play_pb2_grpc.PlayServiceServicer):
    def __init__(self, store: Store, hall: Hall, gate: Gate) -> None:
        self._store = store
        self._hall = hall
        self._gate = gate
        self._streams: Counter[str] = Counter()
        self._waste = Quota()

    async def Play(  # type: ignore[override]  # It writes its frames, and does not yield them.
        self, request_iterator: AsyncIterator[play_pb2.PlayRequest], context: Context
    ) -> None:
        async with self._gate.admit(context) as caller:
            id = require_bot(caller)
            self._count_stream(id, context)
            first = await _first_frame(context)
            bot = await bots.introduce(self._store, id, first.hello.version, first.hello.games)
            link = self._hall.connect(bot, first.hello.tables)
            try:
                first.ClearField("hello")
                await self._converse(link, first, context)
            except ArenaError as error:
                # Unlike `abort`, this does not wait for a client that has stopped reading.
                context.set_code(status_of(error))
                context.set_details(str(error))
            finally:
                self._hall.disconnect(link)

    async def _converse(self, link: Link, first: play_pb2.PlayRequest, context: Context) -> None:
        reader = asyncio.create_task(self._read(link, first, context))
        writer = asyncio.create_task(_write(link, context))
        try:
            ends: list[asyncio.Future[Any]] = [writer, link.failure]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            reader.cancel()
            writer.cancel()
        if link.failure.done():
            raise link.failure.result()

    async def _read(self, link: Link, first: play_pb2.PlayRequest, context: Context) -> None:
        frame: play_pb2.PlayRequest | None = first
        try:
            while frame is not None and not link.failure.done():
                self._receive(link, frame)
                frame = await _next_frame(context)
        except ArenaError as error:
            link.fail(error)
        finally:
            self._hall.disconnect(link)
            link.close()

    def _receive(self, link: Link, frame: play_pb2.PlayRequest) -> None:
        if frame.HasField("hello"):
            raise InvalidInput("only a stream's first frame may hold a hello")
        # After a reconnection, a sound bot may repeat a ready and an answer for each of its tables.
        sent, most = len(frame.answers) + len(frame.readies), limits().stray_per_second
        most += 2 * self._hall.tables_open(link.bot.id)
        stray = sent if sent > 2 * most else max(sent, 1) - self._hall.receive(link, frame)
        if stray and self._waste.spend(link.bot.id, stray) > most:
            raise OverLimit(
                f"the limit is {limits().stray_per_second:,} answers a second that no turn awaits"
            )

    def _count_stream(self, bot: str, context: Context) -> None:
        # A stream that has been replaced is still counted until its client lets it end.
        if self._streams[bot] >= limits().streams:
            raise OverLimit(f"a bot has at most {limits().streams} streams open to one referee")
        self._streams[bot] += 1
        context.add_done_callback(lambda _: self._streams.subtract([bot]))  # type: ignore[arg-type]


async def _write(link: Link, context: Context) -> None:
    try:
        async for frame in link.frames():
            await context.write(frame)
    except (grpc.aio.BaseError, asyncio.InvalidStateError):
        link.fail(Unavailable("the stream is broken"))


async def _first_frame(context: Context) -> play_pb2.PlayRequest:
    try:
        frame = await asyncio.wait_for(_next_frame(context), _HELLO_SECONDS)
    except TimeoutError:
        # It may be the referee that stood still, so the bot is invited to try again.
        raise Unavailable(f"no hello came within {_HELLO_SECONDS} s") from None
    if frame is None or not frame.HasField("hello"):
        raise InvalidInput("a stream's first frame must hold a hello")
    return frame


async def _next_frame(context: Context) -> play_pb2.PlayRequest | None:
    try:
        frame = await context.read()
    except DecodeError:
        raise InvalidInput("that frame is not a PlayRequest") from None
    return frame if isinstance(frame, play_pb2.PlayRequest) else None
