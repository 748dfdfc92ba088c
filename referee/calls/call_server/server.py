"""Answering the calls that the referee has admitted, and no others."""

import asyncio
import os
import secrets
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

import grpc
import msgspec
from google.protobuf.message import Message

from arena.limits import limits
from arena.process import end_with_parent
from arena.settings import Settings
from arena.store import Store
from arena.store.upload_folder import UploadFolder
from referee.calls.context import Context, caller
from referee.calls.interceptor import reply, status_for
from referee.calls.relay import ENDING, LOOPBACK, ORIGIN_KEY, SECRET_KEY, Ending, Origin
from referee.calls.services import add_store_services

_REDIS_SECONDS = 60
"""One large answer can hold this loop for many seconds, and must not make Redis seem silent."""


async def serve(settings: Settings, niceness: int) -> None:
    secret = sys.stdin.buffer.readline().strip()
    # On Linux a priority is a thread's, so this comes before any other is started.
    os.nice(niceness)
    end_with_parent()  # Any call may be cut short, as when a referee is killed.
    async with Store.at(settings.redis_url, _REDIS_SECONDS) as store:
        server = grpc.aio.server(
            interceptors=[_FromTheReferee(secret)],
            options=[
                ("grpc.so_reuseport", 0),
                ("grpc.max_receive_message_length", limits().frame_bytes),
            ],
        )
        add_store_services(server, store, _tell_the_referee, UploadFolder(settings.uploads))
        port = server.add_insecure_port(f"{LOOPBACK}:0")
        await server.start()
        _tell_the_referee(port)
        await server.wait_for_termination()


def _tell_the_referee(word: object) -> None:
    try:
        print(word, flush=True)
    except BrokenPipeError:
        os._exit(0)


class _FromTheReferee(grpc.aio.ServerInterceptor):
    """To anybody on this machine who lacks the secret, the server has no methods."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        metadata: dict[str, Any] = dict(handler_call_details.invocation_metadata)
        given = metadata.get(SECRET_KEY)
        if given is None or not secrets.compare_digest(given, self._secret):
            return None
        origin = msgspec.json.decode(metadata[ORIGIN_KEY], type=Origin)
        handler = await continuation(handler_call_details)
        return handler and grpc.stream_stream_rpc_method_handler(
            partial(_answer, handler_call_details.method, handler, origin),
            handler.request_deserializer,
        )


async def _answer(
    method: str, handler: Any, origin: Origin, requests: AsyncIterator[Message], context: Context
) -> None:
    caller.set(origin.caller)
    request = requests if handler.request_streaming else await context.read()
    if request is grpc.aio.EOF:
        return
    try:
        await reply(handler, request, cast(Context, _Relayed(context, origin.peer)))
        ending = Ending()
    except Exception as error:
        code, details = status_for(method, error)
        ending = Ending(code.name, details)
    with suppress(grpc.aio.BaseError, asyncio.InvalidStateError):  # The caller may have left.
        await context.write(ENDING + msgspec.json.encode(ending))
        # The referee may still be writing, which would fail if the call ended here first.
        while handler.request_streaming and await context.read() is not grpc.aio.EOF:
            pass


class _Relayed:
    """A call's context, as a handler would have had it at the referee."""

    def __init__(self, context: Context, peer: str) -> None:
        self._context = context
        self._peer = peer

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def peer(self) -> str:
        return self._peer

    async def write(self, message: Message) -> None:
        await self._context.write(message.SerializeToString())
