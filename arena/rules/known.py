"""Which cards a seat can be sure that each player holds, from the events that it has seen."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from arena.rules.cards import Card
from arena.rules.events import Event, EventKind
from arena.rules.melds import MELD_CLASSES, MeldClass
from arena.rules.ruleset import Ruleset


def face_up_cards(rules: Ruleset, events: Iterable[Event]) -> list[Counter[Card]]:
    """By seat, the melded cards that still lie on the table. Only a talon game has any."""
    face_up: list[Counter[Card]] = [Counter() for _ in range(rules.seats)]
    for event in events:
        if event.kind is EventKind.MELD:
            face_up[event.seat].update(event.cards[: event.number])
        elif event.kind is EventKind.PLAY:
            _drop(face_up[event.seat], event.cards[0])
    return face_up


def known_cards(rules: Ruleset, events: Iterable[Event]) -> list[Counter[Card]]:
    """By seat, the cards that were seen to be in that hand and have not been seen to leave it."""
    return (_with_talon if rules.talon_size else _without_talon)(rules, events)


def _with_talon(rules: Ruleset, events: Iterable[Event]) -> list[Counter[Card]]:
    melded: list[Counter[Card]] = [Counter() for _ in range(rules.seats)]
    unmelded: list[Counter[Card]] = [Counter() for _ in range(rules.seats)]
    for event in events:
        seat, cards = event.seat, event.cards
        match event.kind:
            case EventKind.MELD:
                melded[seat].update(cards[: event.number])
                unmelded[seat] -= Counter(cards[: event.number])
            case EventKind.EXCHANGE | EventKind.DRAW:
                unmelded[seat][cards[-1]] += 1
            case EventKind.PLAY:
                _drop((melded if melded[seat][cards[0]] else unmelded)[seat], cards[0])
    return [up + down for up, down in zip(melded, unmelded, strict=True)]


def _without_talon(rules: Ruleset, events: Iterable[Event]) -> list[Counter[Card]]:
    known: list[Counter[Card]] = [Counter() for _ in range(rules.seats)]
    shown: defaultdict[tuple[int, MeldClass], Counter[Card]] = defaultdict(Counter)
    last_played: dict[int, tuple[Card, ...]] = {}
    dealer = 0

    def hand_over(card: Card, giver: int, taker: int) -> None:
        _drop(known[giver], card)
        known[taker][card] += 1

    for event in events:
        seat, cards = event.seat, event.cards
        match event.kind:
            case EventKind.PLAY:
                _drop(known[seat], cards[0])
                last_played[seat] = cards
            case EventKind.MELD:
                # Melds of one class share no card, so theirs add up.
                kind = MELD_CLASSES[event.meld]
                shown[seat, kind].update(cards)
                played_too = rules.first_card_melds or kind is MeldClass.DIX
                gone = Counter(last_played.get(seat, ()) if played_too else ())
                known[seat] |= shown[seat, kind] - gone
            case EventKind.TURN_UP:
                dealer = seat
                known[dealer].update(cards)
            case EventKind.EXCHANGE:
                hand_over(cards[0], seat, dealer)
                hand_over(cards[1], dealer, seat)
            case EventKind.GIVE:
                hand_over(cards[0], seat, (seat + rules.sides) % rules.seats)
    return known


def _drop(cards: Counter[Card], card: Card) -> None:
    if cards.get(card):
        cards[card] -= 1
