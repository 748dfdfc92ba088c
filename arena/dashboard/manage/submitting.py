"""Uploads that staff make for a baseline or a student, through the `Intake`."""

from typing import IO, Any

from arena.dashboard.forms import Sent
from arena.dashboard.visits import site_of
from arena.errors import Refused
from arena.files.languages import Languages, offered_by
from arena.files.uploads.archive import Packed
from arena.service.uploading import runtime
from arena.service.uploading.submission import chunks_of
from arena.v1.uploads_pb2 import UploadHeader


async def offered_languages(sent: Sent, *, dry_run: bool = False) -> Languages:
    """While no runner could try an upload, all but a dry run is refused."""
    told = await runtime.show(sent.store)
    if told.problem and not dry_run:
        raise Refused(told.problem)
    return offered_by(told.runtimes)


async def submit(sent: Sent, bot: str, packed: Packed, file: IO[bytes], **more: Any) -> None:
    header = UploadHeader(bot=bot, size=packed.size, entry=packed.entry, **more)
    await site_of(sent.request).intake.submit(sent.caller, sent.credential, header, chunks_of(file))
