"""What a watcher or a player may see after one move. Only here are cards given out."""

from collections.abc import Iterable
from typing import NamedTuple

from arena.match import Fault
from arena.pinochle.moments import Moment
from arena.rules import Card, Event, EventKind, View, visible

_NO_SEAT = -1


class Position(NamedTuple):
    """The table just after the cards are dealt, or just after a turn."""

    table: View
    """A spectator's: it has only the events that every seat sees."""
    news: tuple[Event, ...]
    hands: tuple[tuple[Card | None, ...], ...]
    """None is the back of a card."""
    shown: tuple[tuple[Card, ...], ...]
    """Those of each hand that lie face up."""
    talon: int
    turned: Card | None
    """The card that lies under the talon."""
    seat: int | None
    """Whose turn it was."""
    gave: bool
    """Whether that seat passed a card to its partner, which all can see it do."""
    fault: Fault | None


def watched_position(moment: Moment, *, open_hands: bool) -> Position:
    """Without `open_hands`, only what every seat can see."""
    public = _public(moment)
    if not open_hands:
        return public
    news = _without_hands(moment.table.news)
    return public._replace(news=news, hands=moment.hands, fault=moment.fault)


def seated_position(moment: Moment, seat: int) -> Position:
    """What every seat can see, and what that one can."""
    public, seen = _public(moment), visible(list(moment.table.news), seat)
    hands = (*public.hands[:seat], moment.hands[seat], *public.hands[seat + 1 :])
    return public._replace(news=_without_hands(seen), hands=hands)


def _public(moment: Moment) -> Position:
    whole = moment.table
    table = View(whole.rules, _NO_SEAT, (), (), tuple(visible(list(whole.events), None)))
    shown = _shown_cards(table)
    hands = tuple(
        (*[None] * (len(hand) - len(cards)), *cards)
        for cards, hand in zip(shown, moment.hands, strict=True)
    )
    news = tuple(visible(list(whole.news), None))
    talon = whole.rules.talon_size and whole.talon_size
    turned = whole.turned_card if talon else None
    gave = any(event.kind is EventKind.GIVE for event in whole.news)
    # A fault is told only to the seat that made it, since its reason may name that seat's cards.
    return Position(table, news, hands, shown, talon, turned, moment.seat, gave, fault=None)


def _without_hands(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(event for event in events if event.kind is not EventKind.HAND)


def _shown_cards(table: View) -> tuple[tuple[Card, ...], ...]:
    """With no talon, melds are taken back after one trick."""
    if table.rules.talon_size:
        return table.face_up
    return table.known if len(table.played) <= table.rules.seats else ((),) * table.rules.seats
