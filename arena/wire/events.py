"""Events as the protocol writes them: `2 play AS, 2 trick 20`. game.proto has the notation.

Most events recur (there are only so many ways to play a card), so both directions are cached.
"""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any

from arena import games
from arena.errors import InvalidInput, quoted
from arena.memo import memo
from arena.rules import CARDS, Card, Event, EventKind, Suit

SEPARATOR = ", "

_FIELDS: dict[EventKind, tuple[str, ...]] = {
    EventKind.DEAL: ("number", "points", "scores"),
    EventKind.HAND: ("cards",),
    EventKind.TURN_UP: ("points", "cards"),
    EventKind.BID: ("points",),
    EventKind.PASS: (),
    EventKind.CONTRACT: ("points",),
    EventKind.TRUMP: ("suit",),
    EventKind.GIVE: ("cards",),
    EventKind.MELD: ("meld", "points", "number", "cards"),
    EventKind.EXCHANGE: ("points", "cards"),
    EventKind.DECLINE: (),
    EventKind.PLAY: ("cards",),
    EventKind.TRICK: ("points",),
    EventKind.DRAW: ("cards",),
    EventKind.CLAIM: ("points",),
    EventKind.CONCEDE: (),
    EventKind.FORFEIT: (),
    EventKind.SCORE: ("scores",),
}
"""What follows the seat and the kind. A list takes all the words that are left."""
_WORDS = {kind: kind.name.lower().replace("_", "-") for kind in EventKind}
_KINDS = {word: kind for kind, word in _WORDS.items()}
_CARDS = {str(card): card for card in CARDS}
_card = _CARDS.__getitem__
_ONE: dict[str, Callable[[str], Any]] = {"number": int, "points": int, "suit": Suit, "meld": str}
_MANY: dict[str, Callable[[str], Any]] = {"cards": _card, "scores": int}


def events_to_wire(events: Iterable[Event | games.Event]) -> str:
    return SEPARATOR.join(map(_write, events))


def events_from_wire(text: str) -> tuple[Event, ...]:
    """Events of a kind that this release does not know are left out."""
    return tuple(filter(None, map(_read, text.split(SEPARATOR)))) if text else ()


def game_events_from_wire(text: str) -> tuple[games.Event, ...]:
    """Those of a game other than Pinochle."""
    return tuple(map(_read_text, text.split(SEPARATOR))) if text else ()


def cards_from_wire(text: str) -> tuple[Card, ...]:
    try:
        words = text.split()
        # This takes half the time of `map`, but gives a tuple only of two or more.
        return itemgetter(*words)(_CARDS) if len(words) > 1 else tuple(map(_card, words))
    except KeyError:
        raise InvalidInput(f"{quoted(text)} is not a list of cards") from None


@memo
def _write(event: Event | games.Event) -> str:
    if isinstance(event, games.Event):
        return " @".join([f"{event.seat} {event.text}", *map(str, event.seen_by)])
    words = [str(event.seat), _WORDS[event.kind]]
    for field in _FIELDS[event.kind]:
        value = getattr(event, field)
        if field == "cards":
            words += value
        else:
            words += map(str, value if field in _MANY else [value])
    for seat in event.seen_by:
        words.append(f"@{seat}")
    return " ".join(words)


@memo
def _read(text: str) -> Event | None:
    try:
        told, *seen_by = text.split(" @")
        seat, word, *words = told.split()
        if not (kind := _KINDS.get(word)):
            return None
        values: dict[str, Any] = {}
        for field in _FIELDS[kind]:
            if field in _MANY:
                values[field] = tuple(map(_MANY[field], words))
            else:
                values[field] = _ONE[field](words.pop(0))
        return Event(kind, int(seat), **values, seen_by=tuple(map(int, seen_by)))
    except (ValueError, LookupError):
        raise InvalidInput(f"{quoted(text)} is not an event") from None


def _read_text(text: str) -> games.Event:
    told, *seen_by = text.split(" @")
    seat, _, words = told.partition(" ")
    try:
        return games.Event(int(seat), words, tuple(map(int, seen_by)))
    except ValueError:
        raise InvalidInput(f"{quoted(text)} is not an event") from None
