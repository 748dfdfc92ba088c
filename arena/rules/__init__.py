"""The rules of Pinochle: cards, melds, tricks, the games as data. No I/O, no chance of its own.

A `Ruleset` says which game is played. A `Game` takes packs and moves and yields events; a `View`
is what one seat knows of them. Each deal runs through a short list of stages, chosen in `game.py`.
`imagine` goes back from a view to a game that agrees with it.
"""

from arena.games.rules import IllegalMove, visible
from arena.rules.cards import CARDS, Card, Rank, Suit, arranged, cards, suit
from arena.rules.events import Event, EventKind
from arena.rules.following import beats, legal_plays, trick_winner
from arena.rules.game import Game
from arena.rules.games import GAMES, game_named
from arena.rules.imagination import imagine, imagine_many
from arena.rules.melds import Meld, MeldScore, meld_table, score_meld
from arena.rules.moves import Move, MoveKind
from arena.rules.ruleset import CardValues, MeldValues, Ruleset
from arena.rules.view import Bid, Phase, Trick, View

__all__ = [
    "CARDS",
    "GAMES",
    "Bid",
    "Card",
    "CardValues",
    "Event",
    "EventKind",
    "Game",
    "IllegalMove",
    "Meld",
    "MeldScore",
    "MeldValues",
    "Move",
    "MoveKind",
    "Phase",
    "Rank",
    "Ruleset",
    "Suit",
    "Trick",
    "View",
    "arranged",
    "beats",
    "cards",
    "game_named",
    "imagine",
    "imagine_many",
    "legal_plays",
    "meld_table",
    "score_meld",
    "suit",
    "trick_winner",
    "visible",
]
