"""A view as a vector of named segments. Trained weights depend on every place and every scale.

The layout follows from the base game alone. Seats and sides are counted from the observer's own.
"""

from collections.abc import Iterable, Iterator
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.rules import Card, EventKind, Move, Phase, Ruleset, Suit, View, score_meld
from arena.rules.melds import MULTIPLES

_MAY_DOUBLE = ("run", "aces-around", "kings-around", "queens-around", "jacks-around", "pinochle")
Observation = NDArray[np.float32]

_PHASES = tuple(map(Phase, ("bid", "trump", "give", "concede", "exchange", "meld", "play", "wait")))
_SUITS = tuple(Suit)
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
    bounds: tuple[int, int] = _SHARE


def _segments(rules: Ruleset) -> Iterator[tuple[str, Segment]]:
    seats, sides, cards, suits = rules.seats, rules.sides, len(cards_of(rules)), len(_SUITS)
    yield "phase", Segment((len(_PHASES),))
    yield "dealer", Segment((seats,))
    yield "trump", Segment((suits,))
    yield "hand", Segment((cards,))
    yield "known", Segment((seats - 1, cards))
    yield "unseen", Segment((cards,))
    yield "voids", Segment((seats, suits))
    yield "leader", Segment((seats,))
    yield "winning", Segment((seats,))
    yield "trick", Segment((seats, cards))
    yield "last_trick", Segment((seats, cards))
    yield "played", Segment((seats, cards))
    yield "melds", Segment((seats, len(melds_of(rules))))
    yield "tricks_taken", Segment((sides,))
    yield "points_taken", Segment((sides,))
    yield "meld_points", Segment((sides,), _POINTS)
    yield "scores", Segment((sides,), _POINTS)
    yield "to_target", Segment((sides,), _POINTS)
    yield "deal_number", Segment((1,))
    if rules.has_auction:
        yield "hand_meld", Segment((suits,), _POINTS)
        yield "first_bids", Segment((seats,), _POINTS)
        yield "last_bids", Segment((seats,), _POINTS)
        yield "passed", Segment((seats,))
        yield "bidder", Segment((seats,))
        yield "contract", Segment((1,), _POINTS)
        yield "given", Segment((cards,))
        yield "received", Segment((cards,))
    else:
        yield "turned_card", Segment((cards,))
        yield "exchanged", Segment((seats,))
    if rules.talon_size:
        yield "face_up", Segment((seats, cards))
        yield "talon_size", Segment((1,))


class Observer:
    """Turns the views of one ruleset into observations."""

    def __init__(self, rules: Ruleset) -> None:
        segments = dict(_segments(rules))
        self.places: dict[str, slice] = {}
        self.shapes = {name: segment.shape for name, segment in segments.items()}
        bounds: list[tuple[int, int]] = []
        for name, segment in segments.items():
            self.places[name] = slice(len(bounds), len(bounds) + prod(segment.shape))
            bounds += [segment.bounds] * prod(segment.shape)
        self.low, self.high = np.array(bounds, np.float32).T.copy()
        self._rules = rules
        self._cards = {card: place for place, card in enumerate(cards_of(rules))}
        self._melds = {meld: place for place, meld in enumerate(melds_of(rules))}

    def observe(self, view: View) -> Observation:
        observation: Observation = np.zeros_like(self.low)
        parts = self.split(observation)
        self._cards_held(view, parts)
        self._tricks(view, parts)
        self._melds_shown(view, parts)
        self._points(view, parts)
        if self._rules.has_auction:
            self._auction(view, parts)
        else:
            self._turned_card(view, parts)
        if self._rules.talon_size:
            self._talon(view, parts)
        observation.clip(self.low, self.high, out=observation)
        return observation

    def split(self, observation: Observation) -> dict[str, Observation]:
        return {
            name: observation[place].reshape(self.shapes[name])
            for name, place in self.places.items()
        }

    def _cards_held(self, view: View, parts: dict[str, Observation]) -> None:
        parts["phase"][_PHASES.index(view.phase)] = 1
        _mark(parts["dealer"], view, view.dealer)
        if view.trump:
            parts["trump"][_SUITS.index(view.trump)] = 1
        self._count(parts["hand"], view.hand)
        self._count(parts["unseen"], view.unseen)
        for seat in range(self._rules.seats):
            if row := _row(view, seat):
                self._count(parts["known"][row - 1], view.known[seat])
            for suit in view.voids[seat]:
                parts["voids"][row, _SUITS.index(suit)] = 1

    def _tricks(self, view: View, parts: dict[str, Observation]) -> None:
        _mark(parts["leader"], view, view.leader)
        _mark(parts["winning"], view, view.winning)
        plays = [
            (_row(view, event.seat), self._cards[event.cards[0]])
            for event in view.events
            if event.kind is EventKind.PLAY
        ]
        seats, played, share = self._rules.seats, parts["played"], 1 / self._rules.copies
        lead = len(plays) - len(plays) % seats
        for play in plays:
            played[play] += share
        for play in plays[lead:]:
            parts["trick"][play] = 1
        for play in plays[:lead][-seats:]:
            parts["last_trick"][play] = 1

    def _melds_shown(self, view: View, parts: dict[str, Observation]) -> None:
        for seat, melds in enumerate(view.melds):
            for meld in melds:
                suit = meld.cards[0].suit if meld.name == "marriage" else None
                # A spare king or queen has no place here: it shows in `known` and `meld_points`.
                if (place := self._melds.get(Move.announce(meld.name, suit))) is not None:
                    parts["melds"][_row(view, seat), place] += 1 / self._rules.copies

    def _points(self, view: View, parts: dict[str, Observation]) -> None:
        rules = self._rules
        sides = [(view.side + step) % rules.sides for step in range(rules.sides)]
        winners = [rules.side_of(trick.winner) for trick in view.tricks]
        taken, meld, running = view.points_taken, view.meld_points, view.running_scores
        tricks = len(rules.pack) // rules.seats
        parts["tricks_taken"][:] = [winners.count(side) / tricks for side in sides]
        parts["points_taken"][:] = [taken[side] / rules.deal_points for side in sides]
        parts["meld_points"][:] = [meld[side] / rules.deal_points for side in sides]
        parts["scores"][:] = [view.scores[side] / rules.target for side in sides]
        parts["to_target"][:] = [(view.target - running[side]) / rules.target for side in sides]
        parts["deal_number"][0] = view.deal_number / rules.max_deals

    def _auction(self, view: View, parts: dict[str, Observation]) -> None:
        rules = self._rules
        if not view.played:
            melds = [score_meld(rules, view.hand, suit) for suit in _SUITS]
            parts["hand_meld"][:] = [meld.points / rules.deal_points for meld in melds]
        bids = view.bids
        for name, order in (("first_bids", bids[::-1]), ("last_bids", bids)):
            for bid in order:
                parts[name][_row(view, bid.seat)] = bid.points / rules.deal_points
        for seat in view.passed:
            _mark(parts["passed"], view, seat)
        _mark(parts["bidder"], view, view.bidder)
        parts["contract"][0] = (view.contract or view.high_bid) / rules.deal_points
        for event in view.events:
            if event.kind is EventKind.GIVE:
                self._count(parts["given" if event.seat == view.seat else "received"], event.cards)

    def _turned_card(self, view: View, parts: dict[str, Observation]) -> None:
        if card := view.turned_card:
            parts["turned_card"][self._cards[card]] = 1
        for event in view.events:
            if event.kind is EventKind.EXCHANGE:
                _mark(parts["exchanged"], view, event.seat)

    def _talon(self, view: View, parts: dict[str, Observation]) -> None:
        for seat, cards in enumerate(view.face_up):
            self._count(parts["face_up"][_row(view, seat)], cards)
        parts["talon_size"][0] = view.talon_size / self._rules.talon_size

    def _count(self, part: Observation, cards: Iterable[Card]) -> None:
        share = 1 / self._rules.copies
        for card in cards:
            part[self._cards[card]] += share


def _row(view: View, seat: int) -> int:
    """How far to the observer's left a seat is."""
    return (seat - view.seat) % view.rules.seats


def _mark(part: Observation, view: View, seat: int | None) -> None:
    if seat is not None:
        part[_row(view, seat)] = 1
