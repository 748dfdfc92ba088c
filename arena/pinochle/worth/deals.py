"""The luck of a deal with no talon, found by letting a sample bot play all seats."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from random import Random

import numpy as np

from arena.pinochle import OUT_OF_REACH
from arena.pinochle.worth.race import Floats, Race
from arena.rules import Card, Game, Ruleset
from arena.rules.deal import receivers

PlayOut = Callable[[Game], None]
"""Plays every seat to the end of the deal, in the same way whenever it has the same cards."""

# Both were fitted to games of bots that play unlike the sample. No value could bias a rating.
_TRUST = 0.8
"""How much of the sample's luck other bots would have had."""
_SWING = 0.8
"""How much of the sample's swings count: a side that swings down has also not moved on."""

_SAMPLED_DEALS = 200


class PackLuck:
    """Weighs packs against the `usual` ones, which must be shuffled without regard to them."""

    def __init__(self, race: Race, play_out: PlayOut, usual: Iterable[Sequence[Card]]) -> None:
        self._race, self._play_out = race, play_out
        self._usual = _points(race.rules, play_out, usual)

    def luck(self, pack: Sequence[Card], scores: Sequence[int], earlier: int) -> Floats:
        """Each side's share of a win, and then its points, above those of the others.

        The pack is dealt at these scores, after so many earlier deals.
        """
        race = self._race

        def worth(points: Floats) -> Floats:
            # They were played with the first dealer, and the deal has moved on since.
            points = np.roll(points, earlier, -1)
            chances = race.chances(np.add(scores, points), earlier + 1)
            return np.stack([chances, points - points.mean(-1, keepdims=True)], 1)

        own = worth(_points(race.rules, self._play_out, alike(race.rules, pack)))
        mean = np.average(own, 0, weights=[max(1, len(own) - 1), *[1] * (len(own) - 1)])
        luck: Floats = _TRUST * (mean - worth(self._usual).mean(0))
        return luck


def alike(rules: Ruleset, pack: Sequence[Card]) -> list[Sequence[Card]]:
    """The pack, which counts for half; and then with partners' hands exchanged, if they bid.

    Each side keeps its cards, but the auction goes another way, as it may have with other bots.
    """
    if not rules.has_auction or rules.seats == rules.sides:
        return [pack]
    seats = receivers(rules, 0)
    hands = [[card for card, to in zip(pack, seats, strict=True) if to == s] for s in range(4)]
    packs: list[Sequence[Card]] = []
    for order in (0, 1, 2, 3), (2, 1, 0, 3), (0, 3, 2, 1), (2, 3, 0, 1):
        held = [iter(hands[seat]) for seat in order]
        packs.append([next(held[seat]) for seat in seats])
    return packs


@lru_cache(maxsize=64)
def race_of(rules: Ruleset, play_out: PlayOut) -> Race:
    """Found by playing some deals, always the same ones: house rules can change everything."""
    rng = Random(0)
    packs = (rng.sample(rules.pack, len(rules.pack)) for _ in range(_SAMPLED_DEALS))
    points = _points(rules, play_out, packs)
    swing = max(1.0, float(np.sqrt(np.mean((points[:, 0] - points[:, 1]) ** 2))))
    # Where contracts mostly fail the scores fall as a rule, and only swings reach the target.
    return Race(rules, max(float(points.mean()), swing / 4), _SWING * swing)


def _points(rules: Ruleset, play_out: PlayOut, packs: Iterable[Sequence[Card]]) -> Floats:
    """What each side makes of each pack, as the first deal of a game."""
    points = []
    for pack in packs:
        game = Game(rules)
        game.target = OUT_OF_REACH
        game.deal(pack)
        play_out(game)
        points.append(game.scores)
    return np.array(points, float)
