"""One game of a verified record, seen again: as each seat saw it, or with all hands open."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from arena.match.deal_replay import replay_deal
from arena.match.record import DealRecord, Fault, Record
from arena.match.timed_game import TimedGame
from arena.rules import Card, View


class Decision(NamedTuple):
    """A turn: what the seat was given, and what came of it."""

    view: View
    """A record has the clock of a faulty turn. Other turns get the bank as the deal began."""
    turn: int
    """Its number in the deal, from 1."""
    move: str
    """After a fault it is the referee's, or empty if the fault forfeits the game."""
    fault: Fault | None
    fresh: bool
    """Whether the whole game is news, as at a first turn, and at the first after a resumption."""


class Moment(NamedTuple):
    """The table just after the cards are dealt, or just after a turn."""

    table: View
    """With every seat's events, and as its news those that have just happened."""
    hands: tuple[tuple[Card, ...], ...]
    seat: int | None
    """Whose turn it was."""
    move: str
    fault: Fault | None


def decisions(record: Record, game: int) -> Iterator[Decision]:
    """Every turn of the game of that number (from 1)."""
    timed = TimedGame(record.terms, record.dealing, game)
    last_attempt: dict[int, int] = {}
    for deal in record.games[game - 1].deals:
        for turn, (move, fault) in enumerate(_turns(record, timed, deal), 1):
            seat = timed.seat
            fresh, last_attempt[seat] = last_attempt.get(seat) != deal.attempt, deal.attempt
            view = replace(
                timed.game.view(seat),
                news=tuple(timed.news(seat, from_start=fresh)),
                time_left=fault.left_ms / 1000 if fault else timed.time_left(seat),
                time_charged=fault.last_charged_ms / 1000 if fault else timed.charged[seat],
            )
            yield Decision(view, turn, move, fault, fresh)


def moments(record: Record, game: int, *, first_deal: int = 1) -> Iterator[Moment]:
    """Every position of the game of that number, from that deal on. Both count from 1."""
    timed = TimedGame(record.terms, record.dealing, game)
    rules, events = record.terms.rules, timed.game.events

    def now(first: int, told: int, seat: int | None, move: str, fault: Fault | None) -> Moment:
        hands = tuple(map(timed.game.hand, range(rules.seats)))
        table = View(rules, 0, hands[0], (), tuple(events[first:]), tuple(events[told:]))
        return Moment(table, hands, seat, move, fault)

    deals = record.games[game - 1].deals
    for deal in deals[: first_deal - 1]:
        deque(_turns(record, timed, deal), maxlen=0)
    for deal in deals[first_deal - 1 :]:
        first = told = len(events)
        last_turn: tuple[int | None, str, Fault | None] = (None, "", None)
        for move, fault in _turns(record, timed, deal):
            yield now(first, told, *last_turn)
            told, last_turn = len(events), (timed.seat, move, fault)
        yield now(first, told, *last_turn)


def _turns(
    record: Record, timed: TimedGame, deal: DealRecord
) -> Iterator[tuple[str, Fault | None]]:
    return replay_deal(timed, deal, cut_short=(record.absent, record.reason))
