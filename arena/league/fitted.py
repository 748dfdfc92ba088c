"""What the joint fit says of a bot. Unlike the fit itself, this loads no numpy."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import floor, hypot, inf, log10

from msgspec import Struct
from msgspec.structs import replace

from arena.league.strength import Z_95

CENTRE = 1500.0
"""The rating of the anchor, or else the field's mean."""
BOT_SPREAD = 400.0
"""Before any game, the standard deviation of a bot's rating."""
VERSION_SPREAD = 200.0
"""And that of a new version's, from its predecessor's."""
RANKED_ERROR = 50.0
"""With a wider error a version is provisional, or uploading one bot often would buy a place."""
RANKED_GAMES = 100
"""Likewise with fewer games, where points rank: they have no scale on which to fix an error."""


class FittedVersion(Struct, frozen=True, array_like=True):
    """One of a bot's versions, in Elo or in points. An error is half a 95% interval."""

    label: str
    games: int
    rating: float
    error: float
    change: float | None = None
    """From the version that first played before it, if one did."""
    change_error: float | None = None


class Points(Struct, frozen=True, array_like=True):
    """What a version scores above the field's mean, in a deal or else in a game."""

    mean: float
    error: float
    """Half its 95% interval."""
    in_field: bool
    versions: tuple[FittedVersion, ...] = ()
    """As in `Fitted`."""


class Fitted(Struct, frozen=True, array_like=True):
    """A bot's current version. The defaults are those of a bot that has never played."""

    bot: str
    version: str
    elo: float = CENTRE
    error: float = Z_95 * BOT_SPREAD
    """Half the 95% interval of its distance from the field's mean."""
    games: int = 0
    group: int = 1
    """From 1, the largest. No chain of games joins two groups, so they cannot be compared."""
    in_field: bool = False
    """Whether it counts towards its group's mean."""
    points: Points | None = None
    """With these, it is ranked by them."""
    versions: tuple[FittedVersion, ...] = ()
    """All of the bot's that have played, oldest first; or none, if this is the only one."""

    @property
    def provisional(self) -> bool:
        return self.games < RANKED_GAMES if self.points else self.error > RANKED_ERROR

    def as_version(self, version: str) -> "Fitted":
        """Itself, or else where that version starts."""
        if version == self.version:
            return self
        error = hypot(self.error, Z_95 * VERSION_SPREAD)
        return Fitted(self.bot, version, self.elo, error, group=self.group)


def decimals(errors: Iterable[float]) -> int:
    """How many places show two figures of the least of these."""
    return min(max(1 - floor(log10(min(filter(None, errors), default=1))), 0), 6)


def anchored(ratings: Sequence[Fitted], anchor: str) -> list[Fitted]:
    """Move the anchor's group so that the anchor, if it is there, has the centre and 0 points."""
    held = next((each for each in ratings if each.bot == anchor), None)
    return [_moved(each, held) if held and each.group == held.group else each for each in ratings]


def _moved(rating: Fitted, anchor: Fitted) -> Fitted:
    points = rating.points
    if points and anchor.points:
        zero = anchor.points.mean
        points = replace(points, mean=points.mean - zero, versions=_less(points.versions, zero))
    versions = _less(rating.versions, anchor.elo - CENTRE)
    return replace(rating, elo=rating.elo - anchor.elo + CENTRE, points=points, versions=versions)


def _less(versions: Iterable[FittedVersion], amount: float) -> tuple[FittedVersion, ...]:
    return tuple(replace(each, rating=each.rating - amount) for each in versions)


def ranked(ratings: Iterable[Fitted]) -> list[tuple[int, Fitted]]:
    """Best first, each with its place in its group: 0 if it is provisional."""
    placed: Counter[int] = Counter()
    ladder = []
    for each in sorted(ratings, key=_merit):
        placed[each.group] += not each.provisional
        ladder.append((0 if each.provisional else placed[each.group], each))
    return ladder


def _merit(rating: Fitted) -> tuple[float, float, str]:
    points = round(rating.points.mean, 6) if rating.points else -inf
    return -points, -round(rating.elo, 1), rating.bot
