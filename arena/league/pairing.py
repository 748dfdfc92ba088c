"""Who plays whom on a ladder: the matches that tell most about the ranking, starving nobody."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import pi
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.errors import InvalidInput
from arena.games.rules import MOST_SEATS
from arena.league.elo import ELO
from arena.league.strength import Z_95

PATIENCE = 2
"""A bot is overdue once it has waited for so many pairings for each bot that is available."""

_REPEAT_DISCOUNT = 0.5
"""What is left of a match's worth for each recent meeting of the same two bots."""
_JITTER = 0.2
"""How far chance moves a match's worth. Bots that met only neighbours would drift as a chain."""


class Candidate(NamedTuple):
    """A bot that could start a match now."""

    bot: str
    rating: float
    error: float
    """Half its 95% interval, in Elo. A new version's is wide, which is what puts it first."""
    owner: str = ""
    """Empty if it has none."""
    waited: int = 0
    """How many pairings the ladder has made since it was last in one, or since it came."""
    recent: tuple[tuple[str, ...], ...] = ()
    """The other bots in each of its last few matches, the latest first."""
    sample: bool = False
    group: int = 0
    """The same for all bots that results connect, directly or through others."""


def pair(
    available: Sequence[Candidate],
    size: int,
    rng: Random,
    *,
    most: int | None = None,
    same_owner: bool = False,
) -> list[tuple[str, ...]]:
    """At most `most` parties of `size` bots, the most urgent first. No bot is in two.

    Each party is built round an entrant, so sample bots never play alone. Overdue entrants go
    first, by how long they have waited: of n bots that stay available, none that has a possible
    party waits for more than `(PATIENCE + 1) * n` pairings.
    """
    if not 2 <= size <= MOST_SEATS:
        raise InvalidInput(f"a party has 2 to {MOST_SEATS} bots, not {size}")
    bots = _by_urgency(rng.sample(available, len(available)))
    pool = _Candidates(bots, np.random.default_rng(rng.getrandbits(64)), same_owner)
    parties: list[tuple[str, ...]] = []
    for index, bot in enumerate(bots):
        if len(parties) == most:
            break
        if not bot.sample and (party := pool.take_party(index, size)):
            parties.append(tuple(bots[member].bot for member in rng.sample(party, size)))
    return parties


def _by_urgency(bots: list[Candidate]) -> list[Candidate]:
    overdue, ratings = PATIENCE * len(bots), sorted(bot.rating for bot in bots)

    def urgency(bot: Candidate) -> tuple[int, float]:
        # A game narrows an interval by a share that grows as the square of its width, and
        # rules out that share of the rivals within it.
        rivals = bisect_right(ratings, bot.rating + bot.error)
        rivals -= bisect_left(ratings, bot.rating - bot.error)
        return bot.waited if bot.waited >= overdue else 0, bot.error**2 * rivals

    return sorted(bots, key=urgency, reverse=True)


class _Candidates:
    """The bots as arrays, so that one is weighed against all the others at once."""

    def __init__(self, bots: list[Candidate], rng: np.random.Generator, same_owner: bool) -> None:
        self._bots, self._rng = bots, rng
        self._index = {bot.bot: index for index, bot in enumerate(bots)}
        self._free = np.ones(len(bots), bool)
        self._rating = np.array([bot.rating for bot in bots]) / ELO
        self._variance = (np.array([bot.error for bot in bots]) / ELO / Z_95) ** 2
        self._sample = np.array([bot.sample for bot in bots], bool)
        self._group = np.array([bot.group for bot in bots])
        owned = {bot.owner: i for i, bot in enumerate(bots) if bot.owner and not same_owner}
        self._owner = np.array(
            [i if bot.sample else owned.get(bot.owner, i) for i, bot in enumerate(bots)]
        )

    def take_party(self, first: int, size: int) -> list[int]:
        """The best party for that bot, which is then no longer free. Empty if there is none."""
        if not self._free[first]:
            return []
        allowed = self._free.copy()
        worth, just_met = np.zeros(len(allowed)), np.zeros(len(allowed), bool)
        stranger = self._group != self._group[first]
        # A sample is needed if it joins two groups, or if its own rating is the vaguer.
        needed = ~self._sample | stranger | (self._variance > self._variance[first])
        party = [first]
        while len(party) < size:
            newest = party[-1]
            allowed &= self._owner != self._owner[newest]
            if not allowed.any():
                return []
            worth += self._worth(newest)
            for others in self._bots[newest].recent[:1]:
                just_met[self._indices(others)] = True
            choice = allowed
            for wish in (~just_met, needed, stranger):
                if (choice & wish).any():
                    choice = choice & wish
            party.append(int(np.where(choice, worth, -1).argmax()))
        self._free[party] = False
        return party

    def _worth(self, bot: int) -> NDArray[np.float64]:
        """How much a game against each other bot should shrink the variances of the two."""
        own, theirs = self._variance[bot], self._variance
        # A gap that is not sure counts for less.
        gap = (self._rating - self._rating[bot]) / np.sqrt(1 + pi / 8 * (own + theirs))
        surprise = (1 - np.tanh(gap / 2) ** 2) / 4
        worth: NDArray[np.float64] = (own**2 + theirs**2) * surprise
        worth /= 1 + surprise * (own + theirs)
        for others in self._bots[bot].recent:
            worth[self._indices(others)] *= _REPEAT_DISCOUNT
        return worth * self._rng.lognormal(0, _JITTER, len(worth))

    def _indices(self, bots: Sequence[str]) -> list[int]:
        return [self._index[bot] for bot in bots if bot in self._index]
