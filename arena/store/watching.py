"""Reading what referees have saved, for spectators. It has no keys of its own, and never writes."""

from typing import NamedTuple

import msgspec

from arena.league import Result
from arena.match import GameRecord
from arena.store.database import Database
from arena.store.results import Results
from arena.store.values import Opening

_STEPS_AT_ONCE = 500
"""So that a long match does not hold Redis up."""

_read_step = msgspec.json.Decoder(GameRecord).decode


class Saved(NamedTuple):
    """The opening and the steps hold every hidden card."""

    leased: bool
    attempts: int
    opening: Opening | None
    steps: list[GameRecord]


class Watching:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def in_play(self, most: int) -> dict[str, int]:
        """Up to so many matches of each referee, oldest first, with how many deals each has."""
        return dict(await self._database.run("in_play", most))

    async def ended(self, most: int) -> list[Result]:
        """The results among the last entries of the log, newest first."""
        return await Results(self._database).latest(most)

    async def saved(self, match: str, known: Saved | None = None) -> Saved:
        """What is `known` is not read again, unless a new attempt may have taken some back."""
        while True:
            steps = known.steps if known else []
            leased, attempts, opening, more = await self._database.run(
                "watch", match, len(steps), len(steps) + _STEPS_AT_ONCE - 1
            )
            if known and steps and int(attempts) != known.attempts:
                known = None
                continue
            known = Saved(
                bool(leased),
                int(attempts),
                msgspec.json.decode(opening, type=Opening) if opening else None,
                [*steps, *map(_read_step, more)] if more else steps,
            )
            if len(more) < _STEPS_AT_ONCE:
                return known
