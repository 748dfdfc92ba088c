"""Counting cards: what is still out, and who may hold it."""

from arena.rules import CARDS, beats
from arena.sdk import Card, Event, EventKind, Rank, Suit, View

VOID = -1
"""The ceiling of a suit that a seat has run out of."""

_SUITS = tuple(Suit)
_HIGH_TO_LOW = {suit: [card for card in CARDS if card.suit == suit] for suit in Suit}


class Memory:
    """What one seat has learnt of a deal, from its first turn to play a card.

    A `View` can answer most of this, but it starts from the deal's first event each time. A memory
    reads each event once.
    """

    def __init__(self, view: View) -> None:
        assert view.trump
        self.rules, self.seat, self.trump = view.rules, view.seat, view.trump
        seats = range(self.rules.seats)
        self.trick: list[Card] = []
        self.best: Card | None = None
        """The card that is winning the trick."""
        self.winning = view.seat
        """Who played it."""
        self.talon = self.rules.talon_size
        self.hand_sizes = [self.rules.hand_size for _ in seats]
        self.ceilings = [dict.fromkeys(_SUITS, int(Rank.ACE)) for _ in seats]
        """By seat and suit, the highest rank that may still be held."""
        self.announced: set[tuple[str, Card]] = set()
        self._events: tuple[Event, ...] = ()
        self.shown: list[list[Card]] = [[] for _ in seats]
        self.unseen = dict.fromkeys(CARDS, 0)
        self._read(view)
        self._look(view)

    def follows(self, view: View) -> bool:
        """Whether a view is of this same deal, later on."""
        return view.events[: len(self._events)] == self._events

    def catch_up(self, view: View) -> None:
        had_talon = self.talon
        if self._read(view) or (had_talon and not self.talon):
            self._look(view)

    def _look(self, view: View) -> None:
        self.shown = [[] if s == self.seat else list(cards) for s, cards in enumerate(view.known)]
        self.unseen = dict.fromkeys(CARDS, 0)
        for card in view.unseen:
            self.unseen[card] += 1

    def _read(self, view: View) -> bool:
        shown = False
        for event in view.events[len(self._events) :]:
            kind = event.kind
            if kind is EventKind.PLAY:
                self._played(event.seat, event.cards[0])
            elif kind is EventKind.TRICK:
                self.trick, self.best = [], None
            elif kind is EventKind.DRAW and event.seat == self.seat:
                self.talon -= self.rules.seats
                self.hand_sizes = [self.rules.hand_size] * self.rules.seats
                self.unseen[event.cards[0]] -= 1
            elif kind is EventKind.MELD or kind is EventKind.EXCHANGE:
                if event.seat == self.seat:
                    self.announced.add(
                        (
                            event.meld or "dix",
                            event.cards[0].suit if event.meld == "marriage" else None,
                        )
                    )
                else:
                    shown = True
        self._events = view.events
        return shown

    def _played(self, seat: int, card: Card) -> None:
        self.hand_sizes[seat] -= 1
        if card in self.shown[seat]:
            self.shown[seat].remove(card)
        elif seat != self.seat:
            self.unseen[card] -= 1
        best, trump = self.best, self.trump
        heads = best is None or beats(card, best, trump)
        if best and not self.talon:
            led, ceiling, heading = self.trick[0].suit, self.ceilings[seat], self.rules.heading
            if card.suit != led:
                ceiling[led] = VOID
                if card.suit != trump:
                    ceiling[trump] = VOID
            must_head = heading == "always" or (heading == "trump-lead" and led == trump)
            if must_head and not heads and card.suit == best.suit:
                ceiling[card.suit] = min(ceiling[card.suit], best.rank)
        if heads:
            self.best, self.winning = card, seat
        self.trick.append(card)

    def out(self, suit: Suit) -> list[int]:
        """For each rank, how many higher cards of a suit are out; and last, how many in all."""
        counts = [0] * 9
        total = 0
        for card in _HIGH_TO_LOW[suit]:
            counts[card.rank] = total
            total += self.unseen[card]
            for shown in self.shown:
                total += shown.count(card)
        counts[VOID] = total
        return counts

    def holds(self, seat: int, suit: Suit, above: int = VOID) -> float:
        """The chance that a seat holds a card of this suit above this rank."""
        for card in self.shown[seat]:
            if card.suit == suit and card.rank > above:
                return 1.0
        ceiling = self.ceilings[seat][suit]
        room = self.hand_sizes[seat] - len(self.shown[seat])
        if ceiling <= above or not room:
            return 0.0
        copies = 0
        for card in _HIGH_TO_LOW[suit]:
            if above < card.rank <= ceiling:
                copies += self.unseen[card]
        places = self.talon
        for other, size in enumerate(self.hand_sizes):
            if other != self.seat and self.ceilings[other][suit] > above:
                places += size - len(self.shown[other])
        return 1 - (1 - room / places) ** copies
