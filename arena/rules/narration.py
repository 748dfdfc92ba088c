"""A game's events in the players' words, for a terminal or a page to show in its own way."""

from collections.abc import Sequence

from arena.rules.cards import Card, Suit
from arena.rules.events import Event, EventKind

Part = str | Suit | tuple[Card, ...]

SYMBOLS = dict(zip(Suit, "♠♥♦♣", strict=True))


def side_names(names_by_seat: Sequence[str], sides: int) -> list[str]:
    return [" and ".join(dict.fromkeys(names_by_seat[side::sides])) for side in range(sides)]


def show_scores(scores: Sequence[int], names_by_seat: Sequence[str]) -> str:
    """Each side's score after its players' names."""
    sides = zip(side_names(names_by_seat, len(scores)), scores, strict=True)
    return ", ".join(f"{name} {score}" for name, score in sides)


def tell(event: Event, names_by_seat: Sequence[str]) -> tuple[Part, ...]:
    """One line. It is in the past tense, so that a seat's name may be "You"."""
    name, cards, points = names_by_seat[event.seat], event.cards, event.points
    scoring = f", for {points}" if points else ""
    parts: tuple[Part, ...]
    match event.kind:
        case EventKind.DEAL:
            return (f"Deal {event.number}: {name} dealt, in a game to {points}",)
        case EventKind.SCORE:
            return (f"Score: {show_scores(event.scores, names_by_seat)}",)
        case EventKind.HAND:
            parts = ("picked up ", cards)
        case EventKind.TURN_UP:
            parts = ("turned up ", cards, f", the dix{scoring}" if points else "")
        case EventKind.BID:
            parts = (f"bid {points}",)
        case EventKind.PASS:
            parts = ("passed",)
        case EventKind.CONTRACT:
            parts = (f"won the auction at {points}",)
        case EventKind.TRUMP:
            assert event.suit
            parts = ("made ", event.suit, " trump")
        case EventKind.GIVE:
            parts = ("passed ", cards, " across")
        case EventKind.MELD:
            parts = (f"melded {event.meld.replace('-', ' ')} (", cards, f"){scoring}")
        case EventKind.EXCHANGE:
            scored = f", and scored {points}" if points else ""
            parts = ("exchanged ", cards[:1], " for ", cards[1:], scored)
        case EventKind.DECLINE:
            parts = ("declined",)
        case EventKind.PLAY:
            parts = ("played ", cards)
        case EventKind.TRICK:
            parts = (f"took the trick{scoring}",)
        case EventKind.DRAW:
            parts = ("drew ", cards)
        case EventKind.CLAIM:
            parts = (f"claimed the game with {points}",)
        case EventKind.CONCEDE:
            parts = ("gave up the deal",)
        case EventKind.FORFEIT:
            parts = ("could not make the bid, and forfeited the deal",)
    return (name, " ", *parts)
