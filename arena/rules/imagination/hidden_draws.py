"""What a view proves about the opponent's cards and the talon, and about when each was drawn."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from arena.rules.cards import Card, arranged, counted
from arena.rules.deal import receivers
from arena.rules.events import Event, EventKind
from arena.rules.face_up import FaceUp, after_playing, announce
from arena.rules.melds import Meld
from arena.rules.moves import Move
from arena.rules.view import View

_TRIES = 10


class _Window(NamedTuple):
    """A card, and the first and last places of the pack at which it may have lain."""

    card: Card
    first: int
    last: int


class HiddenDraws:
    """A card that the opponent has shown lay above all that was then still to be drawn.

    Following suit proves nothing more: it begins when the talon is gone, and every card is known.
    """

    def __init__(self, view: View) -> None:
        rules = view.rules
        self._rules, self._opponent = rules, rules.left_of(view.seat)
        self._seen: dict[int, Card] = {}
        """By place in the pack."""
        self._shown: list[_Window] = []
        """The opponent's cards that came from places unseen, in the order shown."""
        self._not_before: dict[Card, int] = {}
        self._top = len(rules.pack) - rules.talon_size + 1
        """The place of the talon's top card."""
        self._held: list[Card] = []
        """What the opponent is known to hold, face up or not."""
        self._face_up: FaceUp = ()
        self._read(view)

        self._places = [place for place in range(len(rules.pack)) if place not in self._seen]
        rest = Counter(rules.pack)
        rest.subtract([*self._seen.values(), *(window.card for window in self._shown)])
        self._windows = self._shown + [
            _Window(card, self._not_before[card], len(rules.pack))
            for card in rest.elements()
            if card in self._not_before
        ]
        self._free = [card for card in rest.elements() if card not in self._not_before]
        self._earliest = self._fit(lambda first, _: first)
        self.possible = self._earliest is not None and min(rest.values()) >= 0

    def deal(self, rng: Random) -> tuple[list[Card], list[Move]]:
        """A pack, and the moves that the view was not shown, of which there are none."""
        # A try can fail only if a card is known to have come late, which is rare.
        tries = (self._fit(rng.randrange) for _ in range(_TRIES))
        fitted = next(filter(None, tries), self._earliest)
        assert fitted
        free = self._free.copy()
        rng.shuffle(free)
        return [fitted.get(place) or free.pop() for place in range(len(self._rules.pack))], []

    def _fit(self, choose: Callable[[int, int], int]) -> dict[int, Card] | None:
        """Give a place to each card with a window. To choose the earliest works if any way does."""
        fitted, places = self._seen.copy(), self._places.copy()
        for card, first, last in self._windows:
            start, stop = bisect_left(places, first), bisect_right(places, last)
            if start >= stop:
                return None
            fitted[places.pop(choose(start, stop))] = card
        return fitted

    def _read(self, view: View) -> None:
        winner = view.seat
        for event in view.events:
            kind = event.kind
            if kind is EventKind.HAND:
                dealt = enumerate(receivers(view.rules, view.dealer))
                own = [place for place, seat in dealt if seat == view.seat]
                self._seen.update(zip(own, event.cards, strict=True))
            elif kind is EventKind.TURN_UP:
                self._seen[self._top - 1] = event.cards[0]
            elif kind is EventKind.TRICK:
                winner = event.seat
            elif kind is EventKind.DRAW:
                self._drawn(event, winner)
            elif event.seat == self._opponent and event.cards:
                self._opponent_showed(event)

    def _drawn(self, event: Event, winner: int) -> None:
        cards = len(self._rules.pack)
        last_draw = self._top == cards - 1
        place = self._top + (event.seat != winner)
        if place < cards:  # Else it is the card that lay turned up.
            self._seen[place] = event.cards[0]
        if event.seat == self._opponent:
            self._held += event.cards
        if not last_draw:
            self._top += 2

    def _opponent_showed(self, event: Event) -> None:
        card = event.cards[0]
        if event.kind is EventKind.MELD:
            self._opponent_melded(event)
        elif event.kind is EventKind.EXCHANGE:
            self._has_unmelded(card, 1)
            self._held.remove(card)
            self._held.append(event.cards[1])
        else:
            if card not in self._held:
                self._has_unmelded(card, 1)
            self._held.remove(card)
            self._face_up = after_playing(card, self._face_up)

    def _opponent_melded(self, event: Event) -> None:
        for card, copies in Counter(event.cards[: event.number]).items():
            self._has_unmelded(card, copies)
        meld = Meld(event.meld, tuple(arranged(event.cards)), event.points)
        after = announce(meld, counted(self._held), self._face_up)
        # If one more of a card would have been laid down instead, the opponent had no more yet.
        for card in meld.cards:
            if announce(meld, counted([*self._held, card]), self._face_up) != after:
                self._not_before[card] = self._top
        self._face_up = after or ()

    def _has_unmelded(self, card: Card, copies: int) -> None:
        melded = sum(each.card is card for each in self._face_up)
        for _ in range(melded + copies - self._held.count(card)):
            self._held.append(card)
            self._shown.append(_Window(card, self._not_before.get(card, 0), self._top - 1))
