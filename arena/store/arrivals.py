"""Uploads whose last byte has come, and that are yet to be versions.

Each is in the hash `arrivals`, with its time of receipt in `arrivals:received`, and its file as it
was sent in `UploadFolder`. Whoever is finishing it renews its lease in `arrivals:leases`. Its
receipt, `arrival:ID`, outlasts it for a while, for a client that tries again.

An upload whose bytes are still coming is in `arrivals:expected`, by the last time that this was so.
If Redis is away when its last byte comes, that keeps a season from beginning without it.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from arena.files.languages import SourceKind
from arena.store.database import Command, key
from arena.store.part import Dump, StorePart, as_dict
from arena.store.values import Caller

LEASE_SECONDS = 5
_RECEIPT_SECONDS = 60 * 60


class Arrival(Struct, frozen=True):
    """All that it takes to finish an upload, whether or not its sender or any runner is there."""

    id: Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]
    caller: Caller
    bot: str
    """Its id; empty if the bot is to be registered."""
    name: str
    owner: str
    entry: str
    digest: str
    """The SHA-256 of the bytes that were sent."""
    languages: dict[str, SourceKind]
    processors: frozenset[str]
    received: float = 0
    handed_in: float = 0
    """The time that staff gave it, which counts in place of that."""
    sender: str = ""


class ArrivalReceipt(Struct, frozen=True):
    received: float
    digest: str
    new: bool
    """Whether there was no such bot when it first came."""
    pending: bool
    bot: str = ""
    hash: str = ""
    """With `bot`, the version that it became. Empty if it is pending, or was lost."""


class Arrivals(StorePart):
    transient = ("arrivals:expected", "arrivals:silent", "arrival:*")
    """A sender starts again after a restore, and so needs no receipt of a finished upload."""

    async def expect(self, id: str) -> None:
        """Note that its last byte has not come yet."""
        await self._database.run("arrivals", "expect", id)

    async def stop_expecting(self, id: str) -> None:
        await self._database.run("arrivals", "unexpect", id)

    async def add(self, arrival: Arrival, received: float | None = None) -> Arrival:
        """Note it, under a lease, and give it its time: the first, if these bytes came before."""
        encoded, new = msgspec.json.encode(arrival), int(not arrival.bot)
        time = "" if received is None else received
        kept = await self._database.run(
            "arrivals", "add", arrival.id, encoded, arrival.digest, new, time, LEASE_SECONDS
        )
        return msgspec.structs.replace(arrival, received=float(kept))

    async def renew(self, id: str) -> None:
        await self._database.run("arrivals", "renew", id, LEASE_SECONDS)

    async def claim(self) -> Arrival | None:
        """Lease the oldest of those whose lease has run out, and forget the senders gone silent."""
        if not await self._database.call("EXISTS", key("arrivals"), key("arrivals", "expected")):
            return None
        reply = await self._database.run("arrivals", "claim", LEASE_SECONDS)
        return _read_arrival(*reply) if reply else None

    async def count_failure(self, id: str) -> int:
        """Returns how many times the arena has now failed to unpack it."""
        return int(await self._database.run("arrivals", "fail", id))

    async def note_version(self, id: str, bot: str, hash: str) -> None:
        await self._database.run("arrivals", "note", id, bot, hash)

    async def remove(self, id: str, *, keep_receipt: bool) -> None:
        await self._database.run("arrivals", "remove", id, _RECEIPT_SECONDS if keep_receipt else 0)

    async def receipt(self, id: str) -> ArrivalReceipt | None:
        fields, pending = await self._database.together(
            [("HGETALL", key("arrival", id)), ("HEXISTS", key("arrivals"), id)]
        )
        if not fields:
            return None
        return msgspec.convert(fields | {"pending": bool(pending)}, ArrivalReceipt, strict=False)

    async def all(self) -> list[Arrival]:
        """Oldest first."""
        queries, decode = self.dump()
        return list(decode(*await self._database.query(queries)))

    async def count(self, received_by: float) -> int:
        """Of those that came by then, or may have."""
        sets = (key("arrivals", "received"), key("arrivals", "expected"))
        return sum(await self._database.together([("ZCOUNT", s, 0, received_by) for s in sets]))

    def dump(self) -> Dump:
        """Oldest first."""

        def decode(stored: list[str], received: list[str]) -> list[Arrival]:
            arrivals = as_dict(stored)
            return [_read_arrival(arrivals[id], time) for id, time in as_dict(received).items()]

        times = ("ZRANGE", key("arrivals", "received"), 0, -1, "WITHSCORES")
        return Dump([[("HGETALL", key("arrivals"))], [times]], decode)

    def restore(self, arrivals: Sequence[Arrival]) -> Iterator[Command]:
        """With leases that have run out, so that the first referee finishes them."""
        for each in arrivals:
            receipt = ("received", each.received, "digest", each.digest, "new", int(not each.bot))
            yield "HSET", key("arrival", each.id), *receipt
            yield "HSET", key("arrivals"), each.id, msgspec.json.encode(each)
            yield "ZADD", key("arrivals", "received"), each.received, each.id
            yield "HSET", key("arrivals", "leases"), each.id, 0


def _read_arrival(stored: str, received: str) -> Arrival:
    arrival = msgspec.json.decode(stored, type=Arrival)
    return msgspec.structs.replace(arrival, received=float(received))
