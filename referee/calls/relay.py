"""Passing calls to a second process, so that no answer is worked out on the tables' loop.

A thread would not do, since it would hold the interpreter's lock. The other end is `call_server`.
"""

import asyncio
import secrets
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from subprocess import PIPE
from typing import Any

import grpc
import msgspec
import structlog
from google.protobuf.message import Message

from arena.errors import Unavailable, first_of
from arena.service.tasks import RequestTask, Task
from arena.store import Caller
from arena.wire.statuses import error_of
from referee.calls.context import Context, caller, token_of
from referee.calls.interceptor import CallFailed

log = structlog.get_logger()

LOOPBACK = "127.0.0.1"
SECRET_KEY, ORIGIN_KEY = "arena-secret-bin", "arena-origin-bin"
ENDING = b"\0"
"""An `Ending` follows this byte, with which no protobuf message can begin."""

_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", -1),
    # Left to grow, the window would park megabytes here for each client that reads slowly.
    ("grpc.http2.bdp_probe", 0),
]
_LOST = "the referee's call server has stopped: see its log"
_CLOSING_SECONDS = 5
_NICENESS = 10


class Origin(msgspec.Struct):
    """Whom the referee admitted, and from where."""

    caller: Caller | None
    peer: str


class Ending(msgspec.Struct):
    """A call's last message. gRPC's own status can be lost to a write that crosses it."""

    code: str = grpc.StatusCode.OK.name
    details: str = ""


class Relay:
    """Each kind of caller has a call server, so a stranger's reads keep no entrant waiting."""

    def __init__(self, request_task: RequestTask) -> None:
        self._staff = _CallServer(request_task, niceness=0)
        self._entrants = _CallServer(request_task, _NICENESS)
        self._strangers = _CallServer(request_task, _NICENESS)

    async def close(self) -> None:
        await asyncio.gather(self._staff.stop(), self._entrants.stop(), self._strangers.stop())

    async def answer(
        self, method: str, request: Message | AsyncIterator[Message], context: Context
    ) -> None:
        """Write the call's replies as bytes, which are never parsed here, or raise its refusal."""
        server = self._server_for(caller.get())
        channel: Any = await server.channel()
        metadata = (
            (SECRET_KEY, server.secret),
            (ORIGIN_KEY, msgspec.json.encode(Origin(caller.get(), context.peer()))),
            ("authorization", f"Bearer {token_of(context)}".rstrip()),
        )
        if isinstance(request, Message):
            call = channel.unary_stream(method)(request.SerializeToString(), metadata=metadata)
            answering = _pass_replies(call, context)
        else:
            call = channel.stream_stream(method)(metadata=metadata)
            answering = _pass_both_ways(request, call, context)
        try:
            await answering
        finally:
            call.cancel()

    def _server_for(self, known: Caller | None) -> "_CallServer":
        if known and known.is_staff:
            return self._staff
        return self._entrants if known else self._strangers


class _CallServer:
    """A process that is started at the first call, and at the next one if it has died.

    It prints its port, and then each task. It ends when its input closes, as when we die.
    """

    def __init__(self, request_task: RequestTask, niceness: int) -> None:
        self.secret = secrets.token_hex().encode()
        self._request_task = request_task
        self._command = (sys.executable, "-P", "-m", "referee.calls.call_server", str(niceness))
        self._life: asyncio.Task[None] | None = None
        self._channel: grpc.aio.Channel | None = None
        self._ready: asyncio.Event | None = None
        """Set once the present process listens, or has failed to. None if there is no process."""

    async def channel(self) -> grpc.aio.Channel:
        if not self._ready:
            self._ready = asyncio.Event()
            self._life = asyncio.create_task(self._live(self._ready))
        await self._ready.wait()
        if not self._channel:
            raise Unavailable(_LOST)
        return self._channel

    async def stop(self) -> None:
        if self._life:
            self._life.cancel()
            await asyncio.wait([self._life])

    async def _live(self, ready: asyncio.Event) -> None:
        try:
            await self._run(ready)
        except OSError as error:
            log.warning("a call server cannot start", reason=str(error))
        finally:
            channel, self._channel, self._ready = self._channel, None, None
            ready.set()
            if channel:
                await channel.close(_CLOSING_SECONDS)  # Its calls fail, and are not just cancelled.

    async def _run(self, ready: asyncio.Event) -> None:
        process = await asyncio.create_subprocess_exec(*self._command, stdin=PIPE, stdout=PIPE)
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(self.secret + b"\n")
            if port := await process.stdout.readline():
                self._channel = grpc.aio.insecure_channel(f"{LOOPBACK}:{int(port)}", _OPTIONS)
                ready.set()
            async for task in process.stdout:
                self._request_task(Task(task.decode().strip()))
            log.warning("a call server has ended", status=await process.wait())
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


async def _pass_both_ways(requests: AsyncIterator[Message], call: Any, context: Context) -> None:
    try:
        async with asyncio.TaskGroup() as group:
            sending = group.create_task(_pass_requests(requests, call))
            await _pass_replies(call, context)
            sending.cancel()
    except ExceptionGroup as errors:
        raise first_of(errors) from None


async def _pass_requests(requests: AsyncIterator[Message], call: Any) -> None:
    async for request in requests:
        with _lost_as_unavailable():
            await call.write(request.SerializeToString())
    with _lost_as_unavailable():
        await call.done_writing()


async def _pass_replies(call: Any, context: Context) -> None:
    while not (reply := await _next_reply(call)).startswith(ENDING):
        await context.write(reply)
    ending = msgspec.json.decode(reply.removeprefix(ENDING), type=Ending)
    if (code := grpc.StatusCode[ending.code]) == grpc.StatusCode.INTERNAL:
        raise CallFailed
    if code != grpc.StatusCode.OK:
        raise error_of(code, ending.details)


async def _next_reply(call: Any) -> bytes:
    with _lost_as_unavailable():
        reply = await call.read()
    if not isinstance(reply, bytes):
        raise Unavailable(_LOST)
    return reply


@contextmanager
def _lost_as_unavailable() -> Iterator[None]:
    try:
        yield
    except (grpc.aio.BaseError, grpc.RpcError, asyncio.InvalidStateError):
        raise Unavailable(_LOST) from None
