"""One stream to one referee: reaching it, and writing to it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import grpc
from grpc import ChannelConnectivity, StatusCode

from arena.errors import Unavailable, one_line
from arena.sdk.failures import Failure
from arena.v1 import play_pb2, play_pb2_grpc
from arena.wire.channels import SILENCE_SECONDS, open_aio_channel
from arena.wire.endpoint import Endpoint
from arena.wire.play import Reply, bots_frame
from arena.wire.statuses import error_of
from arena.wire.tls import Tls, diagnose

RETRY_SECONDS = 0.5
_POLL_SECONDS = 0.01
_MOST_IN_FRAME = 1000
"""So many readies and answers, each with the longest error, stay within a frame's 1 MiB."""
_FINAL = {
    StatusCode.ABORTED,
    StatusCode.UNAUTHENTICATED,
    StatusCode.PERMISSION_DENIED,
    StatusCode.INVALID_ARGUMENT,
    StatusCode.RESOURCE_EXHAUSTED,
}


class Stream:
    """Sending never waits: what is ready while a frame is being written goes into the next.

    If a write fails as the stream ends, grpc.aio puts INTERNAL in place of the referee's status
    (grpc/grpc#36066). A busy bot that was replaced would then come back, and evict its successor.
    So the referee's status stops the writer; and if a write has failed first, we wait for it.
    """

    def __init__(self, channel: grpc.aio.Channel, endpoint: Endpoint, hello: play_pb2.Hello):
        self.columns = False
        """Whether the referee reads answers in columns."""
        self._call = play_pb2_grpc.PlayServiceStub(channel).Play(metadata=endpoint.metadata)
        # Unlike `read`, this goes on after a failed write, to the status behind the last frame.
        self._frames = aiter(self._call)
        self._tables: list[int] = []
        self._replies: list[Reply] = []
        self._leaving = False
        self._due, self._has_status = asyncio.Event(), False
        self._writer = asyncio.create_task(self._write(hello))
        self._call.add_done_callback(self._note_status)

    async def read(self) -> play_pb2.PlayResponse | None:
        """The next frame, or None after the last. Only `Unavailable` is worth another try."""
        with suppress(grpc.aio.AioRpcError):
            return await anext(self._frames, None)
        with suppress(TimeoutError):
            async with asyncio.timeout(SILENCE_SECONDS):
                # No callback tells of a status that takes the place of a failed write's.
                while not self._has_status and await self._call.code() is StatusCode.INTERNAL:  # noqa: ASYNC110
                    await asyncio.sleep(_POLL_SECONDS)
        code, details = await self._call.code(), one_line(await self._call.details() or "", 500)
        if code is StatusCode.OK:
            return None
        if code in _FINAL:
            raise error_of(code, details)
        raise Unavailable(details or code.name.lower())

    def ready(self, table: int) -> None:
        self._tables.append(table)
        self._due.set()

    def answer(self, turn: int, answer: str | Failure, took: float = 0.0) -> None:
        """A referee heeds the time only if it comes from a runner."""
        if not self._replies:
            self._due.set()
        self._replies.append(
            (turn, answer, "", took) if isinstance(answer, str) else (turn, "", answer.error, took)
        )

    def leave(self) -> None:
        self._leaving = True
        self._due.set()

    def close(self) -> None:
        self._writer.cancel()
        self._call.cancel()

    def _note_status(self, _: object) -> None:
        if asyncio.current_task() is not self._writer:
            self._writer.cancel()
            self._has_status = True

    async def _write(self, hello: play_pb2.Hello) -> None:
        # Why a write failed is for the reader to learn, from the stream's status.
        with suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
            await self._call.wait_for_connection()
            await self._call.write(bots_frame((), (), self._leaving, hello))
            while await self._due.wait():
                tables, replies = self._tables[:_MOST_IN_FRAME], self._replies[:_MOST_IN_FRAME]
                del self._tables[:_MOST_IN_FRAME], self._replies[:_MOST_IN_FRAME]
                if not self._tables and not self._replies:
                    self._due.clear()
                frame = bots_frame(tables, replies, self._leaving, columns=self.columns)
                await self._call.write(frame)


@asynccontextmanager
async def reach(address: str, tls: Tls | None = None) -> AsyncIterator[grpc.aio.Channel]:
    """A channel that is connected, or else `Unavailable`.

    An attempt that hangs may be slow or may be lost, so it is left to run while others are made.
    """
    attempts: dict[asyncio.Task[bool], grpc.aio.Channel] = {}
    try:
        settled: set[asyncio.Task[bool]] = set()
        while not settled:
            if len(attempts) * RETRY_SECONDS >= SILENCE_SECONDS:
                raise Unavailable("it does not answer")
            channel = open_aio_channel(address, tls)
            attempts[asyncio.create_task(_connects(channel))] = channel
            settled, _ = await asyncio.wait(
                attempts, timeout=RETRY_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
        winner = next((attempt for attempt in settled if attempt.result()), None)
        if winner is None:
            cause = await asyncio.to_thread(diagnose, address, tls)
            raise cause or Unavailable("no referee can be reached there")
        await _give_up({task: each for task, each in attempts.items() if task is not winner})
        yield attempts[winner]
    finally:
        await _give_up(attempts)


async def _connects(channel: grpc.aio.Channel) -> bool:
    while True:
        state = channel.get_state(try_to_connect=True)
        if state not in (ChannelConnectivity.IDLE, ChannelConnectivity.CONNECTING):
            return state is ChannelConnectivity.READY
        await channel.wait_for_state_change(state)


async def _give_up(attempts: dict[asyncio.Task[bool], grpc.aio.Channel]) -> None:
    for attempt, channel in attempts.items():
        attempt.cancel()
        await channel.close()
