"""A form with a bot's files. They take the way of `arena bot submit`, through the `Intake`."""

import asyncio
import os

from starlette.datastructures import FormData
from starlette.requests import Request

from arena.dashboard.filters import segment
from arena.dashboard.forms import Done, Form, Sent
from arena.dashboard.my.bot import PATH, managed, my_bot
from arena.dashboard.my.home import home
from arena.dashboard.visits import site_of
from arena.errors import InvalidInput
from arena.files.uploads.archive import as_zip, check_size
from arena.limits import limits
from arena.service.access import require_token
from arena.service.uploading.submission import chunks_of
from arena.service.uploading.unpacking import scratch
from arena.store import Caller
from arena.v1.uploads_pb2 import UploadHeader


class _UploadForm(Form):
    async def read(self, request: Request, caller: Caller | None) -> FormData:
        """Its time of receipt is that of its last byte, however long the rest may take."""
        stated = int(request.headers.get("content-length", 0))
        check_size(stated - limits().request_bytes, limits())
        async with site_of(request).intake.delivery(require_token(caller)) as delivery:
            request.state.delivery = delivery
            return await super().read(request, caller)


async def _to_any_bot(sent: Sent) -> Done:
    return await _submit(sent, sent.text("bot"))


async def _to_this_bot(sent: Sent) -> Done:
    # If it has been renamed meanwhile, its old name must not be registered as a new bot.
    return await _submit(sent, (await managed(sent.visit)).name)


async def _submit(sent: Sent, bot: str) -> Done:
    if not (files := [(name, chosen.file) for name, chosen in sent.files("file")]):
        raise InvalidInput("choose a file first")
    intake, delivery = site_of(sent.request).intake, sent.request.state.delivery
    with scratch() as spare:
        zipped = await asyncio.to_thread(as_zip, files, spare)
        header = UploadHeader(bot=bot, size=zipped.seek(0, os.SEEK_END), entry=sent.text("entry"))
        try:
            submission = await intake.submit(
                sent.caller, sent.credential, header, chunks_of(zipped), delivery
            )
        except InvalidInput as refusal:
            raise InvalidInput(str(refusal).replace("with --entry", "under Entry file")) from None
    version = submission.version
    again = ", which is the same as before" * (version.submitted != version.received)
    return Done(f"Received version {version.label}{again}.", to=f"/my/bots/{segment(version.bot)}")


FORMS = [
    _UploadForm(path, page, act, require_token, "SubmitBot", lambda: limits().upload_bytes)
    for path, page, act in (
        ("/my/upload", home, _to_any_bot),
        (f"{PATH}/upload", my_bot, _to_this_bot),
    )
]
