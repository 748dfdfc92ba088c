"""A game's events in the players' words, for whoever follows one in a terminal."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from arena.cli.output import out
from arena.rules import Card, Event, EventKind, Suit

# Down a pipe, Windows writes in a code page that has no suits.
_SYMBOLS = dict(zip(Suit, "♠♥♦♣" if out.encoding.startswith("utf") else "SHDC", strict=True))
# The black suits keep the terminal's own colour, which shows on any background.
_STYLES = {Suit.SPADES: "", Suit.HEARTS: "red", Suit.DIAMONDS: "red", Suit.CLUBS: ""}


def show_cards(cards: Iterable[Card]) -> Text:
    """Such as `A♠ T♥`, which `arena.rules.cards` reads back."""
    return Text(" ").join(
        Text(card.rank.letter + _SYMBOLS[card.suit], _STYLES[card.suit]) for card in cards
    )


def show_suit(suit: Suit) -> Text:
    return Text(f"{_SYMBOLS[suit]} {suit.name.lower()}", _STYLES[suit])


def show_scores(scores: Sequence[int], names_by_seat: Sequence[str]) -> str:
    """Each side's score after its players' names."""
    sides = len(scores)
    return ", ".join(
        f"{' and '.join(dict.fromkeys(names_by_seat[side::sides]))} {score}"
        for side, score in enumerate(scores)
    )


def narrate(event: Event, names_by_seat: Sequence[str]) -> Text:
    """One line. It is in the past tense, so that a seat's name may be "You"."""
    name, cards, points = names_by_seat[event.seat], show_cards(event.cards), event.points
    scoring = f", for {points}" if points else ""
    parts: tuple[str | Text, ...]
    match event.kind:
        case EventKind.DEAL:
            return Text(f"Deal {event.number}: {name} dealt, in a game to {points}", "bold")
        case EventKind.SCORE:
            return Text(f"Score: {show_scores(event.scores, names_by_seat)}", "bold")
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
            parts = ("made ", show_suit(event.suit), " trump")
        case EventKind.GIVE:
            parts = ("passed ", cards, " across")
        case EventKind.MELD:
            parts = (f"melded {event.meld.replace('-', ' ')} (", cards, f"){scoring}")
        case EventKind.EXCHANGE:
            dix, turned = show_cards(event.cards[:1]), show_cards(event.cards[1:])
            parts = ("exchanged ", dix, " for ", turned, f", and scored {points}" if points else "")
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
    return Text.assemble(name, " ", *parts)
