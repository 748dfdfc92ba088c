"""Round robins one above another, with promotion and relegation into the next season."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from msgspec.structs import replace

from arena.errors import InvalidInput
from arena.league.formats.base import check_range
from arena.league.formats.placing import line, ranked, withdrawn_last
from arena.league.formats.round_robin import GroupedFormat
from arena.league.formats.values import Field, Group, History, Line, Report, Stage


class Divisions(GroupedFormat, frozen=True, tag="divisions"):
    """The top seeds make the first division."""

    title = "divisions"

    divisions: int = 2
    promote: int = 1
    """How many go up from each division, and so how many come down to it."""
    cycles: int = 1
    sizes: tuple[int, ...] = ()
    """If given, they take the place of `divisions`. Otherwise they are as even as can be."""

    def __post_init__(self) -> None:
        check_range("divisions", self.divisions, 1)
        check_range("promote", self.promote, 0)
        check_range("cycles", self.cycles, 1)

    def following(
        self, last: Report, bots: Sequence[str], per_match: int
    ) -> tuple["Divisions", tuple[str, ...]]:
        """The season after the one of that final report, for these bots, and its seeds.

        Newcomers start at the bottom, and everybody below a leaver moves up one. The divisions keep
        their sizes but for the last, which is merged if too small and split if twice its size.
        """
        tables = [group.lines for group in last.stages[0].groups]
        # Between two divisions the promoted stand above the relegated, who are first to be spared.
        height = {
            each.standing.bot: (tier + _MOVES.get(each.mark, 0), at)
            for tier, lines in enumerate(tables)
            for at, each in enumerate(lines)
        }
        seeds = tuple(sorted(bots, key=lambda bot: height.get(bot, (len(tables), 0))))
        sizes: list[int] = []
        left = len(seeds)
        while left:
            tier = min(len(sizes), len(tables) - 1)
            size = max(len(tables[tier]), self._least(per_match, len(sizes) > 0))
            below = self._least(per_match, False) if tier < len(tables) - 1 else size
            sizes.append(size if left - size >= below else left)
            left -= sizes[-1]
        return replace(self, divisions=max(len(sizes), 1), sizes=tuple(sizes)), seeds

    def check(self, field: Field) -> None:
        super().check(field)
        entrants = len(field.bots)
        if self.sizes and sum(self.sizes) != entrants:
            raise InvalidInput(f"the sizes add up to {sum(self.sizes)}, but {entrants} bots play")
        sizes = self._sizes(field)
        for tier, size in enumerate(sizes if len(sizes) > 1 else (), start=1):
            if size < (least := self._least(field.per_match, 1 < tier < len(sizes))):
                raise InvalidInput(
                    f"division {tier} would have {size} of the {entrants} bots, and needs {least}: "
                    "have fewer divisions" + (", or promote fewer" * (least > field.per_match))
                )

    def report(self, field: Field, history: History) -> Report:
        tiers, gone = self._members(field), history.withdrawn
        tier_of = {bot: tier for tier, bots in enumerate(tiers) for bot in bots}
        table = ranked(
            history.standings, lambda each: (each.bot in gone, tier_of[each.bot], each.place)
        )
        groups = []
        for tier in range(len(tiers)):
            part = withdrawn_last([each for each in table if tier_of[each.bot] == tier], gone)
            up = self.promote if tier else 0
            down = self.promote if tier < len(tiers) - 1 else 0
            lines = [
                line(each, gone)
                if each.bot in gone or up <= at < len(part) - down
                else Line(each, "promoted" if at < up else "relegated")
                for at, each in enumerate(part)
            ]
            groups.append(Group(f"Division {tier + 1}", tuple(lines)))
        return Report(table, (Stage("Divisions", tuple(groups)),))

    def _least(self, per_match: int, in_the_middle: bool) -> int:
        return max(per_match, self.promote * (2 if in_the_middle else 1))

    def _sizes(self, field: Field) -> Sequence[int]:
        size, larger = divmod(len(field.bots), self.divisions)
        return self.sizes or [size + (tier < larger) for tier in range(self.divisions)]

    def _members(self, field: Field) -> list[tuple[str, ...]]:
        ends = accumulate(self._sizes(field), initial=0)
        return [field.bots[start:end] for start, end in pairwise(ends)]


_MOVES = {"promoted": -0.6, "relegated": 0.6, "withdrawn": 0.7}
"""In divisions: a little over half, so that the promoted and the relegated pass each other."""
