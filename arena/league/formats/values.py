"""What a format is told, and what it answers. Bots are opaque ids."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from arena.games.rules import Rules
from arena.league.results import Result
from arena.league.standings import Standing


class Field(NamedTuple):
    """Who is in a season. It never changes: a withdrawn bot stays in it."""

    bots: tuple[str, ...]
    """Top seed first."""
    per_match: int
    """The entrants of one match: one for each side, or 4 under mixed seating."""
    scored_by: Rules | None = None
    """Its game, if its standings count points scored and not games won."""


Pairing = tuple[int, tuple[str, ...]]
"""A fixture to write: its round, counted from 1, and its bots in seat order."""


class Meeting(NamedTuple):
    """A fixture that has been written. One that is played again is still one meeting."""

    match: str
    round: int
    bots: tuple[str, ...]
    settled: bool = False
    result: Result | None = None
    """None until it is settled, and for one that is void or was dropped unplayed."""


class History(NamedTuple):
    """How far a season has come."""

    meetings: Sequence[Meeting] = ()
    """All of them, in the order written. Only a format that `follows_results` reads them."""
    standings: Sequence[Standing] = ()
    """The table of the whole season. A format that `reports_from_totals` may be given it."""
    withdrawn: frozenset[str] = frozenset()
    qualified: tuple[str, ...] = ()
    """What the last `Draw` said."""
    games: int = 0
    """In a match. It comes with `standings`, which do not tell what a bye is worth."""


class Draw(NamedTuple):
    """The fixtures that the results so far allow."""

    pairings: Sequence[Pairing] = ()
    qualified: tuple[str, ...] = ()
    """The seeds of a play-off. Once stored they stand, even if a group's match is voided later."""


class Line(Struct, frozen=True):
    standing: Standing
    mark: Literal["", "qualifies", "promoted", "relegated", "withdrawn"] = ""
    """What becomes of the bot if the table ends like this."""
    tie_break: float = 0.0
    """In a Swiss, the sum of its opponents' points."""


class Group(Struct, frozen=True):
    """A table: that of a group, a division or the whole field."""

    name: str
    lines: tuple[Line, ...]


class Bye(Struct, frozen=True):
    round: int
    bot: str


class Side(Struct, frozen=True):
    """One half of a tie. It has no bot while that is not known, or opposite a bye."""

    bot: str = ""
    seed: int = 0
    points: float = 0.0


class Tie(Struct, frozen=True):
    """Two bots in a bracket, of which one goes on."""

    sides: tuple[Side, Side]
    matches: tuple[str, ...] = ()
    winner: str = ""
    decided_by: Literal[
        "", "play", "extra_match", "seed", "bye", "withdrawal", "earlier_result", "attendance"
    ] = ""


class Round(Struct, frozen=True):
    """A column of a bracket. The winners of ties 2n and 2n + 1 meet in tie n of the next."""

    name: str
    ties: tuple[Tie, ...]


class Stage(Struct, frozen=True):
    """A part of a season, which has either tables or a bracket."""

    name: str
    groups: tuple[Group, ...] = ()
    byes: tuple[Bye, ...] = ()
    bracket: tuple[Round, ...] = ()


class Report(Struct, frozen=True):
    """A season as a page shows it."""

    standings: tuple[Standing, ...]
    """Every bot, best first, with the place that the format gives it: final once complete."""
    stages: tuple[Stage, ...]
