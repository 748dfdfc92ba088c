"""One deal of a watched match, move by move. Only here are its cards given out."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from arena.errors import NotFound
from arena.match import Fault, Record
from arena.pinochle.moments import Moment, moments
from arena.rules import Card, Event, EventKind, View, visible
from arena.service.viewing.watching import Spot, WatchedMatch

_NO_SEAT = -1


class Position(NamedTuple):
    """The table just after the cards are dealt, or just after a turn."""

    table: View
    """A spectator's: it has only the events that every seat sees."""
    news: tuple[Event, ...]
    hands: tuple[tuple[Card | None, ...], ...]
    """None is the back of a card."""
    talon: int
    turned: Card | None
    """The card that lies under the talon."""
    seat: int | None
    """Whose turn it was."""
    gave: bool
    """Whether that seat passed a card to its partner, which all can see it do."""
    fault: Fault | None


def require_deal(match: WatchedMatch, spot: Spot, *, open_hands: bool) -> Record:
    if open_hands and not match.over:
        raise NotFound("the hands are secret until the match ends")
    if not (match.record and match.attempt(spot)):
        raise NotFound(f"game {spot.game} has no deal {spot.deal}")
    return match.record


def positions(match: WatchedMatch, spot: Spot, *, open_hands: bool) -> Iterator[Position]:
    """Without `open_hands`, only what every seat can see. With it, all, of a match that is over."""
    record = require_deal(match, spot, open_hands=open_hands)
    onwards = moments(record, spot.game, first_deal=spot.deal)
    for moment in takewhile(lambda each: each.table.deal_number == spot.deal, onwards):
        public = _public(moment)
        yield _opened(public, moment) if open_hands else public


def seated_positions(record: Record, deal: int, seat: int) -> Iterator[Position]:
    """The last deal of a match of one game, with what that seat can see as well."""
    for moment in moments(record, 1, first_deal=deal):
        public, seen = _public(moment), visible(list(moment.table.news), seat)
        hands = (*public.hands[:seat], moment.hands[seat], *public.hands[seat + 1 :])
        news = tuple(event for event in seen if event.kind is not EventKind.HAND)
        yield public._replace(news=news, hands=hands)


def _public(moment: Moment) -> Position:
    whole = moment.table
    table = View(whole.rules, _NO_SEAT, (), (), tuple(visible(list(whole.events), None)))
    hands = tuple(
        (*[None] * (len(hand) - len(cards)), *cards)
        for cards, hand in zip(shown_cards(table), moment.hands, strict=True)
    )
    news = tuple(visible(list(whole.news), None))
    talon = whole.rules.talon_size and whole.talon_size
    turned = whole.turned_card if talon else None
    gave = any(event.kind is EventKind.GIVE for event in whole.news)
    # A fault is told only to the seat that made it, since its reason may name that seat's cards.
    return Position(table, news, hands, talon, turned, moment.seat, gave, fault=None)


def _opened(public: Position, moment: Moment) -> Position:
    news = tuple(event for event in moment.table.news if event.kind is not EventKind.HAND)
    return public._replace(news=news, hands=moment.hands, fault=moment.fault)


def shown_cards(table: View) -> tuple[tuple[Card, ...], ...]:
    """Each seat's cards that lie face up. With no talon, they are taken back after one trick."""
    if table.rules.talon_size:
        return table.face_up
    return table.known if len(table.played) <= table.rules.seats else ((),) * table.rules.seats
