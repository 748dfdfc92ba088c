"""The loser of each tie is out."""

from collections.abc import Iterator

from msgspec import UNSET, UnsetType

from arena.league.formats.base import BaseFormat, check_range
from arena.league.formats.bracket import Bracket, matches_by_round
from arena.league.formats.placing import Rank, no_shows, ranked, table_of
from arena.league.formats.values import Draw, Field, History, Pairing, Report, Stage
from arena.league.standings import Standing

MOST_EXTRA_MATCHES = 100


class Knockout(BaseFormat, frozen=True, tag="knockout"):
    title = "knockout"
    follows_results = True
    reports_from_totals = False
    set_by_arena = ("no_shows_last",)
    needs_two = "a knockout needs matches of two bots, of which one goes on"

    extra_matches: int = 2
    """How many more matches a level tie gets, one at a time, before the higher seed goes on."""
    no_shows_last: bool | UnsetType = UNSET
    """Whether a bot that never came is placed below the others, and loses a level tie to them."""

    def __post_init__(self) -> None:
        check_range("extra matches", self.extra_matches, 0, MOST_EXTRA_MATCHES)

    def opening(self, field: Field) -> Iterator[Pairing]:
        pairings = self._bracket(field, History()).pairings
        return (pairing for pairing in pairings if pairing[0] == 1)

    def count_opening(self, field: Field) -> int:
        return matches_by_round(len(field.bots))[0]

    def draw(self, field: Field, history: History) -> Draw:
        return Draw(self._bracket(field, history).pairings)

    def owed(self, field: Field, history: History | None = None) -> int:
        if history is None or len(history.meetings) < self.count_opening(field):
            return len(field.bots) - 1
        return len(history.meetings) + self._bracket(field, history).to_come

    def most(self, field: Field) -> int:
        return self.owed(field) * (1 + self.extra_matches)

    def later_rounds(self, field: Field) -> list[int]:
        return matches_by_round(len(field.bots))[1:]

    def report(self, field: Field, history: History) -> Report:
        bracket = self._bracket(field, history)
        absent = no_shows(history.meetings) if self.no_shows_last is True else ()

        def rank(each: Standing) -> Rank:
            progress = 1 if each.bot in absent else -bracket.reached[each.bot]
            return each.bot in history.withdrawn, progress

        places = ranked(table_of(field, history.meetings), rank)
        return Report(places, (Stage("Knockout", bracket=tuple(bracket.rounds)),))

    def _bracket(self, field: Field, history: History) -> Bracket:
        return Bracket(
            field.bots,
            history.meetings,
            history.withdrawn,
            self.extra_matches,
            no_shows_last=self.no_shows_last is True,
            scored_by=field.scored_by,
        )
