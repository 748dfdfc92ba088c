"""The runners, their slots, and the tickets with which they play for uploaded bots.

A slot holds a match or a trial. A match takes its slot with its lease, and gives it up with it.
"""

import secrets
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import msgspec

from arena.store.database import key
from arena.store.part import StorePart
from arena.store.referees import read_leases
from arena.store.tokens import hashed
from arena.store.values import Caller, Lease

TICKET_PREFIX = "ticket_"
_read_runtime = msgspec.json.Decoder().decode


class LiveRunner(NamedTuple):
    """A runner whose heartbeat has not run out."""

    id: str
    name: str
    slots: int
    taken: int
    runtime: dict[str, Any]
    problem: str
    """Why it has no slots, if that is not because it is stopping."""
    tables: int = 0
    """How many of its matches it referees itself."""
    counts: str = ""
    """Its counters for the metrics, in JSON."""


class AssignedMatch(NamedTuple):
    """A match that holds one of a runner's slots."""

    lease: Lease
    referee: str
    """The address. Empty if the runner is to referee it."""
    uploads: dict[str, str]
    """Each uploaded bot of the match, and the hash by which it plays."""


class Runners(StorePart):
    transient = ("runners", "runner:*", "tickets")

    async def beat(
        self,
        runner: str,
        name: str,
        slots: int,
        runtime: Mapping[str, Any],
        problem: str = "",
        counts: bytes = b"",
    ) -> None:
        """Keep a runner live for `LEASE_SECONDS`. With no slots it keeps only what it has."""
        languages = " ".join(runtime.get("languages", ()))
        details = name, slots, msgspec.json.encode(runtime), problem, languages, counts
        await self._database.run("runners", "beat", runner, *details)

    async def live(self) -> list[LiveRunner]:
        rows = await self._database.run("live_runners")
        return [
            LiveRunner(id, name, int(slots), taken, _read_runtime(runtime), *rest)
            for id, taken, name, slots, runtime, *rest in rows
        ]

    async def slots(self) -> int:
        """Of all that are live, whether taken or free."""
        return sum(runner.slots for runner in await self.live())

    async def assigned(self, runner: str, after: int, wait: float = 0) -> list[AssignedMatch]:
        """The runner's matches with a fence above `after`, waiting so long for the first."""
        entries = await read_leases(self._database, key("runner", runner, "leases"), after, wait)
        return [
            AssignedMatch(lease, fields["referee"], msgspec.json.decode(fields["uploads"]))
            for lease, fields in entries
        ]

    async def holds(self, lease: Lease) -> bool:
        return bool(await self.referee_of(lease))

    async def referee_of(self, lease: Lease) -> str:
        """The id of the referee or runner that holds the lease; empty if it has ended."""
        return str(await self._database.run("holder", *lease))

    async def ticket(self, lease: Lease, bot: str) -> str | None:
        """A token with which to play for the bot in this lease.

        None if the lease has ended, or if the bot does not play by an upload in it.
        """
        ticket = TICKET_PREFIX + secrets.token_urlsafe(32)
        bearer = msgspec.json.encode(Caller("ticket", bot, match=lease.match, fence=lease.fence))
        issued = await self._database.run("runners", "ticket", *lease, bot, hashed(ticket), bearer)
        return ticket if issued else None

    async def bearer(self, ticket: str) -> Caller | None:
        stored = await self._database.call("HGET", key("tickets"), hashed(ticket))
        return msgspec.json.decode(stored, type=Caller) if stored else None

    async def give_up(self, lease: Lease, failure: str) -> None:
        """Queue a match again, whose runner failed it more than `LEASE_SECONDS` ago.

        That counts against the match only if the runner has lived on, and still offers slots.
        """
        await self._database.run("runners", "give_up", *lease, failure)

    async def expire(self, runners: Iterable[str]) -> None:
        """Treat runners that are known to be dead as if their heartbeats had run out."""
        await self._database.run("runners", "expire", *runners)

    async def reap(self) -> list[tuple[str, int]]:
        """Strike off the runners that have gone silent, and queue their matches again.

        Returns the name of each, and how many matches it had.
        """
        return list(map(tuple, await self._database.run("runners", "reap")))

    async def leave(self, runner: str) -> None:
        """Strike off a runner that is stopping, and queue again the matches that it still holds."""
        await self._database.run("runners", "leave", runner)
