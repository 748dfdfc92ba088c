"""The gRPC server that carries one `PlaySession`, for a program on this machine or in a sandbox."""

import asyncio
import secrets
from collections.abc import AsyncIterator

import grpc
from google.protobuf.message import DecodeError
from grpc import StatusCode

from arena.programs.play_session import PlaySession
from arena.v1.play_pb2 import PlayRequest, PlayResponse
from arena.v1.play_pb2_grpc import PlayServiceServicer, add_PlayServiceServicer_to_server

_Context = grpc.aio.ServicerContext[PlayRequest, PlayResponse]
_Outbox = asyncio.Queue[PlayResponse | StatusCode]


class PlayServer(PlayServiceServicer):
    def __init__(self, session: PlaySession, server: grpc.aio.Server) -> None:
        """Its caller gives the `server` an address, starts it and stops it."""
        self.token = secrets.token_hex(16)
        self.trouble = ""
        """Why the program has no stream, if it has tried for one."""
        self._session = session
        self._outbox = _Outbox()
        add_PlayServiceServicer_to_server(self, server)

    async def Play(  # type: ignore[override]  # It writes its frames, and does not yield them.
        self, request_iterator: AsyncIterator[PlayRequest], context: _Context
    ) -> None:
        shown = str(dict(context.invocation_metadata() or ()).get("authorization", ""))
        if not secrets.compare_digest(shown.encode(), f"Bearer {self.token}".encode()):
            self.trouble = "its call lacks the metadata `authorization: Bearer $ARENA_TOKEN`"
            await context.abort(StatusCode.UNAUTHENTICATED, "the token is missing or unknown")
        self.trouble = "it opened a stream, but sent no hello"
        first = await self._read(context)
        if first is None or not first.HasField("hello"):
            await context.abort(StatusCode.INVALID_ARGUMENT, "the first frame must hold a hello")
        self._outbox.put_nowait(StatusCode.ABORTED)
        outbox = self._outbox = _Outbox()
        self.trouble, send = "", outbox.put_nowait
        self._session.begin(first.hello, send, lambda: send(StatusCode.OK))
        listening = asyncio.create_task(self._listen(first, context, outbox))
        try:
            while isinstance(frame := await outbox.get(), PlayResponse):
                await context.write(frame)
            context.set_code(frame)
            if frame is StatusCode.ABORTED:
                context.set_details("a newer stream took this one's place")
        except grpc.aio.InternalError:
            pass  # The bot has gone.
        finally:
            listening.cancel()
            if outbox is self._outbox:
                self.trouble = self._session.offence or "its stream has closed"

    async def _read(self, context: _Context) -> PlayRequest | None:
        try:
            frame = await context.read()
        except DecodeError:
            self._session.offend("sent a frame that cannot be read")
            return None
        return frame if isinstance(frame, PlayRequest) else None

    async def _listen(self, frame: PlayRequest | None, context: _Context, outbox: _Outbox) -> None:
        while frame is not None and outbox is self._outbox and not self._session.offence:
            self._session.hear(frame)
            frame = await self._read(context)
        outbox.put_nowait(StatusCode.OK)
