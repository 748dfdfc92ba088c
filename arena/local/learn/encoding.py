"""Between a game and numbers, for the environment and for a trained policy in the arena."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from operator import index
from pathlib import Path
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.errors import InvalidInput, quoted
from arena.local.learn.observing import Observation, Observer, cards_of, melds_of
from arena.local.match_setup import rules_of
from arena.rules import Move, Ruleset, Suit, View
from arena.sdk import Bot

Mask = NDArray[np.int8]


class Encoding:
    """One game's moves as actions, and its views as observations.

    >>> encoding = Encoding("two-handed")
    >>> encoding.action("play AH"), encoding.move(6)
    (6, 'play AH')
    """

    def __init__(self, rules: Ruleset | str | Path) -> None:
        """`rules` may also be a built-in game's name, or the path of a file of house rules."""
        game = rules_of(str(rules) if isinstance(rules, Path) else rules)
        if not isinstance(game, Ruleset):
            raise InvalidInput(f"only Pinochle is encoded for learning, and not {game.name}")
        self.rules = game
        self.moves = tuple(_moves_of(self.rules))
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


_encoding = lru_cache(maxsize=64)(Encoding)


class PolicyBot(Bot):
    """Subclass it, and write `policy`. It is given just what the environment shows an agent."""

    @abstractmethod
    def policy(self, observation: Observation, mask: Mask) -> SupportsIndex:
        """An action at which `mask` is 1."""

    @property
    def encoding(self) -> Encoding:
        """That of the game being played."""
        return _encoding(self.sitting.rules)

    def move(self, view: View) -> Move:
        encoding = _encoding(view.rules)
        return encoding.move(self.policy(encoding.observe(view), encoding.mask(view)))


def _moves_of(rules: Ruleset) -> Iterator[Move]:
    """The moves of a game, in the order of their actions. Trained weights depend on this order.

    House rules change none of it but the bids, which is why those come last, and why a game has
    some moves that only house rules allow.
    """
    yield from map(Move.play, cards_of(rules))
    yield Move.DECLINE
    if rules.has_auction:
        yield Move.CONCEDE
        yield from map(Move.give, cards_of(rules))
        yield from map(Move.trump, Suit)
        yield Move.PASS
        yield from map(Move.bid, rules.bids)
    else:
        yield Move.EXCHANGE
        if rules.talon_size:
            yield Move.CLAIM
            yield from melds_of(rules)
