"""What a bot has done in a league, for its page, in a space that does not grow with its games."""

from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from arena.league.contests import contests
from arena.league.elo import BotRatings, Rating, rate, rating_before
from arena.league.results import Conduct, Result

MOST_POINTS = 100
MOST_MATCHES = 20

_COLUMNS = {1.0: "won", 0.5: "drawn", 0.0: "lost"}


class Point(NamedTuple):
    at: int
    """In seconds since 1970."""
    elo: float


class EloChange(NamedTuple):
    """What a match added to one entrant's running Elo."""

    entrant: int
    elo: float
    games: int


class Lapses(Struct):
    """What one version has been charged."""

    faults: int = 0
    kinds: dict[str, int] = {}
    """Those of its faults whose kind was kept."""
    forfeits: int = 0
    """In games."""


class Career(Struct):
    points: list[Point] = []
    """Its running Elo, from its first rated match to now, at evenly spaced changes."""
    matches: list[str] = []
    """Its latest, newest first, whether rated or not."""
    changes: int = 0
    stride: int = 1
    """How many changes lie between two points."""
    conduct: Conduct = Conduct()
    faults: int = 0
    lapses: dict[str, Lapses] = {}
    """By version, for those that have any."""

    def played(self, match: str) -> None:
        self.matches = [match, *self.matches[: MOST_MATCHES - 1]]

    def count(self, result: Result, entrant: int, times: int) -> None:
        """With `times` at -1, take it back."""
        self.faults += times * result.faults[entrant]
        if result.conduct:
            self.conduct = self.conduct.plus(result.conduct[entrant], times)
        forfeits = sum(game.forfeited_by(entrant) for game in result.games)
        if forfeits or result.faults[entrant]:
            own = self.lapses.setdefault(version := result.entrants[entrant].version, Lapses())
            own.faults += times * result.faults[entrant]
            own.forfeits += times * forfeits
            for kind, count in result.fault_kinds[entrant].items() if result.fault_kinds else ():
                own.kinds[kind] = own.kinds.get(kind, 0) + times * count
            if not (own.faults or own.forfeits):
                del self.lapses[version]

    def moved(self, at: float, elo: float) -> None:
        if (self.changes - 1) % self.stride:
            self.points.pop()  # It was there only for being the latest.
        if len(self.points) == MOST_POINTS:
            self.points, self.stride = self.points[::2], self.stride * 2
        self.points.append(Point(int(at), round(elo, 1)))
        self.changes += 1


def games_by_opponent(result: Result) -> Counter[tuple[str, str, str]]:
    """Its rated games, by bot, opponent, and won, drawn or lost."""
    bots = [entrant.bot for entrant in result.entrants]
    met: Counter[tuple[str, str, str]] = Counter()
    for _, ours, theirs, score in contests(result):
        for one in ours:
            for other in theirs:
                met[bots[one], bots[other], _COLUMNS[score]] += 1
                met[bots[other], bots[one], _COLUMNS[1 - score]] += 1
    return met


def rate_noting_changes(ladder: dict[str, BotRatings], result: Result) -> list[EloChange]:
    """Rate a result, and say what that changed."""
    before = [rating_before(ladder, entrant) for entrant in result.entrants]
    rate(ladder, result)
    after = [rating_before(ladder, entrant) for entrant in result.entrants]
    return [
        EloChange(entrant, new.elo - old.elo, new.games - old.games)
        for entrant, (old, new) in enumerate(zip(before, after, strict=True))
        if new.games > old.games
    ]


def unrate(ladder: dict[str, BotRatings], result: Result, changes: list[EloChange]) -> None:
    """Give back what a result moved. Later matches keep what they moved."""
    for change in changes:
        entrant = result.entrants[change.entrant]
        versions = ladder[entrant.bot].versions
        rating = versions[entrant.version]
        versions[entrant.version] = Rating(rating.elo - change.elo, rating.games - change.games)
