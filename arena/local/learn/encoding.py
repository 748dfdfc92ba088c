"""Between a game and numbers, for the environment and for a trained policy in the arena."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from operator import index
from pathlib import Path
from typing import ClassVar, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.errors import InvalidInput, quoted
from arena.local.learn.layout import Layout, Observation, cards_of, melds_of
from arena.local.learn.observing import Observer
from arena.local.match_setup import rules_of
from arena.rules import Move, MoveKind, Ruleset, Suit, View
from arena.sdk import Bot

Mask = NDArray[np.int8]

_COMPACT_BIDS = 2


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
        self.moves = tuple(_moves_of(self.rules, self._bids()))
        """The move of each action."""
        self.cards = cards_of(self.rules)
        """The card at each place of a segment of cards."""
        self._actions = {move: action for action, move in enumerate(self.moves)}
        self.layout = Layout(self.rules)
        self.segments = self.layout.places
        """Where each segment lies in an observation, in order."""
        self.low, self.high = self.layout.low, self.layout.high
        """The bounds of each number of an observation."""
        self.size = len(self.low)
        """The length of an observation."""

    def observe(self, view: View) -> Observation:
        """What the seat knows, as `size` numbers."""
        return Observer(self.layout, self._checked(view)).observe(view)

    def split(self, observation: Observation) -> dict[str, Observation]:
        """An observation's segments by name, each in its own shape. They are not copies."""
        return self.layout.split(observation)

    def mask(self, view: View) -> Mask:
        """For each action, 1 if it is legal and 0 if not."""
        mask, actions = bytearray(len(self.moves)), self._actions
        offered = self._offered(self._checked(view))
        # Hundreds of bids may be legal. They are then the last actions, and are set at once.
        if (bids := offered[1:]) == self.moves[-len(bids) :]:
            mask[-len(bids) :] = b"\1" * len(bids)
            offered = offered[:1]
        for move in offered:
            mask[actions[move]] = 1
        return np.frombuffer(mask, np.int8)

    def allows(self, action: SupportsIndex, view: View) -> bool:
        """Whether the mask is 1 at that action."""
        return self.moves[self._number(action)] in self._offered(view)

    def action(self, move: str, view: View | None = None) -> int:
        """Only a `CompactEncoding` needs the view."""
        try:
            return self._actions[Move(move)]
        except KeyError:
            raise InvalidInput(f"{quoted(move)} is not a move of {self.rules.name}") from None

    def move(self, action: SupportsIndex, view: View | None = None) -> Move:
        """Only a `CompactEncoding` needs the view."""
        return self.moves[self._number(action)]

    def _number(self, action: SupportsIndex) -> int:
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
        return number

    def _bids(self) -> tuple[int, ...]:
        return self.rules.bids

    def _offered(self, view: View) -> tuple[Move, ...]:
        """Those of `moves` whose actions may be taken."""
        return view.legal

    def _checked(self, view: View) -> View:
        if view.rules is not self.rules and view.rules != self.rules:
            raise InvalidInput(
                f"this encoding is for {self.rules.name}, but the view has other rules: "
                "use Encoding(view.rules)"
            )
        return view


class CompactEncoding(Encoding):
    """Without the moves that ruin a deal, so that an untrained policy comes to play the cards.

    It has two bids: the lowest that is legal and, as a seat's first bid only, the next above it.
    In `moves` they stand as at the auction's start. It never concedes, and claims only to win.
    """

    def action(self, move: str, view: View | None = None) -> int:
        if (bid := Move(move)).kind is not MoveKind.BID or not self.rules.has_auction:
            return super().action(move)
        if bid not in (bids := self._legal_bids(view)):
            raise InvalidInput(f"{bid!r} is not one of the two lowest bids that are legal now")
        return self._actions[Move.PASS] + 1 + bids.index(bid)

    def move(self, action: SupportsIndex, view: View | None = None) -> Move:
        if (move := super().move(action)).kind is not MoveKind.BID:
            return move
        bids, step = self._legal_bids(view), self._bids().index(move.points)
        if step >= len(bids):
            raise InvalidInput(f"action {index(action)} is a bid that is not legal now")
        return bids[step]

    def _bids(self) -> tuple[int, ...]:
        return self.rules.bids[:_COMPACT_BIDS]

    def _legal_bids(self, view: View | None) -> tuple[Move, ...]:
        if view is None:
            raise InvalidInput("a compact bid depends on the auction so far: give the view too")
        return view.legal[1 : 1 + _COMPACT_BIDS] if Move.PASS in view.legal[:1] else ()

    def _offered(self, view: View) -> tuple[Move, ...]:
        legal = view.legal
        if bids := self._legal_bids(view):
            has_bid = any(bid.seat == view.seat for bid in view.bids)
            return self.moves[self._actions[Move.PASS] :][: 2 if has_bid else 1 + len(bids)]
        if Move.CONCEDE in legal[-1:]:
            return legal[:-1]
        if Move.CLAIM in legal[-1:] and view.running_scores[view.side] < view.target:
            return legal[:-1]
        return legal


def new_encoding(game: Ruleset | str | Path, compact: bool) -> Encoding:
    return CompactEncoding(game) if compact else Encoding(game)


_encoding = lru_cache(maxsize=64)(new_encoding)


class PolicyBot(Bot):
    """Subclass it, and write `policy`. It is given just what the environment shows an agent."""

    compact: ClassVar[bool] = False
    """Set it if the policy was trained with `compact=True`."""

    @abstractmethod
    def policy(self, observation: Observation, mask: Mask) -> SupportsIndex:
        """An action at which `mask` is 1."""

    @property
    def encoding(self) -> Encoding:
        """That of the game being played."""
        return _encoding(self.sitting.rules, self.compact)

    def move(self, view: View) -> Move:
        encoding = _encoding(view.rules, self.compact)
        return encoding.move(self.policy(encoding.observe(view), encoding.mask(view)), view)


def _moves_of(rules: Ruleset, bids: tuple[int, ...]) -> Iterator[Move]:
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
        yield from map(Move.bid, bids)
    else:
        yield Move.EXCHANGE
        if rules.talon_size:
            yield Move.CLAIM
            yield from melds_of(rules)
