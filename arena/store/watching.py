"""Reading what referees have saved, for spectators. It has no keys of its own, and never writes."""

from typing import NamedTuple

import msgspec

from arena.league import Result
from arena.league.amendments import Luck, Void
from arena.match import GameRecord
from arena.store.database import Database, key
from arena.store.values import Opening

STEPS_AT_ONCE = 500
"""So that a long match does not hold Redis up."""

_read_step = msgspec.json.Decoder(GameRecord).decode
_read_entry = msgspec.json.Decoder(Result | Void | Luck).decode


class Saved(NamedTuple):
    """The opening and the steps hold every hidden card."""

    leased: bool
    attempts: int
    """A new one may take back the last steps."""
    opening: Opening | None
    steps: list[GameRecord]


class Watching:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def in_play(self, most: int) -> dict[str, int]:
        """Up to so many matches of each referee, oldest first, and the deals that each has saved."""
        return dict(await self._database.run("in_play", most))

    async def ended(self, most: int) -> list[Result]:
        """The results among the last entries of the log, newest first."""
        entries = await self._database.call("XREVRANGE", key("log"), "+", "-", "COUNT", most)
        read = (_read_entry(fields["entry"]) for _, fields in entries)
        return [entry for entry in read if isinstance(entry, Result)]

    async def saved(self, match: str, first: int) -> Saved:
        """With up to `STEPS_AT_ONCE` steps, from that index on."""
        last = first + STEPS_AT_ONCE - 1
        leased, attempts, opening, steps = await self._database.run("watch", match, first, last)
        return Saved(
            bool(leased),
            int(attempts),
            msgspec.json.decode(opening, type=Opening) if opening else None,
            list(map(_read_step, steps)),
        )
