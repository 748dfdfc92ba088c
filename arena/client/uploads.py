"""The calls about uploaded bots."""

import dataclasses
import itertools
import secrets
import time
from collections.abc import Callable
from datetime import datetime
from os import PathLike
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryFile
from typing import IO

import grpc

from arena.client.connection import BaseClient
from arena.errors import ArenaError, Refused, Unavailable
from arena.files.languages import Languages, offered_by
from arena.files.uploads.archive import pack
from arena.limits import Limits, limits
from arena.v1 import uploads_pb2
from arena.v1.uploads_pb2_grpc import UploadServiceStub
from arena.wire.arguments import text, timestamp
from arena.wire.plain import plain
from arena.wire.tls import Mismatch

Progress = Callable[[int, int], object]

_LEAST_CHUNK_BYTES, _MOST_CHUNK_BYTES = 32 * 1024, 256 * 1024
_CHUNK_SECONDS = 0.5
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.2, 2.0
_NO_UPLOADS = "this arena takes no uploads for now"
_SEE_VERSIONS = "`arena bot versions` shows whether it arrived"


class UploadCalls(BaseClient):
    """With a bot's own token, the bot's name may be left out."""

    def submit(
        self,
        path: str | PathLike[str],
        bot: str = "",
        *,
        entry: str = "",
        handed_in: datetime | None = None,
        sent_by: str = "",
        progress: Progress = lambda received, size: None,
        patience: float = 300.0,
        waiting: Callable[[Unavailable], object] = lambda error: None,
    ) -> uploads_pb2.Submission:
        """Upload a source file, an executable, a folder or a zip. It does not wait for the trial.

        `progress` is told how many bytes have arrived, and of how many. If the arena goes away
        once it has been reached, the same submission is tried again for `patience` seconds, and
        `waiting` is told of each failure.

        Staff can say when it was `handed_in` somewhere else, and which student it was `sent_by`.
        """
        header = uploads_pb2.UploadHeader(
            bot=text(bot),
            id=secrets.token_hex(16),
            handed_in=timestamp(handed_in, "the time of handing in") if handed_in else None,
            sent_by=text(sent_by),
        )
        try:
            with TemporaryFile() as file:
                packed = pack(Path(path).expanduser(), file, text(entry), *self.upload_limits())
                header.size, header.entry = packed.size, packed.entry
                return self._deliver(header, file, progress, patience, waiting)
        except OSError as error:
            raise Refused(f"cannot pack the upload in a temporary file: {error.strerror}") from None

    def upload_limits(self) -> tuple[Limits, Languages]:
        """The arena's limits and languages, by which an upload is packed."""
        told = self.runtime()
        return dataclasses.replace(limits(), **plain(told.limits)), offered_by(told.runtimes)

    def version(self, bot: str, version: str) -> uploads_pb2.Version:
        """By its label or its hash, with what it printed in its trial."""
        request = uploads_pb2.GetVersionRequest(bot=text(bot), version=text(version))
        return self._read(lambda channel: UploadServiceStub(channel).GetVersion, request).version

    def versions(self, bot: str = "") -> list[uploads_pb2.Version]:
        """The last to be submitted comes last."""
        request = uploads_pb2.ListVersionsRequest(bot=text(bot))
        answer = self._read(lambda channel: UploadServiceStub(channel).ListVersions, request)
        return list(answer.versions)

    def logs(self, bot: str = "", *, match: str = "") -> list[uploads_pb2.Log]:
        """What it printed in its latest games, or in one match, once that has ended."""
        request = uploads_pb2.GetLogsRequest(bot=text(bot), match=text(match))
        return list(self._read(lambda channel: UploadServiceStub(channel).GetLogs, request).logs)

    def roll_back(self, bot: str = "", version: str = "") -> uploads_pb2.Version:
        """Make current a version that has passed: by default, the one before the current one."""
        request = uploads_pb2.RollBackRequest(bot=text(bot), version=text(version))
        return self._write(lambda channel: UploadServiceStub(channel).RollBack, request).version

    def allow_practice(
        self, bot: str = "", *, allowed: bool = True
    ) -> uploads_pb2.AllowPracticeResponse:
        """Say whether others may play against its upload on the site."""
        request = uploads_pb2.AllowPracticeRequest(bot=text(bot), allowed=allowed)
        return self._write(lambda channel: UploadServiceStub(channel).AllowPractice, request)

    def retire(self, bot: str = "") -> str:
        """Take a bot out of play for good. Returns its name."""
        request = uploads_pb2.RetireBotRequest(bot=text(bot))
        return self._write(lambda channel: UploadServiceStub(channel).RetireBot, request).bot

    def runtime(self) -> uploads_pb2.GetRuntimeResponse:
        request = uploads_pb2.GetRuntimeRequest()
        return self._read(lambda channel: UploadServiceStub(channel).GetRuntime, request)

    def _deliver(
        self,
        header: uploads_pb2.UploadHeader,
        file: IO[bytes],
        progress: Progress,
        patience: float,
        waiting: Callable[[Unavailable], object],
    ) -> uploads_pb2.Submission:
        attempts = itertools.count()

        def attempt(channel: grpc.Channel) -> uploads_pb2.Submission:
            again = next(attempts)
            file.seek(0)
            try:
                return self._send(channel, header, file, progress)
            except grpc.RpcError as error:
                # After a restart, a referee may be up before any runner is.
                refused = error.code() == grpc.StatusCode.FAILED_PRECONDITION
                if again and refused and (error.details() or "").startswith(_NO_UPLOADS):
                    raise Unavailable(error.details()) from None
                raise

        deadline, pause = None, _FIRST_PAUSE_SECONDS
        while True:
            try:
                return self._retrying(attempt)
            except Unavailable as error:
                deadline = deadline or time.monotonic() + patience
                if isinstance(error, Mismatch) or time.monotonic() >= deadline:
                    cause = str(error).removesuffix(".")
                    raise Unavailable(f"{cause}; {_SEE_VERSIONS}") from None
                waiting(error)
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _send(
        self,
        channel: grpc.Channel,
        header: uploads_pb2.UploadHeader,
        file: IO[bytes],
        progress: Progress,
    ) -> uploads_pb2.Submission:
        """Chunks are sent as answers come, so none goes before the header has been accepted."""
        outbox: SimpleQueue[uploads_pb2.SubmitBotRequest | None] = SimpleQueue()
        outbox.put(uploads_pb2.SubmitBotRequest(header=header))
        call = UploadServiceStub(channel).SubmitBot(
            iter(outbox.get, None), metadata=self.endpoint.metadata
        )
        response, began = uploads_pb2.SubmitBotResponse(), 0.0
        try:
            for response in call:
                progress(response.received_bytes, header.size)
                if response.HasField("submission"):
                    continue
                began = began or time.monotonic()
                chunk = _chunk_bytes(response.received_bytes, time.monotonic() - began)
                while file.tell() < min(response.received_bytes + 2 * chunk, header.size):
                    outbox.put(uploads_pb2.SubmitBotRequest(chunk=file.read(chunk)))
        finally:
            call.cancel()
            outbox.put(None)
        if not response.HasField("submission"):
            raise ArenaError("the arena ended the upload without saying what became of it")
        return response.submission


def _chunk_bytes(received: int, seconds: float) -> int:
    """The referee lets about one chunk be on its way, so small ones would waste a distant link.

    On a slow one, keepalive pings would wait behind a large chunk until they ended the connection.
    """
    at_this_rate = int(received * _CHUNK_SECONDS / max(seconds, 0.001))
    return max(_LEAST_CHUNK_BYTES, min(at_this_rate, _MOST_CHUNK_BYTES))
