"""From views to observations. What is public is read once for all seats, so a step costs little."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass, field

from arena.local.learn.layout import PHASES, SUITS, Layout, Numbers, Observation
from arena.rules import Card, Event, EventKind, Suit, View, beats, meld_table
from arena.rules.cards import counted
from arena.rules.known import face_up_cards, known_cards
from arena.rules.moves import announcing


@dataclass(slots=True)
class _Seat:
    """What is kept for one seat alone."""

    events_read: int = 0
    public_events_read: int = 0
    draws: int = 0
    gifts: list[Event] = field(default_factory=list)
    known: list[list[Card]] | None = None
    """As `View.known`. None if cards have been shown since it was worked out."""


class Observer:
    """Follows one deal. It may be shown the views of any seats, in the order in which they arose.

    It keeps the public counts and points as seat 0 would see them. An observation is a copy of
    those with the seat's own knowledge added, which the layout then turns and scales.
    """

    def __init__(self, layout: Layout, view: View) -> None:
        self._layout, self._starts, self._cards = layout, layout.starts, layout.cards
        self._rules = rules = view.rules
        self._seats = [_Seat() for _ in range(rules.seats)]
        self._public_events_read = self._plays = 0
        self._trump: Suit | None = None
        self._trick: list[Event] = []
        self._best: Card
        self._turned: Card | None = None
        self._face_up: list[list[Card]] | None = None
        self._hand_melds: dict[tuple[Card, ...], Numbers] = {}

        self._numbers = numbers = _zeros(layout.size)
        numbers[layout.places["unseen"]] = array("d", [rules.copies]) * len(self._cards)
        numbers[self._starts["deal_number"]] = view.deal_number
        for side, score in enumerate(view.scores):
            numbers[self._starts["scores"] + side] = score
            numbers[self._starts["to_target"] + side] = view.target - score
        self._mark("dealer", view.dealer)
        if not rules.has_auction:
            self._mark("leader", rules.left_of(view.dealer))

    def observe(self, view: View) -> Observation:
        seat = self._seats[view.seat]
        self._read(seat, view)
        numbers = self._numbers[:]
        numbers[self._starts["phase"] + PHASES.index(view.phase)] = 1
        self._write_cards_held(numbers, seat, view)
        if self._rules.has_auction:
            self._write_auction(numbers, seat, view)
        else:
            self._write_talon(numbers, seat, view)
        return self._layout.observation(numbers, view.seat)

    def _read(self, seat: _Seat, view: View) -> None:
        news = view.events[seat.events_read :]
        seat.events_read = len(view.events)
        for event in news:
            if not event.seen_by:
                seat.public_events_read += 1
                if seat.public_events_read > self._public_events_read:
                    self._public_events_read += 1
                    if read := _READERS.get(event.kind):
                        read(self, event)
            elif event.kind is _DRAW:
                seat.draws += 1
            elif event.kind is _GIVE:
                seat.gifts.append(event)
                seat.known = None

    # Public events

    def _bid(self, event: Event) -> None:
        numbers, first = self._numbers, self._starts["first_bids"] + event.seat
        numbers[first] = numbers[first] or event.points
        numbers[self._starts["last_bids"] + event.seat] = event.points
        numbers[self._starts["contract"]] = event.points

    def _pass(self, event: Event) -> None:
        self._mark("passed", event.seat)

    def _contract(self, event: Event) -> None:
        self._mark("bidder", event.seat)
        self._mark("leader", event.seat)
        self._numbers[self._starts["contract"]] = event.points

    def _name_trump(self, event: Event) -> None:
        self._trump = event.suit
        self._mark("trump", SUITS.index(event.suit))

    def _turn_up(self, event: Event) -> None:
        self._turned = event.cards[0]
        self._score("meld_points", event)
        self._cards_were_shown()

    def _exchange(self, event: Event) -> None:
        self._mark("exchanged", event.seat)
        self._turn_up(event)  # The dix takes the turned card's place.

    def _meld(self, event: Event) -> None:
        melds = self._layout.melds
        # A spare king or queen has no place here: it shows in `known` and `meld_points`.
        if (place := melds.get(announcing(event.meld, event.cards))) is not None:
            self._numbers[self._starts["melds"] + event.seat * len(melds) + place] += 1
        self._score("meld_points", event)
        self._cards_were_shown()

    def _play(self, event: Event) -> None:
        numbers, starts, player, card = self._numbers, self._starts, event.seat, event.cards[0]
        place, trick, trump = self._cards[card], self._trick, self._trump
        assert trump
        numbers[starts["unseen"] + place] -= 1
        numbers[starts["played"] + player * len(self._cards) + place] += 1
        numbers[starts["trick"] + player * len(self._cards) + place] = 1
        if not trick or beats(card, self._best, trump):
            self._best = card
            self._clear("winning")
            numbers[starts["winning"] + player] = 1
        trick.append(event)
        self._plays += 1
        # As many cards are played freely as the talon has.
        if card.suit != (led := trick[0].cards[0].suit) and self._plays > self._rules.talon_size:
            for suit in {led, trump} - {card.suit}:
                self._mark("voids", player * len(SUITS) + SUITS.index(suit))
        for seat in self._seats:
            if seat.known and card in seat.known[player]:
                seat.known[player].remove(card)
        if self._face_up and card in self._face_up[player]:
            self._face_up[player].remove(card)

    def _take_trick(self, event: Event) -> None:
        places = self._layout.places
        self._numbers[places["last_trick"]] = self._numbers[places["trick"]]
        self._trick.clear()
        for segment in ("trick", "winning", "leader"):
            self._clear(segment)
        self._mark("leader", event.seat)
        self._numbers[self._starts["tricks_taken"] + self._rules.side_of(event.seat)] += 1
        self._score("points_taken", event)

    def _draw_openly(self, event: Event) -> None:
        self._seats[event.seat].draws += 1
        self._turned = None  # Only the talon's last two cards are drawn so.
        self._cards_were_shown()

    def _cards_were_shown(self) -> None:
        """The rules say what that reveals. It is rare, so they may read the whole deal again."""
        self._face_up = None
        for seat in self._seats:
            seat.known = None

    def _score(self, segment: str, event: Event) -> None:
        side = self._rules.side_of(event.seat)
        self._numbers[self._starts[segment] + side] += event.points
        self._numbers[self._starts["to_target"] + side] -= event.points

    def _mark(self, segment: str, place: int) -> None:
        self._numbers[self._starts[segment] + place] = 1

    def _clear(self, segment: str) -> None:
        place = self._layout.places[segment]
        self._numbers[place] = _zeros(place.stop - place.start)

    # What is added to each observation

    def _write_cards_held(self, numbers: Numbers, seat: _Seat, view: View) -> None:
        if seat.known is None:
            seat.known = known_cards(self._rules, view.events)
        places, unseen, start = self._cards, self._starts["unseen"], self._starts["hand"]
        # The rows of `known` follow straight on from `hand`.
        for cards in (view.hand, *seat.known[view.seat + 1 :], *seat.known[: view.seat]):
            for card in cards:
                numbers[start + places[card]] += 1
                numbers[unseen + places[card]] -= 1
            start += len(places)

    def _write_auction(self, numbers: Numbers, seat: _Seat, view: View) -> None:
        for gift in seat.gifts:
            segment = "given" if gift.seat == view.seat else "received"
            numbers[self._starts[segment] + self._cards[gift.cards[0]]] += 1
        if self._plays:
            return
        if view.hand not in self._hand_melds:
            held = counted(view.hand)
            best = [meld_table(self._rules, suit).best(held) for suit in SUITS]
            points = [sum([meld.points for meld in melds]) for melds in best]
            self._hand_melds[view.hand] = array("d", points)
        numbers[self._layout.places["hand_meld"]] = self._hand_melds[view.hand]

    def _write_talon(self, numbers: Numbers, seat: _Seat, view: View) -> None:
        """Or in a game with none, the turned card, which the dealer takes up at the first lead."""
        rules, starts, places = self._rules, self._starts, self._cards
        if self._turned and (rules.talon_size or not self._plays):
            numbers[starts["turned_card"] + places[self._turned]] = 1
        if not rules.talon_size:
            return
        if self._turned:
            numbers[starts["unseen"] + places[self._turned]] -= 1
        numbers[starts["talon_size"]] = rules.talon_size - rules.seats * seat.draws
        if self._face_up is None:
            self._face_up = face_up_cards(rules, view.events)
        for player, cards in enumerate(self._face_up):
            for card in cards:
                numbers[starts["face_up"] + player * len(places) + places[card]] += 1


def _zeros(count: int) -> Numbers:
    return array("d", bytes(8 * count))


_DRAW, _GIVE = EventKind.DRAW, EventKind.GIVE
_READERS: dict[EventKind, Callable[[Observer, Event], None]] = {
    EventKind.BID: Observer._bid,
    EventKind.PASS: Observer._pass,
    EventKind.CONTRACT: Observer._contract,
    EventKind.TRUMP: Observer._name_trump,
    EventKind.TURN_UP: Observer._turn_up,
    EventKind.EXCHANGE: Observer._exchange,
    EventKind.MELD: Observer._meld,
    EventKind.PLAY: Observer._play,
    EventKind.TRICK: Observer._take_trick,
    EventKind.DRAW: Observer._draw_openly,
}
