"""The way into the arena for a trained policy."""

from abc import abstractmethod
from functools import lru_cache
from typing import SupportsIndex

from arena.local.learn.encoding import Encoding, Mask
from arena.local.learn.observing import Observation
from arena.rules import Move, View
from arena.sdk import Bot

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
