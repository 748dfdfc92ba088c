"""A game's cards and events, for whoever follows one in a terminal."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from arena.cli.output import out
from arena.rules import Card, Event, EventKind, Suit
from arena.rules.narration import SYMBOLS, tell

# Down a pipe, Windows writes in a code page that has no suits.
_SYMBOLS = SYMBOLS if out.encoding.startswith("utf") else {suit: suit.value for suit in Suit}
# The black suits keep the terminal's own colour, which shows on any background.
_STYLES = {Suit.SPADES: "", Suit.HEARTS: "red", Suit.DIAMONDS: "red", Suit.CLUBS: ""}


def show_cards(cards: Iterable[Card]) -> Text:
    """Such as `A♠ T♥`, which `arena.rules.cards` reads back."""
    return Text(" ").join(
        Text(card.rank.letter + _SYMBOLS[card.suit], _STYLES[card.suit]) for card in cards
    )


def show_suit(suit: Suit) -> Text:
    return Text(f"{_SYMBOLS[suit]} {suit.name.lower()}", _STYLES[suit])


def narrate(event: Event, names_by_seat: Sequence[str]) -> Text:
    line = Text(style="bold" if event.kind in (EventKind.DEAL, EventKind.SCORE) else "")
    for part in tell(event, names_by_seat):
        if isinstance(part, Suit):
            line.append(show_suit(part))
        else:
            line.append(part if isinstance(part, str) else show_cards(part))
    return line
