"""One stream to one referee: reaching it, and writing to it."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import grpc
from grpc import ChannelConnectivity, StatusCode

from arena.errors import Unavailable
from arena.sdk.failures import Failure, one_line
from arena.v1 import play_pb2, play_pb2_grpc
from arena.wire.channels import SILENCE_SECONDS, open_aio_channel
from arena.wire.endpoint import Endpoint
from arena.wire.statuses import error_of
from arena.wire.tls import Tls, diagnose

RETRY_SECONDS = 0.5
_NONCE_BYTES = 16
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
    """Sending never waits: what is ready while a frame is being written goes into the next."""

    def __init__(self, channel: grpc.aio.Channel, endpoint: Endpoint, hello: play_pb2.Hello):
        self._call = play_pb2_grpc.PlayServiceStub(channel).Play(metadata=endpoint.metadata)
        self._hello = hello
        self._readies: list[play_pb2.Ready] = []
        self._answers: list[tuple[int, str | Failure]] = []
        self._leaving = False
        self._due = asyncio.Event()
        self._writer = asyncio.create_task(self._write())

    async def read(self) -> play_pb2.PlayResponse | None:
        """The next frame, or None after the last. Only `Unavailable` is worth another try."""
        try:
            frame = await self._call.read()
        except grpc.aio.AioRpcError as error:
            code, details = error.code(), one_line(error.details() or "", 500)
            if code in _FINAL:
                raise error_of(code, details) from None
            raise Unavailable(details or code.name.lower()) from None
        return frame if isinstance(frame, play_pb2.PlayResponse) else None

    def ready(self, table: int) -> None:
        self._readies.append(ready_for(table))
        self._due.set()

    def answer(self, turn: int, answer: str | Failure) -> None:
        if not self._answers:
            self._due.set()
        self._answers.append((turn, answer))

    def leave(self) -> None:
        self._leaving = True
        self._due.set()

    def close(self) -> None:
        self._writer.cancel()
        self._call.cancel()

    async def _write(self) -> None:
        # Why a write failed is for the reader to learn, from the stream's status.
        with suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
            await self._call.wait_for_connection()
            await self._send(play_pb2.PlayRequest(hello=self._hello, leaving=self._leaving))
            while await self._due.wait():
                await self._send(self._next_frame())

    async def _send(self, frame: play_pb2.PlayRequest) -> None:
        """Write, and if the stream has just ended, leave its status as the referee set it.

        grpc.aio's own `write` would put INTERNAL in its place (grpc/grpc#36066). A busy bot that
        was replaced would then come back, and evict its successor.
        """
        if core := getattr(self._call, "_cython_call", None):
            try:
                await core.send_serialized_message(frame.SerializeToString())
                return
            except grpc.aio.InternalError:
                await asyncio.sleep(SILENCE_SECONDS)  # If no status comes, `write` makes one.
        await self._call.write(frame)

    def _next_frame(self) -> play_pb2.PlayRequest:
        frame = play_pb2.PlayRequest(leaving=self._leaving)
        if self._readies:
            frame.readies.extend(self._readies[:_MOST_IN_FRAME])
            del self._readies[:_MOST_IN_FRAME]
        add = frame.answers.add
        for turn, answer in self._answers[:_MOST_IN_FRAME]:
            message = add()  # Setting the fields is quicker than passing them.
            message.turn = turn
            if isinstance(answer, str):
                message.move = answer
            else:
                message.error = answer.error
        del self._answers[:_MOST_IN_FRAME]
        if not self._readies and not self._answers:
            self._due.clear()
        return frame


def ready_for(table: int) -> play_pb2.Ready:
    return play_pb2.Ready(table=table, nonce=secrets.token_bytes(_NONCE_BYTES))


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
