"""Which cards a seat can be sure that each player holds, from the events that it has seen."""

from collections.abc import Iterable

from arena.rules.cards import Card
from arena.rules.events import Event, EventKind
from arena.rules.melds import MELD_CLASSES, MeldClass
from arena.rules.ruleset import Ruleset

# Bots come here at most of their moves, and to look up an enum's member is slow.
_PLAY, _MELD, _DRAW = EventKind.PLAY, EventKind.MELD, EventKind.DRAW
_TURN_UP, _EXCHANGE, _GIVE = EventKind.TURN_UP, EventKind.EXCHANGE, EventKind.GIVE


def face_up_cards(rules: Ruleset, events: Iterable[Event]) -> list[list[Card]]:
    """By seat, the melded cards that still lie on the table. Only a talon game has any."""
    return _with_talon(rules, events)[0]


def known_cards(rules: Ruleset, events: Iterable[Event]) -> list[list[Card]]:
    """By seat, the cards that were seen to be in that hand and have not been seen to leave it."""
    if rules.talon_size:
        return [up + down for up, down in zip(*_with_talon(rules, events), strict=True)]
    return _without_talon(rules, events)


def _with_talon(
    rules: Ruleset, events: Iterable[Event]
) -> tuple[list[list[Card]], list[list[Card]]]:
    """The known cards that are melded, and those that are not."""
    melded: list[list[Card]] = [[] for _ in range(rules.seats)]
    unmelded: list[list[Card]] = [[] for _ in range(rules.seats)]
    for event in events:
        kind, seat, cards = event.kind, event.seat, event.cards
        if kind is _PLAY:
            _drop((melded if cards[0] in melded[seat] else unmelded)[seat], cards[0])
        elif kind is _DRAW or kind is _EXCHANGE:
            unmelded[seat].append(cards[-1])
        elif kind is _MELD:
            for card in cards[: event.number]:
                melded[seat].append(card)
                _drop(unmelded[seat], card)
    return melded, unmelded


def _without_talon(rules: Ruleset, events: Iterable[Event]) -> list[list[Card]]:
    known: list[list[Card]] = [[] for _ in range(rules.seats)]
    # A dix that the dealer turns or takes up counts as shown, so one that is melded is its twin.
    shown: dict[tuple[int, MeldClass], tuple[Card, ...]] = {}
    last_played: dict[int, tuple[Card, ...]] = {}
    dealer = 0

    def hand_over(card: Card, giver: int, taker: int) -> None:
        _drop(known[giver], card)
        known[taker].append(card)

    for event in events:
        kind, seat, cards = event.kind, event.seat, event.cards
        if not cards:
            continue
        if kind is _PLAY:
            _drop(known[seat], cards[0])
            last_played[seat] = cards
        elif kind is _MELD:
            # Melds of one class share no card, so theirs add up.
            key = seat, MELD_CLASSES[event.meld]
            together = shown[key] = shown.get(key, ()) + cards
            played_too = rules.first_card_melds or event.meld == "dix"
            gone = last_played.get(seat, ()) if played_too else ()
            for card in cards:
                if known[seat].count(card) < together.count(card) - (card in gone):
                    known[seat].append(card)
        elif kind is _TURN_UP:
            dealer = seat
            known[dealer] += cards
            if cards[0] is rules.dix(cards[0].suit):
                shown[dealer, MeldClass.DIX] = cards
        elif kind is _EXCHANGE:
            hand_over(cards[0], seat, dealer)
            hand_over(cards[1], dealer, seat)
            shown[dealer, MeldClass.DIX] = cards[:1]
        elif kind is _GIVE:
            hand_over(cards[0], seat, (seat + rules.sides) % rules.seats)
    return known


def _drop(cards: list[Card], card: Card) -> None:
    if card in cards:
        cards.remove(card)
