"""The calls about uploaded bots."""

import asyncio
from collections.abc import AsyncIterator
from functools import cached_property

from arena.errors import InvalidInput, Unavailable
from arena.limits import limits
from arena.service import bots
from arena.service.access import managed_bot
from arena.service.practice import tables
from arena.service.uploading import runtime, uploads
from arena.service.uploading.submission import Intake
from arena.store import Bot
from arena.v1 import uploads_pb2, uploads_pb2_grpc
from referee.calls.context import Context, Handlers, check_size, first_message, token_of

_LEAST_CHUNK_BYTES = 1024


class UploadService(Handlers, uploads_pb2_grpc.UploadServiceServicer):
    @cached_property
    def _intake(self) -> Intake:
        # A name is taken even by a bot that is not seen, and a new bot enters a private `main`.
        return Intake(self.whole_store, self.folder)

    async def SubmitBot(
        self, request_iterator: AsyncIterator[uploads_pb2.SubmitBotRequest], context: Context
    ) -> AsyncIterator[uploads_pb2.SubmitBotResponse]:
        sender = self.caller
        first = await first_message(context, "header")
        if not first.HasField("header"):
            raise InvalidInput("an upload must begin with its header")
        check_size(first, "header")
        size = first.header.size
        token, chunks = token_of(context), _chunks(context, size)
        submission = await self._intake.submit(sender, token, first.header, chunks)
        yield uploads_pb2.SubmitBotResponse(received_bytes=size, submission=submission)

    async def GetVersion(
        self, request: uploads_pb2.GetVersionRequest, context: Context
    ) -> uploads_pb2.GetVersionResponse:
        version = await uploads.show(self.store, await self._managed(request.bot), request.version)
        return uploads_pb2.GetVersionResponse(version=version)

    async def ListVersions(
        self, request: uploads_pb2.ListVersionsRequest, context: Context
    ) -> uploads_pb2.ListVersionsResponse:
        versions = await uploads.list_all(self.store, await self._managed(request.bot))
        return uploads_pb2.ListVersionsResponse(versions=versions)

    async def GetLogs(
        self, request: uploads_pb2.GetLogsRequest, context: Context
    ) -> uploads_pb2.GetLogsResponse:
        logs = await uploads.logs(self.store, await self._managed(request.bot), request.match)
        return uploads_pb2.GetLogsResponse(logs=logs)

    async def RollBack(
        self, request: uploads_pb2.RollBackRequest, context: Context
    ) -> uploads_pb2.RollBackResponse:
        bot = await self._managed(request.bot)
        version = await uploads.roll_back(self.store, self.caller, bot, request.version)
        return uploads_pb2.RollBackResponse(version=version)

    async def AllowPractice(
        self, request: uploads_pb2.AllowPracticeRequest, context: Context
    ) -> uploads_pb2.AllowPracticeResponse:
        bot = await tables.allow(self.store, await self._managed(request.bot), request.allowed)
        return uploads_pb2.AllowPracticeResponse(bot=bot.name, allowed=bot.practice)

    async def RetireBot(
        self, request: uploads_pb2.RetireBotRequest, context: Context
    ) -> uploads_pb2.RetireBotResponse:
        bot = await self._managed(request.bot)
        await bots.retire(self.store, self.caller, bot)
        return uploads_pb2.RetireBotResponse(bot=bot.name)

    async def GetRuntime(
        self, request: uploads_pb2.GetRuntimeRequest, context: Context
    ) -> uploads_pb2.GetRuntimeResponse:
        return await runtime.show(self.store)

    async def _managed(self, name: str) -> Bot:
        return await managed_bot(self.store, self.caller, name)


async def _chunks(context: Context, size: int) -> AsyncIterator[bytes]:
    """Each is asked for, by saying how much has come."""
    received, seconds = 0, limits().stall_seconds
    while left := size - received:
        try:
            async with asyncio.timeout(seconds):
                await context.write(uploads_pb2.SubmitBotResponse(received_bytes=received))
                request = await context.read()
        except TimeoutError:
            raise Unavailable(f"the upload stalled: nothing came for {seconds} s") from None
        if not isinstance(request, uploads_pb2.SubmitBotRequest):
            raise InvalidInput(f"the upload was cut off after {received:,} of its {size:,} bytes")
        chunk = request.chunk
        if len(chunk) > left:
            raise InvalidInput(f"the upload is longer than the {size:,} bytes in its header")
        if len(chunk) < min(left, _LEAST_CHUNK_BYTES):
            raise InvalidInput(f"each chunk but the last has at least {_LEAST_CHUNK_BYTES:,} bytes")
        received += len(chunk)
        yield chunk
