"""Any turn-based game: what it must provide, and how it is found. Nothing here names a card.

A game of one's own is a subclass of `Game`, named in the entry point `arena.games`.
"""

from arena.games.chance import Chance
from arena.games.game import Game
from arena.games.registry import find_game
from arena.games.rules import Event, GameError, GameView, IllegalMove, Spec

__all__ = ["Chance", "Event", "Game", "GameError", "GameView", "IllegalMove", "Spec", "find_game"]
