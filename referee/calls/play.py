"""A bot's stream, and the limits that keep a rough client from harming anybody else."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from arena.errors import Forbidden, InvalidInput, OverLimit, Unauthenticated
from arena.limits import limits
from arena.service import bots
from arena.service.access import require_player
from arena.service.rates import RateCounter
from arena.store import Bot, Lease, Store
from arena.v1 import play_pb2, play_pb2_grpc
from referee.calls.context import Context, caller, check_size, first_message
from referee.tables.lease_keeper import LEASE_ENDED
from referee.tables.link import Link
from referee.tables.live_tables import LiveTables

_BYTES_AS_ONE = 4096
"""A large frame that nobody asked for counts as one message for every so many bytes."""


class PlayService(play_pb2_grpc.PlayServiceServicer):
    def __init__(self, store: Store, live: LiveTables) -> None:
        self._store = store
        self._live = live
        self._unasked = RateCounter()

    async def Play(  # type: ignore[override]  # It writes its frames, and does not yield them.
        self, request_iterator: AsyncIterator[play_pb2.PlayRequest], context: Context
    ) -> None:
        player = require_player(caller.get())
        ticket = Lease(player.match, player.fence) if player.role == "ticket" else None
        first = await first_message(context, "hello")
        hello = _hello_in(first)
        with self._live.keeping_bots_out():
            if ticket:
                bot = await self._check_ticket(player.bot, ticket)
            else:
                bot = await bots.introduce(self._store, player.bot, hello.version, hello.games)
        # Were it left to the first write, and that cancelled, gRPC would never send the status.
        await context.send_initial_metadata(())
        link = self._live.connect(bot, hello, ticket)
        first.ClearField("hello")
        ends: list[asyncio.Future[Any]] = [
            asyncio.create_task(self._read(link, first, context)),
            asyncio.create_task(_write(link, context)),
        ]
        try:
            await asyncio.wait([*ends, link.failure], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._live.disconnect(link)
            errors = [end.exception() for end in ends if not end.cancel()]
        if link.failure.done():
            raise link.failure.result()
        for error in filter(None, errors):
            raise error

    async def _check_ticket(self, bot: str, lease: Lease) -> Bot:
        if not (referee := await self._store.runners.referee_of(lease)):
            raise Unauthenticated(LEASE_ENDED)
        if referee != self._live.id:
            raise Forbidden("this ticket is for a match at another referee")
        return await self._store.bots.get(bot)

    async def _read(self, link: Link, frame: object, context: Context) -> None:
        while isinstance(frame, play_pb2.PlayRequest) and not link.failure.done():
            if frame.HasField("hello"):
                raise InvalidInput("only a stream's first frame may hold a hello")
            replies = len(frame.readies) + len(frame.answers) + len(frame.answer_columns.turns)
            if unasked := link.unasked(replies or 1):
                self._count_unasked(link, max(unasked, frame.ByteSize() // _BYTES_AS_ONE))
            self._live.receive(link, frame)
            await asyncio.sleep(0)  # Turns go out before the next read is set up.
            frame = await context.read()
        link.close()
        await asyncio.wait([link.failure])  # Or until the writer has sent what is waiting.

    def _count_unasked(self, link: Link, unasked: int) -> None:
        if self._unasked.spend(link.key, unasked) > (most := limits().stray_per_second):
            raise OverLimit(f"the limit is {most:,} empty frames and answers to nothing a second")


async def _write(link: Link, context: Context) -> None:
    async for frame in link.frames():
        await context.write(frame)


def _hello_in(frame: play_pb2.PlayRequest) -> play_pb2.Hello:
    if not frame.HasField("hello"):
        raise InvalidInput("a stream's first frame must hold a hello")
    hello = frame.hello
    check_size(hello, "hello")
    if hello.tables > (most := limits().tables):
        raise OverLimit(f"a bot plays at most {most:,} tables, not {hello.tables:,}")
    return hello
