"""All that the joint fit needs to know of some matches, as sums of whole numbers.

So the order of the results cannot matter, one can be taken back exactly, and adding one costs the
same however many came before.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import combinations, combinations_with_replacement
from operator import add
from typing import NamedTuple

from msgspec import Struct

from arena.games.rules import Rules
from arena.league.contests import Contest, contest_weight, contests
from arena.league.points import leads
from arena.league.results import Entrant, Luck, Result

UNITS = 1_000
"""Games, scores and luck are counted in thousandths of a game."""
FINER = 1_000
"""Points are counted so much more finely, as a game may give them to six places."""

Sums = list[int]


class PlayedVersion(Struct, frozen=True, array_like=True):
    """What one version of a bot has played."""

    bot: str
    label: str
    first: float
    last: float
    """When its first and its last match began."""
    matches: int
    games: int

    def plus(self, more: "PlayedVersion") -> "PlayedVersion":
        span = min(self.first, more.first), max(self.last, more.last)
        counts = self.matches + more.matches, self.games + more.games
        return PlayedVersion(self.bot, self.label, *span, *counts)


class _Counted(NamedTuple):
    contest: Contest
    weight: int
    score: int
    their_score: int
    luck: int


@dataclass
class Evidence:
    versions: dict[str, PlayedVersion] = field(default_factory=dict)
    """By a short id."""
    sums: dict[str, Sums] = field(default_factory=dict)
    """A *pairing* is two sides, written with the ids of their versions: `a b`, or `a+b c+d`.

    A match gives each of its pairings three figures: games, the first side's score, and its luck.
    Under `P` are summed 1, those three, and their six products. Under `P|Q` are the nine products
    of P's with Q's. From these the scatter of the matches can be found, around any ratings at all.
    """

    def add(self, result: Result, luck: Luck | None = None, times: int = 1) -> None:
        """With `times` at -1, take it back."""
        sides = 2 if result.mixed else len(result.entrants)
        weight = 2 * int(UNITS * contest_weight(sides) / 2)  # Even, for the sake of a draw.
        counted = []
        for contest in contests(result):
            score = round(weight * contest.score)
            lucky = round(weight * _luck_of(contest, luck, sides)) if luck else 0
            counted.append(_Counted(contest, weight, score, weight - score, lucky))
        self._add_together(result, counted, times)

    def _add_together(self, result: Result, counted: Iterable[_Counted], times: int) -> None:
        """Some contests of a match, which may have more in common than their bots."""
        ids = [_id(entrant) for entrant in result.entrants]
        figures: defaultdict[str, Sums] = defaultdict(lambda: [0, 0, 0])
        games: defaultdict[int, set[int]] = defaultdict(set)
        for contest, weight, score, their_score, lucky in counted:
            sides = contest.ours, contest.theirs
            ours, theirs = ("+".join(sorted(ids[each] for each in side)) for side in sides)
            if theirs < ours:
                ours, theirs, score, lucky = theirs, ours, their_score, -lucky
            pairing = figures[f"{ours} {theirs}"]
            pairing[0] += weight
            pairing[1] += score
            pairing[2] += lucky
            for each in contest.ours + contest.theirs:
                games[each].add(contest.game)
        for name, own in figures.items():
            products = [a * b for a, b in combinations_with_replacement(own, 2)]
            self._add_sums(name, [times * each for each in (1, *own, *products)])
        members, mixed = {name: set(name.split()) for name in figures}, result.mixed
        for one, other in combinations(sorted(figures), 2):
            # Contests with no bot in common are as good as independent, and may be very many.
            if mixed or not members[one].isdisjoint(members[other]):
                products = [times * a * b for a in figures[one] for b in figures[other]]
                self._add_sums(f"{one}|{other}", products)
        for each, played in games.items():
            entrant, span = result.entrants[each], (result.began, result.began)
            version = PlayedVersion(entrant.bot, entrant.version, *span, times, times * len(played))
            self._add_version(ids[each], version)

    def add_luck(self, result: Result, luck: Luck) -> None:
        """Take the luck out of a result that has been added."""
        self.add(result, times=-1)
        self.add(result, luck)

    def update(self, more: "Evidence") -> None:
        for id, version in more.versions.items():
            self._add_version(id, version)
        for name, sums in more.sums.items():
            self._add_sums(name, sums)

    def _add_version(self, id: str, more: PlayedVersion) -> None:
        self.versions[id] = self.versions[id].plus(more) if id in self.versions else more

    def _add_sums(self, name: str, more: Sums) -> None:
        self.sums[name] = list(map(add, self.sums[name], more)) if name in self.sums else more


@dataclass(kw_only=True)
class PointsEvidence(Evidence):
    """The three figures are deals, the first side's lead in points, and its luck in points.

    Each round of the seats counts as a match, so that one long match shows its own scatter. Games
    that share their cards are always in the same round.
    """

    rules: Rules

    def add(self, result: Result, luck: Luck | None = None, times: int = 1) -> None:
        rounds: defaultdict[int, list[_Counted]] = defaultdict(list)
        for contest, points, deals in leads(result, self.rules):
            lucky = 0.0
            if luck and luck.points:
                dealt = luck.points[contest.game]
                lucky = dealt[contest.ours[0]] - dealt[contest.theirs[0]]
            lead, lucky = round(UNITS * FINER * points), round(UNITS * FINER * lucky)
            counted = _Counted(contest, UNITS * deals, lead, -lead, lucky)
            rounds[contest.game // self.rules.sides].append(counted)
        for each in rounds.values():
            self._add_together(result, each, times)


def _id(entrant: Entrant) -> str:
    """A label may be long, and may hold any character."""
    return f"{entrant.bot}.{blake2b(entrant.version.encode(), digest_size=5).hexdigest()}"


def _luck_of(contest: Contest, luck: Luck, sides: int) -> float:
    """An entrant's luck is its mean over its contests. This undoes that."""
    shares = luck.games[contest.game]
    lead = shares[contest.ours[0]] - shares[contest.theirs[0]]
    return lead * (sides - 1) / sides
