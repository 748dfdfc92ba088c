"""All that the joint fit needs to know of some matches, as sums of whole numbers.

So the order of the results cannot matter, one can be taken back exactly, and adding one costs the
same however many came before.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import combinations, combinations_with_replacement
from operator import add

from msgspec import Struct

from arena.league.contests import Contest, contests, worth_of_a_contest
from arena.league.results import Entrant, Luck, Result

UNITS = 1_000
"""Games, scores and luck are counted in thousandths of a game."""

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
        ids = [_id(entrant) for entrant in result.entrants]
        sides = 2 if result.mixed else len(ids)
        weight = 2 * int(UNITS * worth_of_a_contest(sides) / 2)  # Even, for the sake of a draw.
        figures: defaultdict[str, Sums] = defaultdict(lambda: [0, 0, 0])
        games: defaultdict[int, set[int]] = defaultdict(set)
        for contest in contests(result):
            both = contest.ours, contest.theirs
            ours, theirs = ("+".join(sorted(ids[each] for each in side)) for side in both)
            score, lucky = contest.score, _luck_of(contest, luck, sides) if luck else 0.0
            if theirs < ours:
                ours, theirs, score, lucky = theirs, ours, 1 - score, -lucky
            pairing = figures[f"{ours} {theirs}"]
            pairing[0] += weight
            pairing[1] += round(weight * score)
            pairing[2] += round(weight * lucky)
            for each in contest.ours + contest.theirs:
                games[each].add(contest.game)
        for name, own in figures.items():
            products = [a * b for a, b in combinations_with_replacement(own, 2)]
            self._add_sums(name, [times * each for each in (1, *own, *products)])
        members = {name: set(name.split()) for name in figures}
        for one, other in combinations(sorted(figures), 2):
            # Contests with no side in common are as good as independent, and are most of them.
            if sides > 3 and members[one].isdisjoint(members[other]):
                continue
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


def _id(entrant: Entrant) -> str:
    """A label may be long, and may hold any character."""
    return f"{entrant.bot}.{blake2b(entrant.version.encode(), digest_size=5).hexdigest()}"


def _luck_of(contest: Contest, luck: Luck, sides: int) -> float:
    """An entrant's luck is its mean over its contests. This undoes that."""
    shares = luck.games[contest.game]
    lead = shares[contest.ours[0]] - shares[contest.theirs[0]]
    return lead * (sides - 1) / sides
