"""One game of a verified record, with all hands open."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from arena.match import Fault, Record, TimedGame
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


def moments(record: Record, game: int, *, first_deal: int = 1) -> Iterator[Moment]:
    """Every position of the game of that number, from that deal on. Both count from 1."""
    timed = TimedGame(record.terms, record.dealing, game)
    played = timed.game
    assert isinstance(played, Game)
    rules, events = played.rules, played.events

    def now(first: int, told: int, seat: int | None, move: str, fault: Fault | None) -> Moment:
        hands = tuple(map(played.hand, range(rules.seats)))
        table = View(rules, 0, hands[0], (), tuple(events[first:]), tuple(events[told:]))
        return Moment(table, hands, seat, move, fault)

    deals = record.games[game - 1].deals
    for deal in deals[: first_deal - 1]:
        deque(turns_of(record, timed, deal), maxlen=0)
    for deal in deals[first_deal - 1 :]:
        first = told = len(events)
        last_turn: tuple[int | None, str, Fault | None] = (None, "", None)
        for move, fault in turns_of(record, timed, deal):
            yield now(first, told, *last_turn)
            told, last_turn = len(events), (timed.seat, move, fault)
        yield now(first, told, *last_turn)
