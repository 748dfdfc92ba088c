"""A round robin in each group, and then a knockout of the best."""

from collections.abc import Sequence

from msgspec import UNSET, UnsetType

from arena.errors import InvalidInput
from arena.league.formats.base import check_range
from arena.league.formats.bracket import Bracket, first_round, matches_by_round
from arena.league.formats.knockout import MOST_EXTRA_MATCHES
from arena.league.formats.placing import Rank, line, no_shows, ranked, table_of
from arena.league.formats.round_robin import GroupedFormat
from arena.league.formats.values import Draw, Field, Group, History, Line, Meeting, Report, Stage
from arena.league.standings import Standing

Tables = Sequence[Sequence[Standing]]


class Groups(GroupedFormat, frozen=True, tag="groups"):
    title = "groups and a play-off"
    follows_results = True
    reports_from_totals = False
    set_by_arena = ("no_shows_last",)
    needs_two = "a play-off needs matches of two bots, of which one goes on"

    groups: int | None = None
    """If not given, as many as give every group at least four bots."""
    advance: int = 2
    """How many of each group reach the play-off."""
    cycles: int = 1
    extra_matches: int = 2
    no_shows_last: bool | UnsetType = UNSET
    """As in a knockout, and in the groups' tables and the play-off's seeds too."""

    def __post_init__(self) -> None:
        if self.groups is not None:
            check_range("groups", self.groups, 1)
        check_range("advance", self.advance, 1)
        check_range("cycles", self.cycles, 1)
        check_range("extra matches", self.extra_matches, 0, MOST_EXTRA_MATCHES)

    def check(self, field: Field) -> None:
        super().check(field)
        groups, least = self._count(field), max(2, self.advance)
        if len(field.bots) < groups * least:
            raise InvalidInput(
                f"with groups = {groups} and advance = {self.advance}, a season needs at least "
                f"{groups * least} bots, not {len(field.bots)}"
            )
        if groups * self.advance < 2:
            raise InvalidInput("a play-off needs 2 bots: have more groups, or let more advance")

    def draw(self, field: Field, history: History) -> Draw:
        seeds = self._seeds(field, history)
        if seeds is None:
            return Draw()
        return Draw(self._bracket(field, history, seeds).pairings, seeds)

    def owed(self, field: Field, history: History | None = None) -> int:
        if history is None or (seeds := self._seeds(field, history)) is None:
            return self.count_opening(field) + self._count(field) * self.advance - 1
        return len(history.meetings) + self._bracket(field, history, seeds).to_come

    def most(self, field: Field) -> int:
        return self.owed(field) + sum(self.later_rounds(field)) * self.extra_matches

    def later_rounds(self, field: Field) -> list[int]:
        return matches_by_round(self._count(field) * self.advance)

    def report(self, field: Field, history: History) -> Report:
        tables, gone = self._tables(field, history), history.withdrawn
        seeds = self._seeds(field, history)
        bracket = self._bracket(field, history, seeds or ())
        through = set(self._best(tables, field, history) if seeds is None else seeds) - gone
        groups = tuple(
            Group(
                f"Group {_letters(number)}",
                tuple(
                    Line(each, "qualifies") if each.bot in through else line(each, gone)
                    for each in table
                ),
            )
            for number, table in enumerate(tables)
        )
        in_group = {each.bot: _across_groups(each) for table in tables for each in table}
        absent = self._no_shows(history.meetings)

        def rank(each: Standing) -> Rank:
            if each.bot in absent:
                return each.bot in gone, 2
            if each.bot in bracket.reached:
                return each.bot in gone, -bracket.reached[each.bot]
            return each.bot in gone, 1, *in_group[each.bot]

        return Report(
            ranked(table_of(field, history.meetings), rank),
            (Stage("Groups", groups), Stage("Play-off", bracket=tuple(bracket.rounds))),
        )

    def _count(self, field: Field) -> int:
        return self.groups or max(1, len(field.bots) // max(4, self.advance + 1))

    def _members(self, field: Field) -> list[list[str]]:
        """The seeds are dealt to and fro, so that the groups are about as strong."""
        groups: list[list[str]] = [[] for _ in range(self._count(field))]
        for seed, bot in enumerate(field.bots):
            lap, step = divmod(seed, len(groups))
            groups[-1 - step if lap % 2 else step].append(bot)
        return groups

    def _last_group_round(self, field: Field) -> int:
        largest = max(map(len, self._members(field)))
        return self.cycles * (largest - 1 + largest % 2)

    def _tables(self, field: Field, history: History) -> Tables:
        meetings, groups = self._group_meetings(field, history), self._members(field)
        # Groups share no match, so one table of them all has each group in its right order.
        whole = table_of(field, meetings)
        number_of = {bot: number for number, group in enumerate(groups) for bot in group}
        tables: list[list[Standing]] = [[] for _ in groups]
        for each in whole:
            tables[number_of[each.bot]].append(each)
        gone, absent = history.withdrawn, self._no_shows(meetings)
        return [
            ranked(table, lambda each: (each.bot in gone, each.bot in absent, each.place))
            for table in tables
        ]

    def _group_meetings(self, field: Field, history: History) -> list[Meeting]:
        last = self._last_group_round(field)
        return [each for each in history.meetings if each.round <= last]

    def _no_shows(self, meetings: Sequence[Meeting]) -> set[str]:
        return no_shows(meetings) if self.no_shows_last is True else set()

    def _best(self, tables: Tables, field: Field, history: History) -> list[str]:
        """The winners of the groups, best first, then the runners-up, and so on."""
        absent = self._no_shows(self._group_meetings(field, history))
        best = [
            each.bot
            for at in range(self.advance)
            for each in sorted((table[at] for table in tables), key=_across_groups)
            if each.bot not in history.withdrawn
        ]
        return sorted(best, key=lambda bot: bot in absent)

    def _seeds(self, field: Field, history: History) -> tuple[str, ...] | None:
        """Those of the play-off, or None while the groups are playing."""
        if history.qualified:
            return history.qualified
        if sum(each.settled for each in history.meetings) < self.count_opening(field):
            return None
        best = self._best(self._tables(field, history), field, history)
        return _kept_apart(best, self._members(field))

    def _bracket(self, field: Field, history: History, seeds: Sequence[str]) -> Bracket:
        return Bracket(
            seeds,
            history.meetings,
            history.withdrawn,
            self.extra_matches,
            self._last_group_round(field),
            no_shows_last=self.no_shows_last is True,
            scored_by=field.scored_by,
        )


def _across_groups(each: Standing) -> Rank:
    """By the game, since groups may differ in size."""
    games = max(1, each.won + each.drawn + each.lost)
    return each.place, -each.points / games, -each.score_difference / games


def _kept_apart(seeds: list[str], groups: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """Where two of a group would meet at once, the lower swaps with the nearest seed that helps."""
    group = {bot: number for number, members in enumerate(groups) for bot in members}
    pairs = sorted((high, low) for high, low in first_round(len(seeds)) if low < len(seeds))
    for high, low in pairs:
        ours = group[seeds[high]]
        if group[seeds[low]] == ours:
            swaps = [at for top, at in pairs if ours not in (group[seeds[top]], group[seeds[at]])]
            if swaps:
                _, at = min((abs(at - low), at) for at in swaps)
                seeds[low], seeds[at] = seeds[at], seeds[low]
    return tuple(seeds)


def _letters(number: int) -> str:
    """A to Z, then AA, as a spreadsheet's columns."""
    before, last = divmod(number, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
