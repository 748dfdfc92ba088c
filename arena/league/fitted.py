"""What the joint fit says of a bot. Unlike the fit itself, this loads no numpy."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import hypot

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

    @property
    def provisional(self) -> bool:
        return self.error > RANKED_ERROR

    def as_version(self, version: str) -> "Fitted":
        """Itself, or else where that version starts."""
        if version == self.version:
            return self
        error = hypot(self.error, Z_95 * VERSION_SPREAD)
        return Fitted(self.bot, version, self.elo, error, group=self.group)


def anchored(ratings: Sequence[Fitted], anchor: str) -> list[Fitted]:
    """Move the anchor's group so that the anchor, if it is there, stands at the centre."""
    held = next((each for each in ratings if each.bot == anchor), None)
    return [
        replace(each, elo=each.elo - held.elo + CENTRE)
        if held and each.group == held.group
        else each
        for each in ratings
    ]


def ranked(ratings: Iterable[Fitted]) -> list[tuple[int, Fitted]]:
    """Best first, each with its place in its group: 0 if it is provisional."""
    placed: Counter[int] = Counter()
    ladder = []
    for each in sorted(ratings, key=lambda each: (-round(each.elo, 1), each.bot)):
        placed[each.group] += not each.provisional
        ladder.append((0 if each.provisional else placed[each.group], each))
    return ladder
