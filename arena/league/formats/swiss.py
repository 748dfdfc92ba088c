"""A few rounds, each between bots that have done about as well."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import Self

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from arena.errors import InvalidInput
from arena.league.formats.base import BaseFormat, check_range
from arena.league.formats.matching import pair_off
from arena.league.formats.placing import is_no_show, line, ranked, seat_balance, seated
from arena.league.formats.values import Bye, Draw, Field, Group, History, Pairing, Report, Stage
from arena.league.standings import Standing, standings, tally

_SEAT_LEAD = 2
"""Two bots that have both had one seat this much more than the other are kept apart."""


class Swiss(BaseFormat, frozen=True, tag="swiss"):
    title = "Swiss"
    follows_results = True
    set_by_arena = ("kept_byes", "no_shows_last")
    needs_two = "a Swiss pairs each bot with one opponent of like points"

    rounds: int | None = None
    """If not given, as many as a knockout would have."""
    kept_byes: tuple[Bye, ...] | UnsetType = UNSET
    """Those that bots had when they withdrew. The fixtures cannot tell whether such a bot sat a
    round out, or had gone before it was drawn."""
    no_shows_last: bool | UnsetType = UNSET
    """Whether a bot that never came is placed below the others, whatever its byes and opponents."""

    def __post_init__(self) -> None:
        if self.rounds is not None:
            check_range("rounds", self.rounds, 1)

    def check(self, field: Field) -> None:
        super().check(field)
        entrants = len(field.bots)
        if self._rounds(field) > (most := entrants - 1 + entrants % 2):
            raise InvalidInput(
                f"{entrants} bots have all met after {most} rounds, so a Swiss of {self.rounds} "
                "is too long: have fewer rounds, or a round robin of several cycles"
            )

    def keeping_byes_of(self, bot: str, field: Field, history: History) -> Self:
        """For a bot that is about to withdraw."""
        if bot in history.withdrawn or len(history.meetings) < self.count_opening(field):
            return self
        byes = [bye for bye in _byes(field, history, ()) if bye.bot == bot]
        return replace(self, kept_byes=(*self._kept, *byes)) if byes else self

    def opening(self, field: Field) -> Iterator[Pairing]:
        return iter(_pair_round(1, field, History(), ()))

    def count_opening(self, field: Field) -> int:
        return len(field.bots) // 2

    def draw(self, field: Field, history: History) -> Draw:
        played = _last_round(history)
        if played >= self._rounds(field) or not all(each.settled for each in history.meetings):
            return Draw()
        return Draw(_pair_round(played + 1, field, history, self._kept))

    def owed(self, field: Field, history: History | None = None) -> int:
        history = history or History()
        written = max(len(history.meetings), self.count_opening(field))
        staying = len(set(field.bots) - history.withdrawn)
        return written + (self._rounds(field) - _last_round(history)) * (staying // 2)

    def later_rounds(self, field: Field) -> list[int]:
        return [self.count_opening(field)] * (self._rounds(field) - 1)

    def report(self, field: Field, history: History) -> Report:
        byes, opponents = _byes(field, history, self._kept), _opponents(history)
        table = _table(field, history, byes)
        points = {each.bot: each.points for each in table}
        met = {bot: sum(points[other] for other in opponents[bot]) for bot in field.bots}
        places = ranked(
            table,
            lambda each: (
                each.bot in history.withdrawn,
                self.no_shows_last is True and is_no_show(each),
                -each.points,
                -met[each.bot],
                -each.score_difference,
                each.faults,
            ),
        )
        lines = tuple(line(each, history.withdrawn, met[each.bot]) for each in places)
        return Report(places, (Stage("Swiss", (Group("", lines),), tuple(byes)),))

    @property
    def _kept(self) -> tuple[Bye, ...]:
        return () if self.kept_byes is UNSET else self.kept_byes

    def _rounds(self, field: Field) -> int:
        return self.rounds or (len(field.bots) - 1).bit_length()


def _last_round(history: History) -> int:
    return max((each.round for each in history.meetings), default=1)


def _opponents(history: History) -> defaultdict[str, list[str]]:
    opponents = defaultdict(list)
    for meeting in history.meetings:
        first, second = meeting.bots
        opponents[first].append(second)
        opponents[second].append(first)
    return opponents


def _byes(field: Field, history: History, kept: Sequence[Bye]) -> list[Bye]:
    """The rounds that a bot sat out, but for those drawn after it withdrew."""
    playing: defaultdict[int, set[str]] = defaultdict(set)
    last: Counter[str] = Counter()
    for meeting in history.meetings:
        playing[meeting.round].update(meeting.bots)
        for bot in meeting.bots:
            last[bot] = max(last[bot], meeting.round)
    return [
        Bye(round, bot)
        for round, bots in sorted(playing.items())
        for bot in field.bots
        if bot not in bots
        and (bot not in history.withdrawn or round < last[bot] or Bye(round, bot) in kept)
    ]


def _table(field: Field, history: History, byes: Sequence[Bye]) -> list[Standing]:
    """In seed order. A bye is worth as much as winning every game of a match, or no score."""
    lines, games = history.standings, history.games
    if not lines:
        results = [each.result for each in history.meetings if each.result]
        lines = standings(field.bots, tally(*results, scored_by=field.scored_by), {})
        games = max((len(result.games) for result in results), default=0)
    table, sat_out = {each.bot: each for each in lines}, Counter(bye.bot for bye in byes)
    worth = 0 if field.scored_by else games
    return [
        replace(table[bot], points=table[bot].points + worth * sat_out[bot]) for bot in field.bots
    ]


def _pair_round(round: int, field: Field, history: History, kept: Sequence[Bye]) -> list[Pairing]:
    byes = _byes(field, history, kept)
    # An audit draws past rounds again, and so checks that a kept bye is one that the draw gave.
    gone = history.withdrawn - {bye.bot for bye in kept if bye.round >= round}
    table = [each for each in _table(field, history, byes) if each.bot not in gone]
    table.sort(key=lambda each: -each.points)
    chooser = _Chooser(table, history, Counter(bye.bot for bye in byes))
    return [
        (round, seated(higher, lower, chooser.balance, board + round - 1))
        for board, (higher, lower) in enumerate(chooser.pairs())
    ]


class _Chooser:
    """Whom each bot would best meet. A bot is known by its place, after the bye if there is one."""

    def __init__(self, table: Sequence[Standing], history: History, byes: Counter[str]) -> None:
        self.balance = seat_balance(history.meetings)
        self._first = len(table) % 2
        self._bots = [""] * self._first + [each.bot for each in table]
        self._met = {bot: set(others) for bot, others in _opponents(history).items()}
        fewest = min((byes[each.bot] for each in table), default=0)
        self._may_rest = {each.bot for each in table if byes[each.bot] == fewest}
        self._levels: dict[int, range] = {}
        for _, level in groupby(table, key=lambda each: each.points):
            start = self._first + len(self._levels)
            places = range(start, start + len(list(level)))
            self._levels |= dict.fromkeys(places, places)

    def pairs(self) -> list[tuple[str, str]]:
        """With the fewest rematches that there can be, which matters more than the seats."""
        size = len(self._bots)
        mate = pair_off(size, lambda place: self._partners(place, mind_seats=True))
        if len(mate) < size:
            mate = pair_off(size, lambda place: self._partners(place, mind_seats=False))
        left = [place for place in range(size) if place not in mate]
        mate |= zip(left[::2], left[1::2], strict=True)
        return [
            (self._bots[one], self._bots[other])
            for one, other in sorted(mate.items())
            if self._first <= one < other
        ]

    def _partners(self, place: int, mind_seats: bool) -> Iterator[int]:
        bots, bot = self._bots, self._bots[place]
        if not bot:
            yield from (at for at in reversed(range(len(bots))) if bots[at] in self._may_rest)
            return
        # Among those level on points, the top half meets the bottom half in order.
        level = self._levels[place]
        across = min(place + len(level) // 2, level.stop)
        below = chain(range(across, level.stop), range(across - 1, place, -1))
        met, lead = self._met.get(bot, ()), self.balance[bot]
        for at in chain(below, range(level.stop, len(bots)), range(place - 1, self._first - 1, -1)):
            same_need = mind_seats and lead * self.balance[bots[at]] >= _SEAT_LEAD**2
            if at != place and bots[at] not in met and not same_need:
                yield at
        if self._first and bot in self._may_rest:
            yield 0
