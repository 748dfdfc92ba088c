"""Counting cards: what is still out, and who may hold it."""

from arena.rules import CARDS, beats
from arena.sdk import Card, Event, EventKind, Rank, Suit, View

VOID = -1
"""Below every rank: the ceiling of a suit that a seat has run out of."""

_SUITS = {suit: [card for card in CARDS if card.suit is suit] for suit in Suit}
"""Each from the ace down."""


class Memory:
    """What one seat has learnt of a deal, once trump is known.

    A `View` can answer most of this, but it starts each time from the deal's first event. A memory
    reads each event once, which is several times quicker.
    """

    shown: list[list[Card]]
    """The cards that each of the other seats is seen to hold."""
    unseen: dict[Card, int]
    """How many of each card are in places unknown."""

    def __init__(self, view: View) -> None:
        assert view.trump
        self.rules, self.seat, self.trump = view.rules, view.seat, view.trump
        self.trick: list[Card] = []
        self.best: Card | None = None
        """The card that is winning the trick."""
        self.winning = view.seat
        """Who played it."""
        self.talon = self.rules.talon_size
        self.hand_sizes = [self.rules.hand_size] * self.rules.seats
        self.ceilings = [dict.fromkeys(_SUITS, int(Rank.ACE)) for _ in self.hand_sizes]
        """By seat and suit, the highest rank that may still be held."""
        self.shown, self.unseen = [[] for _ in self.hand_sizes], dict.fromkeys(CARDS, 0)
        self._events: tuple[Event, ...] = ()
        self.catch_up(view)

    def leads_to(self, view: View) -> bool:
        """Whether a view is of this same deal, later on."""
        return view.events[: len(self._events)] == self._events

    def catch_up(self, view: View) -> None:
        """Take in all that has happened since the last view."""
        cards_were_shown = not self._events
        for event in view.events[len(self._events) :]:
            kind = event.kind
            if kind is EventKind.PLAY:
                self._played(event.seat, event.cards[0])
            elif kind is EventKind.TRICK:
                self.trick, self.best = [], None
            elif event.seat != self.seat:
                cards_were_shown |= bool(event.cards)
            elif kind is EventKind.DRAW:
                self._drew(event.cards[0])
        self._events = view.events
        if cards_were_shown:
            self._look_round(view)

    def out(self, suit: Suit, above: int = VOID) -> int:
        """How many cards of a suit, above a rank, are in other hands or in the talon."""
        count = 0
        for card in _SUITS[suit][: Rank.ACE - above]:
            count += self.unseen[card]
        for cards in self.shown:
            for card in cards:
                if card.suit is suit and card.rank > above:
                    count += 1
        return count

    def holds(self, seat: int, suit: Suit, above: int = VOID) -> float:
        """The chance that another seat holds a card of a suit, above a rank."""
        for card in self.shown[seat]:
            if card.suit is suit and card.rank > above:
                return 1
        ceiling, room = self.ceilings[seat][suit], self.hand_sizes[seat] - len(self.shown[seat])
        if ceiling <= above or not room:
            return 0
        copies = 0
        for card in _SUITS[suit][Rank.ACE - ceiling : Rank.ACE - above]:
            copies += self.unseen[card]
        places = self.talon
        for other, size in enumerate(self.hand_sizes):
            if other != self.seat and self.ceilings[other][suit] > above:
                places += size - len(self.shown[other])
        return 1 - (1 - room / places) ** copies

    def must_trump(self, seat: int, led: Suit) -> float:
        """The chance that another seat is void in a plain suit, and has a trump to play to it."""
        void = 1 - self.holds(seat, led)
        return void and void * self.holds(seat, self.trump)

    def can_beat(self, seat: int, best: Card, led: Suit) -> float:
        """The chance that another seat can take the lead in a trick, when suit must be followed."""
        higher = self.holds(seat, best.suit, above=best.rank)
        if led is self.trump:
            return higher
        if best.suit is self.trump:
            return higher and higher * (1 - self.holds(seat, led))
        return higher + self.must_trump(seat, led)

    def draws(self, card: Card) -> float:
        """The chance of drawing a card while there is still a trick in which to meld it."""
        if not (copies := self.unseen[card]):
            return 0
        draws = self.talon // self.rules.seats - 1
        other = self.rules.left_of(self.seat)
        places = self.talon + self.hand_sizes[other] - len(self.shown[other])
        return 1 - (1 - draws / places) ** copies

    def _look_round(self, view: View) -> None:
        self.shown = [list(cards) for cards in view.known]
        self.shown[self.seat] = []
        self.unseen = dict.fromkeys(CARDS, 0)
        for card in view.unseen:
            self.unseen[card] += 1

    def _drew(self, card: Card) -> None:
        self.talon -= self.rules.seats
        self.hand_sizes = [self.rules.hand_size] * self.rules.seats
        self.unseen[card] -= 1

    def _played(self, seat: int, card: Card) -> None:
        self.hand_sizes[seat] -= 1
        if card in self.shown[seat]:
            self.shown[seat].remove(card)
        elif seat != self.seat:
            self.unseen[card] -= 1
        if self.best and not self.talon:
            self._infer(self.ceilings[seat], card, self.best)
        if not self.best or beats(card, self.best, self.trump):
            self.best, self.winning = card, seat
        self.trick.append(card)

    def _infer(self, ceilings: dict[Suit, int], card: Card, best: Card) -> None:
        """A player who does not follow, trump or head the trick when the rules say so, cannot."""
        led, trump = self.trick[0].suit, self.trump
        if card.suit is not led:
            ceilings[led] = VOID
            if card.suit is not trump:
                ceilings[trump] = VOID
        heading = self.rules.heading
        must_head = heading == "always" or (heading == "trump-lead" and led is trump)
        if must_head and card.suit is best.suit and card.rank <= best.rank:
            ceilings[card.suit] = min(ceilings[card.suit], best.rank)
