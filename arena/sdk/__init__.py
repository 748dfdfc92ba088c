"""All that an author needs: `Bot`, and the words of the rules."""

from arena.match import Conditions
from arena.rules import (
    Bid,
    Card,
    Event,
    EventKind,
    Meld,
    Move,
    MoveKind,
    Phase,
    Rank,
    Ruleset,
    Suit,
    Trick,
    View,
)
from arena.sdk.bot import Bot, Outcome, Sitting

__all__ = [
    "Bid",
    "Bot",
    "Card",
    "Conditions",
    "Event",
    "EventKind",
    "Meld",
    "Move",
    "MoveKind",
    "Outcome",
    "Phase",
    "Rank",
    "Ruleset",
    "Sitting",
    "Suit",
    "Trick",
    "View",
]
