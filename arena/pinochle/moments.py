"""One game of a verified record, with all hands open."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from arena.match import DealRecord, Fault, Record, TimedGame
from arena.match.hindsight import turns_of
from arena.rules import Card, Game, View


class Moment(NamedTuple):
    """The table just after the cards are dealt, or just after a turn."""

    table: View
    """With every seat's events, and as its news those that have just happened."""
    hands: tuple[tuple[Card, ...], ...]
    seat: int | None
    """Whose turn it was."""
    move: str
    fault: Fault | None


def moments(record: Record, game: int) -> Iterator[Moment]:
    """Every position of the game of that number, from 1."""
    timed = TimedGame(record.terms, record.dealing, game)
    for deal in record.games[game - 1].deals:
        yield from _moments_of(record, timed, deal)


class DealByDeal:
    """A game whose deals are mostly asked for in order, and then each is played only once."""

    def __init__(self, game: int) -> None:
        self._game = game
        self._timed: TimedGame | None = None

    def moments(self, record: Record, deal: int) -> list[Moment]:
        """Every position of that deal, from 1. The record may have grown since the last call."""
        timed, self._timed = self._timed, None  # A failure would leave it within a deal.
        if timed is None or len(timed.deals) >= deal:
            timed = TimedGame(record.terms, record.dealing, self._game)
        *skipped, wanted = record.games[self._game - 1].deals[len(timed.deals) : deal]
        for each in skipped:
            deque(turns_of(record, timed, each), maxlen=0)
        found = list(_moments_of(record, timed, wanted))
        self._timed = timed
        return found


def _moments_of(record: Record, timed: TimedGame, deal: DealRecord) -> Iterator[Moment]:
    played = timed.game
    assert isinstance(played, Game)
    rules, events = played.rules, played.events
    first = told = len(events)

    def now(seat: int | None, move: str, fault: Fault | None) -> Moment:
        hands = tuple(map(played.hand, range(rules.seats)))
        table = View(rules, 0, hands[0], (), tuple(events[first:]), tuple(events[told:]))
        return Moment(table, hands, seat, move, fault)

    last_turn: tuple[int | None, str, Fault | None] = (None, "", None)
    for move, fault in turns_of(record, timed, deal):
        yield now(*last_turn)
        told, last_turn = len(events), (timed.seat, move, fault)
    yield now(*last_turn)
