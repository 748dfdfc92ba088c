"""All that an author needs: `Bot`, the words of the rules, and ways to load and run a bot.

Importing this loads no gRPC. That comes with `run`, or with `arena.sdk.connection`, whose
`Connection` plays on an event loop of the caller's.
"""

from arena.games import GameView
from arena.match import Conditions
from arena.rules import (
    Bid,
    Card,
    Event,
    EventKind,
    Game,
    Meld,
    Move,
    MoveKind,
    Phase,
    Rank,
    Ruleset,
    Suit,
    Trick,
    View,
    imagine,
    imagine_many,
)
from arena.sdk.bot import Bot, Outcome, Sitting
from arena.sdk.failures import Failure, Repeats
from arena.sdk.loader import games_of, load_bot, prepare, version_of
from arena.sdk.running import run
from arena.sdk.seat import Seat

__all__ = [
    "Bid",
    "Bot",
    "Card",
    "Conditions",
    "Event",
    "EventKind",
    "Failure",
    "Game",
    "GameView",
    "Meld",
    "Move",
    "MoveKind",
    "Outcome",
    "Phase",
    "Rank",
    "Repeats",
    "Ruleset",
    "Seat",
    "Sitting",
    "Suit",
    "Trick",
    "View",
    "games_of",
    "imagine",
    "imagine_many",
    "load_bot",
    "prepare",
    "run",
    "version_of",
]
