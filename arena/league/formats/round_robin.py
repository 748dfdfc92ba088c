"""Everybody meets everybody: in the whole field, or in each of its parts."""

from collections.abc import Iterator, Sequence
from heapq import merge
from operator import itemgetter

from arena.league.fixtures import count_fixtures, schedule
from arena.league.formats.base import BaseFormat, check_range
from arena.league.formats.placing import line, withdrawn_last
from arena.league.formats.values import Field, Group, History, Pairing, Report, Stage


class GroupedFormat(BaseFormat, frozen=True):
    """A format that opens with a round robin in each group, all of them round by round."""

    @property
    def cycles(self) -> int:
        """Each format declares this field itself, as its place among the arguments is public."""
        raise NotImplementedError

    def opening(self, field: Field) -> Iterator[Pairing]:
        each = (schedule(group, field.per_match, self.cycles) for group in self._members(field))
        return merge(*each, key=itemgetter(0))

    def count_opening(self, field: Field) -> int:
        sizes = map(len, self._members(field))
        return sum(count_fixtures(size, field.per_match, self.cycles) for size in sizes)

    def opening_matches(self, field: Field) -> dict[str, float]:
        per_match = field.per_match
        return {
            bot: count_fixtures(len(group), per_match, self.cycles) * per_match / len(group)
            for group in self._members(field)
            for bot in group
        }

    def _members(self, field: Field) -> Sequence[Sequence[str]]:
        """The bots of each group."""
        return [field.bots]


class RoundRobin(GroupedFormat, frozen=True, tag="round_robin"):
    title = "round robin"

    cycles: int = 1

    def __post_init__(self) -> None:
        check_range("cycles", self.cycles, 1)

    def report(self, field: Field, history: History) -> Report:
        table = withdrawn_last(history.standings, history.withdrawn)
        lines = tuple(line(each, history.withdrawn) for each in table)
        return Report(table, (Stage("Round robin", (Group("", lines),)),))
