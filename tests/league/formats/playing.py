"""A season played on paper, as the scheduler would drive its format."""

from collections import Counter
from itertools import combinations

from arena.league import Entrant, GameResult, Result
from arena.league.formats import Field, History, Meeting
from arena.league.formats.placing import table_of

SIZES = [*range(2, 34), 47, 64, 65, 120, 199, 200]
"""Every small field, and large ones that are odd, even and about a power of two."""


def field_of(size, per_match=2):
    """A bot's name is its seed, from 1."""
    return Field(tuple(str(seed) for seed in range(1, size + 1)), per_match)


def result_of(bots, places):
    game = GameResult(tuple(places), (0,) * len(bots), 1, True)
    entrants = tuple(Entrant(bot, "") for bot in bots)
    return Result("", "", "", entrants, (game,), (0,) * len(bots), 0, 0, "")


def by_seed(bots):
    return result_of(bots, [sorted(bots, key=int).index(bot) + 1 for bot in bots])


def upset(bots):
    return result_of(bots, by_seed(bots).games[0].places[::-1])


def level(bots):
    return result_of(bots, (1, 1))


def by_chance(random):
    return lambda bots: random.choice([by_seed, by_seed, upset, upset, level, lambda _: None])(bots)


def meetings_of(fixtures):
    return Counter(frozenset(pair) for bots in fixtures for pair in combinations(bots, 2))


class Season:
    def __init__(self, format, size, per_match=2):
        self.format, self.field = format, field_of(size, per_match)
        format.check(self.field)
        self.meetings, self.withdrawn, self.qualified = [], set(), ()
        self._write(format.opening(self.field))
        assert len(self.meetings) == format.count_opening(self.field)

    @property
    def history(self):
        table = () if self.format.follows_results else table_of(self.field, self.meetings)
        return History(self.meetings, table, frozenset(self.withdrawn), self.qualified)

    @property
    def complete(self):
        settled = sum(each.settled for each in self.meetings)
        return settled >= self.format.owed(self.field, self.history)

    def report(self):
        return self.format.report(self.field, self.history)

    def places(self):
        return {each.bot: each.place for each in self.report().standings}

    def round(self, number):
        return [each.bots for each in self.meetings if each.round == number]

    def settle(self, at, result):
        self.meetings[at] = self.meetings[at]._replace(settled=True, result=result)

    def draw(self):
        pairings, self.qualified = self.format.draw(self.field, self.history)
        self._write(pairings)
        return pairings

    def step(self, judge=by_seed):
        """Settle all that is written, and draw what follows."""
        for at, meeting in enumerate(self.meetings):
            if not meeting.settled:
                self.settle(at, judge(meeting.bots))
        return self.draw()

    def play(self, judge=by_seed):
        while self.step(judge):
            assert not self.complete
            assert len(self.meetings) <= self.format.most(self.field)
        assert self.complete
        assert self.format.owed(self.field, self.history) == len(self.meetings)
        return self

    def _write(self, pairings):
        for round, bots in pairings:
            self.meetings.append(Meeting(f"1-{len(self.meetings) + 1}", round, bots))
