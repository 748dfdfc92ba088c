"""OpenSpiel's games, as `openspiel:NAME`. It needs the extra `openspiel`.

A bot that searches with OpenSpiel gets a state from `state_of`, and its moves from `moves_of`.
"""

from importlib.util import find_spec

from arena.games import GameError

if not find_spec("pyspiel"):
    raise GameError(
        "OpenSpiel's games need the extra `openspiel`: install it with `pip install open-spiel`"
    )

from arena.openspiel.game import OpenSpielGame
from arena.openspiel.states import moves_of, state_of

__all__ = ["OpenSpielGame", "moves_of", "state_of"]
