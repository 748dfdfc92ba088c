"""Between a game and numbers. The environment and a live bot both go through this."""

from operator import index
from pathlib import Path
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.errors import InvalidInput, quoted
from arena.local.learn.actions import cards_of, moves_of
from arena.local.learn.observing import Observation, Observer
from arena.local.setting import rules_of
from arena.rules import Move, Ruleset, View

Mask = NDArray[np.int8]


class Encoding:
    """One game's moves as actions, and its views as observations.

    >>> encoding = Encoding("two-handed")
    >>> encoding.action("play AH"), encoding.move(6)
    (6, 'play AH')
    """

    def __init__(self, rules: Ruleset | str | Path) -> None:
        """`rules` may also be a built-in game's name, or the path of a file of house rules."""
        self.rules = rules_of(str(rules) if isinstance(rules, Path) else rules)
        self.moves = tuple(moves_of(self.rules))
        """The move of each action."""
        self.cards = cards_of(self.rules)
        """The card at each place of a segment of cards."""
        self._actions = {move: action for action, move in enumerate(self.moves)}
        self._observer = Observer(self.rules)
        self.segments = self._observer.places
        """Where each segment lies in an observation, in order."""
        self.low, self.high = self._observer.low, self._observer.high
        """The bounds of each number of an observation."""
        self.size = len(self.low)
        """The length of an observation."""

    def observe(self, view: View) -> Observation:
        """What the seat knows, as `size` numbers."""
        return self._observer.observe(self._checked(view))

    def split(self, observation: Observation) -> dict[str, Observation]:
        """An observation's segments by name, each in its own shape. They are not copies."""
        return self._observer.split(observation)

    def mask(self, view: View) -> Mask:
        """For each action, 1 if it is legal and 0 if not."""
        mask = np.zeros(len(self.moves), np.int8)
        mask[[self._actions[move] for move in self._checked(view).legal]] = 1
        return mask

    def action(self, move: str) -> int:
        try:
            return self._actions[Move(move)]
        except KeyError:
            raise InvalidInput(f"{quoted(move)} is not a move of {self.rules.name}") from None

    def move(self, action: SupportsIndex) -> Move:
        try:
            number = index(action)
        except TypeError:
            raise InvalidInput(
                f"an action is a whole number, not an object of type {type(action).__name__}"
            ) from None
        if not 0 <= number < len(self.moves):
            raise InvalidInput(
                f"the actions of {self.rules.name} are 0 to {len(self.moves) - 1}, not {number}"
            )
        return self.moves[number]

    def _checked(self, view: View) -> View:
        if view.rules is not self.rules and view.rules != self.rules:
            raise InvalidInput(
                f"this encoding is for {self.rules.name}, but the view has other rules: "
                "use Encoding(view.rules)"
            )
        return view
