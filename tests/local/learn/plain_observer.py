"""An observation worked out plainly from a `View`'s answers, as release 0.1.0 did."""

import numpy as np

from arena.local.learn.layout import melds_of
from arena.rules import EventKind, Move, Suit, score_meld

_PHASES = ("bid", "trump", "give", "concede", "exchange", "meld", "play", "wait")
_SUITS = tuple(Suit)


class PlainObserver:
    def __init__(self, encoding):
        self._encoding, self._rules = encoding, encoding.rules
        self._cards = {card: place for place, card in enumerate(encoding.cards)}
        self._melds = {meld: place for place, meld in enumerate(melds_of(self._rules))}

    def observe(self, view):
        observation = np.zeros(self._encoding.size, np.float32)
        parts = self._encoding.split(observation)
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
        return observation.clip(self._encoding.low, self._encoding.high)

    def _cards_held(self, view, parts):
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

    def _tricks(self, view, parts):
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

    def _melds_shown(self, view, parts):
        for seat, melds in enumerate(view.melds):
            for meld in melds:
                suit = meld.cards[0].suit if meld.name == "marriage" else None
                # A spare king or queen has no place here: it shows in `known` and `meld_points`.
                if (place := self._melds.get(Move.announce(meld.name, suit))) is not None:
                    parts["melds"][_row(view, seat), place] += 1 / self._rules.copies

    def _points(self, view, parts):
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

    def _auction(self, view, parts):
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

    def _turned_card(self, view, parts):
        if card := view.turned_card:
            parts["turned_card"][self._cards[card]] = 1
        for event in view.events:
            if event.kind is EventKind.EXCHANGE:
                _mark(parts["exchanged"], view, event.seat)

    def _talon(self, view, parts):
        for seat, cards in enumerate(view.face_up):
            self._count(parts["face_up"][_row(view, seat)], cards)
        parts["talon_size"][0] = view.talon_size / self._rules.talon_size

    def _count(self, part, cards):
        share = 1 / self._rules.copies
        for card in cards:
            part[self._cards[card]] += share


def _row(view, seat):
    """How far to the observer's left a seat is."""
    return (seat - view.seat) % view.rules.seats


def _mark(part, view, seat):
    if seat is not None:
        part[_row(view, seat)] = 1
