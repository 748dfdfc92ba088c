"""A match from its lease to its record. A write returns False if its lease has been lost."""

from collections.abc import Sequence
from sys import maxsize
from typing import NamedTuple

import msgspec

from arena.league import Result
from arena.match import GameRecord, unpack_record
from arena.store.database import key
from arena.store.part import StorePart
from arena.store.results import pack_result
from arena.store.seasons import read_fixture
from arena.store.values import Lease, Opening, Progress

_STEPS_AT_ONCE = 500
"""So that a long match does not hold Redis up."""
_read_step = msgspec.json.Decoder(GameRecord).decode


class SavedMatch(NamedTuple):
    """The opening and the steps hold every hidden card."""

    leased: bool
    attempts: int
    opening: Opening | None
    steps: list[GameRecord]


class Matches(StorePart):
    transient = ("match:*",)
    """A match that has not ended starts again."""

    async def open(self, lease: Lease, *, saved: bool = True) -> Progress | None:
        """Without `saved`, the opening and the steps are left unread, in case they cannot be."""
        if not (reply := await self._database.run("open", *lease)):
            return None
        fixture, attempts, opening, steps, now, uploads, given_back_ms = reply
        return Progress(
            read_fixture(lease.match, fixture),
            int(attempts),
            msgspec.json.decode(opening, type=Opening) if opening and saved else None,
            [_read_step(step) for step in steps if saved],
            float(now),
            msgspec.json.decode(uploads),
            int(given_back_ms),
        )

    async def begin(self, lease: Lease, attempt: int, opening: Opening, steps_kept: int) -> bool:
        """Store what the cards of this attempt follow from, before any is dealt."""
        encoded = msgspec.json.encode(opening)
        return bool(await self._database.run("begin", *lease, attempt, encoded, steps_kept))

    async def save(
        self,
        lease: Lease,
        index: int,
        step: GameRecord,
        *,
        for_good: bool = True,
        given_back_ms: int = 0,
    ) -> bool:
        """A step that is not `for_good` may yet be played again, and so is no sign of progress."""
        encoded = msgspec.json.encode(step)
        arguments = index, encoded, int(for_good), given_back_ms
        return bool(await self._database.run("save", *lease, *arguments))

    async def finish(
        self, lease: Lease, attempts: int, result: Result, packed: bytes, *, keep_seconds: int = 0
    ) -> bool:
        """Store the `packed` record, log the result and free the tables, all at once and only once.

        The record expires after `keep_seconds`, unless that is 0. True if this is the result that
        stands, whether this call stored it or an earlier one.
        """
        entry = pack_result(result)
        return bool(
            await self._database.run("finish", *lease, attempts, entry, packed, keep_seconds)
        )

    async def release(self, lease: Lease, failure: str = "") -> None:
        """Queue the match again. With a `failure`, that counts against the match."""
        await self._database.run("release", *lease, failure)

    async def playing(self, matches: Sequence[str]) -> list[bool]:
        reads = (("HEXISTS", key("match", match), "fence") for match in matches)
        return list(map(bool, await self._database.read(*reads)))

    async def record(self, match: str) -> bytes | None:
        packed = await self._database.call("GET", key("record", match), raw=True)
        return unpack_record(packed) if packed else None

    async def record_kept_for(self, match: str) -> int:
        """The seconds until its record expires; 0 if it never does."""
        left = int(await self._database.call("TTL", key("record", match)))
        return 0 if left == -1 else max(left, 1)

    async def in_play(self, most: int = maxsize) -> dict[str, int]:
        """Up to so many matches of each referee, oldest first, with how many deals each has."""
        return dict(await self._database.run("in_play", most))

    async def saved(self, match: str, known: SavedMatch | None = None) -> SavedMatch:
        """What is `known` is not read again, unless a new attempt may have taken some back."""
        while True:
            steps = known.steps if known else []
            first, last = len(steps), len(steps) + _STEPS_AT_ONCE - 1
            (leased, attempts, opening), more = await self._database.read(
                ("HMGET", key("match", match), "fence", "attempts", "opening"),
                ("LRANGE", key("match", match, "steps"), first, last),
            )
            if known and steps and int(attempts or 0) != known.attempts:
                known = None
                continue
            known = SavedMatch(
                bool(leased),
                int(attempts or 0),
                msgspec.json.decode(opening, type=Opening) if opening else None,
                [*steps, *map(_read_step, more)] if more else steps,
            )
            if len(more) < _STEPS_AT_ONCE:
                return known
