"""One or more challengers against the field."""

from collections.abc import Iterator, Sequence

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from arena.errors import InvalidInput
from arena.league.fixtures import in_rounds
from arena.league.formats.base import BaseFormat, check_range
from arena.league.formats.placing import is_no_show, line, ranked, withdrawn_last
from arena.league.formats.values import Field, Group, History, Pairing, Report, Stage


class Gauntlet(BaseFormat, frozen=True, tag="gauntlet"):
    """The top seeds are the challengers. They all meet the same opponents, and never each other."""

    title = "gauntlet"
    set_by_arena = ("no_shows_last",)

    challengers: int = 1
    cycles: int = 1
    no_shows_last: bool | UnsetType = UNSET
    """Whether a bot that never came is placed below the others, though it conceded no score."""

    def __post_init__(self) -> None:
        check_range("challengers", self.challengers, 1)
        check_range("cycles", self.cycles, 1)

    def led_by(
        self, challengers: Sequence[str], bots: Sequence[str]
    ) -> tuple["Gauntlet", tuple[str, ...]]:
        """The gauntlet of these challengers, whether or not they are in `bots`, and its seeds."""
        seeds = tuple(dict.fromkeys([*challengers, *bots]))
        return replace(self, challengers=len(set(challengers))), seeds

    def check(self, field: Field) -> None:
        others, least = len(field.bots) - self.challengers, field.per_match - 1
        if others < least:
            raise InvalidInput(
                f"a gauntlet of this game needs at least {least} besides its challengers, "
                f"not {max(others, 0)}"
            )

    def opening(self, field: Field) -> Iterator[Pairing]:
        most_in_a_round = min(self.challengers, len(field.bots) - self.challengers)
        rounds = in_rounds(self._seats(field), look_ahead=2 * most_in_a_round)
        for number, fixtures in enumerate(rounds, start=1):
            for seats in fixtures:
                yield number, tuple(field.bots[position] for position in seats)

    def count_opening(self, field: Field) -> int:
        return self.cycles * self.challengers * (len(field.bots) - self.challengers)

    def opening_matches(self, field: Field) -> dict[str, float]:
        ours = self.count_opening(field) / self.challengers
        theirs = self.cycles * self.challengers * (field.per_match - 1)
        return {bot: ours if at < self.challengers else theirs for at, bot in enumerate(field.bots)}

    def report(self, field: Field, history: History) -> Report:
        # The two play different opponents, so their points cannot be compared.
        challengers = set(field.bots[: self.challengers])
        table = ranked(
            history.standings,
            lambda each: (
                each.bot in history.withdrawn,
                self.no_shows_last is True and is_no_show(each),
                each.bot not in challengers,
                each.place,
            ),
        )
        groups = []
        for name, challenges in (("Challengers", True), ("Field", False)):
            part = [each for each in table if (each.bot in challengers) == challenges]
            part_table = withdrawn_last(part, history.withdrawn)
            groups.append(Group(name, tuple(line(each, history.withdrawn) for each in part_table)))
        return Report(table, (Stage("Gauntlet", tuple(groups)),))

    def _seats(self, field: Field) -> Iterator[tuple[int, ...]]:
        """The others stand in a ring, and a challenger meets each with those who follow it."""
        ring, size = len(field.bots) - self.challengers, field.per_match
        for cycle in range(self.cycles):
            for step in range(ring):
                for challenger in range(self.challengers):
                    first = (challenger + step) % ring
                    seats = [self.challengers + (first + at) % ring for at in range(size - 1)]
                    seats.insert((challenger + first + cycle) % size, challenger)
                    yield tuple(seats)
