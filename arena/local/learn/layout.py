"""The named segments of an observation. Trained weights depend on every place and every scale.

The places follow from the base game alone. Seats and sides are counted from the observer's own.
"""

from array import array
from collections.abc import Iterator
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.rules import Card, Move, Phase, Ruleset, Suit
from arena.rules.melds import MULTIPLES

Observation = NDArray[np.float32]
Numbers: TypeAlias = "array[float]"
"""Counts and points, not yet scaled. To set one costs far less than in numpy."""

PHASES = tuple(map(Phase, ("bid", "trump", "give", "concede", "exchange", "meld", "play", "wait")))
SUITS = tuple(Suit)
_MAY_DOUBLE = ("run", "aces-around", "kings-around", "queens-around", "jacks-around", "pinochle")
_SHARE = (0, 1)
_POINTS = (-32, 32)


def cards_of(rules: Ruleset) -> tuple[Card, ...]:
    """The pack's cards, each once: by suit, and from the ace down."""
    return tuple(dict.fromkeys(rules.pack))


def melds_of(rules: Ruleset) -> tuple[Move, ...]:
    """The melds that can stand alone, each as the move that announces it."""
    multiples = MULTIPLES[: rules.copies]
    return (
        *(Move.announce(multiple + name) for name in _MAY_DOUBLE for multiple in multiples),
        Move.announce("royal-marriage"),
        *(Move.announce("marriage", suit) for suit in Suit),
        Move.announce("dix"),
    )


class Segment(NamedTuple):
    shape: tuple[int, ...]
    unit: int = 1
    """What its counts or points are divided by."""
    bounds: tuple[int, int] = _SHARE


_BY_SEAT_OR_SIDE = (
    *("dealer", "voids", "leader", "winning", "trick", "last_trick", "played", "melds"),
    *("tricks_taken", "points_taken", "meld_points", "scores", "to_target"),
    *("first_bids", "last_bids", "passed", "bidder", "exchanged", "face_up"),
)
"""The public segments that have a row for each."""


def _segments(rules: Ruleset) -> Iterator[tuple[str, Segment]]:
    seats, sides, cards, suits = rules.seats, rules.sides, len(cards_of(rules)), len(SUITS)
    copies, points = rules.copies, rules.deal_points
    yield "phase", Segment((len(PHASES),))
    yield "dealer", Segment((seats,))
    yield "trump", Segment((suits,))
    yield "hand", Segment((cards,), copies)
    yield "known", Segment((seats - 1, cards), copies)
    yield "unseen", Segment((cards,), copies)
    yield "voids", Segment((seats, suits))
    yield "leader", Segment((seats,))
    yield "winning", Segment((seats,))
    yield "trick", Segment((seats, cards))
    yield "last_trick", Segment((seats, cards))
    yield "played", Segment((seats, cards), copies)
    yield "melds", Segment((seats, len(melds_of(rules))), copies)
    yield "tricks_taken", Segment((sides,), len(rules.pack) // seats)
    yield "points_taken", Segment((sides,), points)
    yield "meld_points", Segment((sides,), points, _POINTS)
    yield "scores", Segment((sides,), rules.target, _POINTS)
    yield "to_target", Segment((sides,), rules.target, _POINTS)
    yield "deal_number", Segment((1,), rules.max_deals)
    if rules.has_auction:
        yield "hand_meld", Segment((suits,), points, _POINTS)
        yield "first_bids", Segment((seats,), points, _POINTS)
        yield "last_bids", Segment((seats,), points, _POINTS)
        yield "passed", Segment((seats,))
        yield "bidder", Segment((seats,))
        yield "contract", Segment((1,), points, _POINTS)
        yield "given", Segment((cards,), copies)
        yield "received", Segment((cards,), copies)
    else:
        yield "turned_card", Segment((cards,))
        yield "exchanged", Segment((seats,))
    if rules.talon_size:
        yield "face_up", Segment((seats, cards), copies)
        yield "talon_size", Segment((1,), rules.talon_size)


class Layout:
    """Where everything lies in the observations of one ruleset, and how it is scaled."""

    def __init__(self, rules: Ruleset) -> None:
        segments = dict(_segments(rules))
        self.places: dict[str, slice] = {}
        scales: list[tuple[int, int, int]] = []
        for name, (shape, unit, bounds) in segments.items():
            self.places[name] = slice(len(scales), len(scales) + prod(shape))
            scales += [(unit, *bounds)] * prod(shape)
        self.size = len(scales)
        self.starts = {name: place.start for name, place in self.places.items()}
        self.cards = {card: place for place, card in enumerate(cards_of(rules))}
        self.melds = {meld: place for place, meld in enumerate(melds_of(rules))}
        self._shapes = {name: segment.shape for name, segment in segments.items()}
        units, low, high = zip(*scales, strict=True)
        self._units = np.array(units, np.float64)
        self.low, self.high = np.array((low, high), np.float32)
        self._orders = [self._order_for(seat) for seat in range(rules.seats)]

    def observation(self, numbers: Numbers, seat: int) -> Observation:
        """From numbers whose public rows begin at seat 0."""
        turned = np.frombuffer(numbers).take(self._orders[seat])
        turned /= self._units
        observation = turned.astype(np.float32)
        np.maximum(observation, self.low, out=observation)  # `clip` takes twice as long.
        np.minimum(observation, self.high, out=observation)
        return observation

    def split(self, observation: Observation) -> dict[str, Observation]:
        return {
            name: observation[place].reshape(self._shapes[name])
            for name, place in self.places.items()
        }

    def _order_for(self, seat: int) -> NDArray[np.intp]:
        """The places in the order that puts that seat's rows first."""
        order = np.arange(self.size)
        for name in self.places.keys() & _BY_SEAT_OR_SIDE:
            rows = order[self.places[name]].reshape(self._shapes[name])
            rows[:] = np.roll(rows, -seat, axis=0)
        return order
