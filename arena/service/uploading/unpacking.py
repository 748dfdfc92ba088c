"""Making a canonical zip of what was sent, in files that have no name and so are never left."""

import asyncio
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO

import msgspec

from arena.errors import InvalidInput, OverLimit, Unavailable, quoted
from arena.files.languages import Languages, require_offered
from arena.files.uploads.archive import Packed
from arena.store.arrivals import Arrival

_REPACK_SECONDS = 600
_REFUSALS = {kind.__name__: kind for kind in (InvalidInput, OverLimit)}


class Crashed(Unavailable):
    """The process that unpacks gave no verdict."""


@contextmanager
def scratch() -> Iterator[IO[bytes]]:
    try:
        with TemporaryFile() as file:
            yield file
    except OSError as error:
        raise Unavailable(f"the arena cannot take in an upload: {error.strerror}") from None


async def unpack(arrival: Arrival, sent: IO[bytes], canonical: IO[bytes]) -> Packed:
    """Refuse what the runners, as they were when it came, could not run."""
    packed = await _repack(sent, canonical, arrival.entry, arrival.languages)
    require_offered(packed.entry, arrival.languages)
    if packed.processor and packed.processor not in arrival.processors:
        raise InvalidInput(
            f"{quoted(packed.entry)} is a program for {packed.processor}, and this arena's runners "
            f"are {' and '.join(sorted(arrival.processors))}: build it for that"
        )
    return packed


async def _repack(sent: IO[bytes], canonical: IO[bytes], entry: str, known: Languages) -> Packed:
    """In a process, since a thread that parses a zip or Python would hold up the tables."""
    sent.flush()
    files = (sent.fileno(), canonical.fileno())
    wanted = msgspec.json.encode((entry, known)).decode()
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "arena.files.uploads", *map(str, files), wanted),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        pass_fds=files,
    )
    try:
        async with asyncio.timeout(_REPACK_SECONDS):
            printed, _ = await process.communicate()
    except TimeoutError:
        raise OverLimit(f"the upload took over {_REPACK_SECONDS} s to unpack") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        raise Crashed("the arena failed to unpack the upload: see its log")
    told = json.loads(printed)
    if "error" in told:
        raise _REFUSALS[told["error"]](told["why"])
    return Packed(**told)
