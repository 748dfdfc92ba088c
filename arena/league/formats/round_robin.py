"""Everybody meets everybody."""

from collections.abc import Iterator, Sequence
from heapq import merge
from operator import itemgetter

from arena.league.fixtures import count_fixtures, schedule
from arena.league.formats.base import BaseFormat, check_range
from arena.league.formats.placing import line, withdrawn_last
from arena.league.formats.values import Field, Group, History, Pairing, Report, Stage


class RoundRobin(BaseFormat, frozen=True, tag="round_robin"):
    title = "round robin"

    cycles: int = 1

    def __post_init__(self) -> None:
        check_range("cycles", self.cycles, 1)

    def opening(self, field: Field) -> Iterator[Pairing]:
        return schedule(field.bots, field.per_match, self.cycles)

    def count_opening(self, field: Field) -> int:
        return count_fixtures(len(field.bots), field.per_match, self.cycles)

    def report(self, field: Field, history: History) -> Report:
        table = withdrawn_last(history.standings, history.withdrawn)
        lines = tuple(line(each, history.withdrawn) for each in table)
        return Report(table, (Stage("Round robin", (Group("", lines),)),))


def side_by_side(groups: Sequence[Sequence[str]], per_match: int, cycles: int) -> Iterator[Pairing]:
    """A round robin in each group, all of them round by round."""
    return merge(*(schedule(group, per_match, cycles) for group in groups), key=itemgetter(0))


def count_side_by_side(groups: Sequence[Sequence[str]], per_match: int, cycles: int) -> int:
    return sum(count_fixtures(len(group), per_match, cycles) for group in groups)


def matches_side_by_side(
    groups: Sequence[Sequence[str]], per_match: int, cycles: int
) -> dict[str, float]:
    return {
        bot: count_fixtures(len(group), per_match, cycles) * per_match / len(group)
        for group in groups
        for bot in group
    }
