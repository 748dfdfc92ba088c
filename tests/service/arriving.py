"""An upload as a referee leaves it if it is killed just after the last byte."""

import io
import secrets
from hashlib import sha256

from arena.service.access import ORGANISER
from arena.service.uploading.arrivals import admit
from arena.store.arrivals import Arrival
from tests.files.uploads.samples import BOT, zipped


def zip_of(mark):
    return zipped({"bot.py": BOT + b"# " + mark})


async def arrive(store, folder, name, data=None, caller=ORGANISER):
    """With no `folder`, its file is never written."""
    bot, data = await admit(store, caller, name), data or zip_of(b"arrived")
    id, digest = secrets.token_hex(16), sha256(data).hexdigest()
    arrival = Arrival(id, caller, bot.id, bot.name, bot.owner, "", digest, {}, frozenset())
    arrival = await store.arrivals.add(arrival)
    if folder:
        folder.put_arrival(id, io.BytesIO(data))
    return arrival
