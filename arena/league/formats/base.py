"""What every format can be asked."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

from msgspec import UNSET, Struct, to_builtins
from msgspec.structs import replace

from arena.errors import InvalidInput
from arena.league.formats.values import Draw, Field, History, Pairing, Report


class BaseFormat(Struct, frozen=True, tag_field="kind"):
    """A season's fixtures are its `opening`, and then whatever `draw` gives until none is owed.

    Formats are stored as JSON, in a season and in its archive. A field may be added, with a default
    that ranks the seasons which lack it as they were ranked.
    """

    title: ClassVar[str]
    follows_results: ClassVar[bool] = False
    """If not, the opening is the whole season, and no result need ever be read."""
    reports_from_totals: ClassVar[bool] = True
    """Whether `report` can do with a history's standings, and without its meetings' results."""
    set_by_arena: ClassVar[tuple[str, ...]] = ()
    """The fields that are not options. While unset they are not stored, so that the archive of an
    older season keeps its digest."""
    needs_two: ClassVar[str] = ""
    """Why its matches must be of two entrants, if they must."""

    @property
    def options(self) -> dict[str, Any]:
        """Its `kind`, and what an organiser may choose."""
        fields = to_builtins(self).items()
        return {name: value for name, value in fields if name not in self.set_by_arena}

    @property
    def has_later_rules(self) -> bool:
        """Whether the first release would rank its season otherwise."""
        return any(getattr(self, name) is not UNSET for name in self.set_by_arena)

    def for_new_season(self) -> Self:
        """With this release's rules of ranking, which the season then keeps."""
        return replace(self, no_shows_last=True) if "no_shows_last" in self.set_by_arena else self

    def check_match(self, per_match: int) -> None:
        """Refuse matches of that many entrants, if they make no sense in this format."""
        if self.needs_two and per_match != 2:
            raise InvalidInput(
                f"{self.needs_two}, and these matches have {per_match}: "
                "choose a round robin, a gauntlet or divisions"
            )

    def check(self, field: Field) -> None:
        """Refuse a field that cannot play this format. The other methods take it as checked."""
        self.check_match(field.per_match)
        if len(field.bots) < field.per_match:
            raise InvalidInput(
                f"a season of this game needs at least {field.per_match} bots, "
                f"not {len(field.bots)}"
            )

    def opening(self, field: Field) -> Iterator[Pairing]:
        """The fixtures that depend on no result: lazily, and always in the same order."""
        raise NotImplementedError

    def count_opening(self, field: Field) -> int:
        raise NotImplementedError

    def opening_matches(self, field: Field) -> dict[str, float]:
        """How many matches of the opening each bot plays, with any byes shared out."""
        each = self.count_opening(field) * field.per_match / len(field.bots)
        return dict.fromkeys(field.bots, each)

    def draw(self, field: Field, history: History) -> Draw:
        """The next fixtures, if any can be known yet. Ask once the opening is written."""
        return Draw()

    def owed(self, field: Field, history: History | None = None) -> int:
        """Its fixtures in all: exact once complete, and until then if nobody draws or withdraws."""
        return self.count_opening(field)

    def most(self, field: Field) -> int:
        """The most fixtures that it can come to."""
        return self.owed(field)

    def later_rounds(self, field: Field) -> list[int]:
        """The matches in each round after the opening, if nobody draws or withdraws."""
        return []

    def report(self, field: Field, history: History) -> Report:
        raise NotImplementedError


def check_range(option: str, value: int, least: int, most: int = 1_000_000) -> None:
    if not least <= value <= most:
        raise InvalidInput(f"{option} must be from {least} to {most:,}, not {value:,}")
