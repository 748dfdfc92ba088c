"""What one seat knows, as answers to a player's questions."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import chain
from math import inf
from typing import NamedTuple

from arena.rules.cards import Card, Suit, arranged, counted
from arena.rules.events import Event, EventKind
from arena.rules.following import trick_winner
from arena.rules.known import face_up_cards, known_cards
from arena.rules.melds import Meld
from arena.rules.moves import Move, MoveKind
from arena.rules.ruleset import Ruleset


class Phase(StrEnum):
    """What a seat is being asked."""

    BID = "bid"
    TRUMP = "trump"
    GIVE = "give"
    CONCEDE = "concede"
    EXCHANGE = "exchange"
    """Whether to give a dix for the dealer's turned card."""
    MELD = "meld"
    """What to announce after taking a trick: a meld, the exchange of the dix, or nothing."""
    PLAY = "play"
    WAIT = "wait"
    """Nothing: it is not this seat's turn."""


class Trick(NamedTuple):
    """A finished trick, with its cards in the order played."""

    leader: int
    cards: tuple[Card, ...]
    winner: int
    points: int


class Bid(NamedTuple):
    seat: int
    points: int


@dataclass(frozen=True, init=False)
class View:
    """All that a seat may know. Whatever is not a field is worked out when asked for."""

    rules: Ruleset = field(repr=False)
    seat: int
    hand: tuple[Card, ...]
    """This seat's cards, by suit and from the ace down."""
    legal: tuple[Move, ...]
    """The first never bids, claims or concedes. Bids come last, ascending."""
    events: tuple[Event, ...] = field(repr=False)
    """The present deal's events that this seat may see, starting with `DEAL`."""
    news: tuple[Event, ...] = field(repr=False)
    """The events since this seat's last turn, which may reach into earlier deals."""
    time_left: float
    """Seconds in which to answer."""
    time_charged: float
    """Seconds that this seat's last move was charged."""

    def __init__(
        self,
        rules: Ruleset,
        seat: int,
        hand: tuple[Card, ...],
        legal: tuple[Move, ...],
        events: tuple[Event, ...],
        news: tuple[Event, ...] = (),
        time_left: float = inf,
        time_charged: float = 0.0,
    ) -> None:
        # One is made for every move, and a frozen dataclass's own way costs three times as much.
        own = self.__dict__
        own["rules"], own["seat"], own["hand"] = rules, seat, hand
        own["legal"], own["events"], own["news"] = legal, events, news
        own["time_left"], own["time_charged"] = time_left, time_charged

    # The question, and the table

    @property
    def phase(self) -> Phase:
        if not self.legal:
            return Phase.WAIT
        if phase := _PHASES.get(self.legal[0].kind):
            return phase
        if self.rules.has_auction:
            return Phase.CONCEDE
        return Phase.MELD if self.rules.talon_size else Phase.EXCHANGE

    @property
    def playable(self) -> tuple[Card, ...]:
        """The cards that may now be played or given, each once."""
        return tuple(move.card for move in self.legal if move.card)

    @property
    def side(self) -> int:
        return self.rules.side_of(self.seat)

    @property
    def partner(self) -> int | None:
        return self.rules.partner_of(self.seat)

    @property
    def opponents(self) -> tuple[int, ...]:
        rules = self.rules
        return tuple(seat for seat in range(rules.seats) if rules.side_of(seat) != self.side)

    @property
    def dealer(self) -> int:
        return self.events[0].seat if self.events else 0

    @property
    def deal_number(self) -> int:
        """From 1."""
        return self.events[0].number if self.events else 0

    @property
    def target(self) -> int:
        return self.events[0].points if self.events else self.rules.target

    @property
    def scores(self) -> tuple[int, ...]:
        """Each side's total when this deal began."""
        return self.events[0].scores if self.events else (0,) * self.rules.sides

    # The auction, and trump

    @property
    def bids(self) -> tuple[Bid, ...]:
        return tuple(Bid(event.seat, event.points) for event in self._all(EventKind.BID))

    @property
    def high_bid(self) -> int:
        """The highest bid so far; 0 before any."""
        return max((bid.points for bid in self.bids), default=0)

    @property
    def passed(self) -> frozenset[int]:
        """The seats that have left the auction."""
        return frozenset(event.seat for event in self._all(EventKind.PASS))

    @property
    def bidder(self) -> int | None:
        """Who won the auction; None until it ends."""
        return next((event.seat for event in self._all(EventKind.CONTRACT)), None)

    @property
    def contract(self) -> int:
        """The winning bid; 0 until the auction ends."""
        return next((event.points for event in self._all(EventKind.CONTRACT)), 0)

    @cached_property
    def trump(self) -> Suit | None:
        return next((event.suit for event in self.events if event.suit), None)

    @property
    def turned_card(self) -> Card | None:
        """The card that lies turned up; None once it is in a hand, and in an auction game."""
        taken_up = not self.talon_size if self.rules.talon_size else self._all(EventKind.PLAY)
        turned = self._all(EventKind.TURN_UP) + self._all(EventKind.EXCHANGE)
        return turned[-1].cards[0] if turned and not taken_up else None

    @property
    def talon_size(self) -> int:
        """How many cards are still to be drawn, the turned card included."""
        own_draws = sum(event.seat == self.seat for event in self._all(EventKind.DRAW))
        return self.rules.talon_size - self.rules.seats * own_draws

    # Tricks

    @cached_property
    def played(self) -> tuple[Card, ...]:
        """Every card played in this deal, in order."""
        return tuple([event.cards[0] for event in self._all(EventKind.PLAY)])

    @property
    def trick(self) -> tuple[Card, ...]:
        """The cards in the unfinished trick, the lead first."""
        return tuple([play.cards[0] for play in self._plays_to_trick()])

    @property
    def leader(self) -> int | None:
        """Who led, or will lead, to the present trick; None during the auction."""
        if plays := self._plays_to_trick():
            return plays[0].seat
        if taken := self._all(EventKind.TRICK):
            return taken[-1].seat
        return self.bidder if self.rules.has_auction else self.rules.left_of(self.dealer)

    @property
    def winning(self) -> int | None:
        """The seat whose card is the best in the unfinished trick; None before the lead."""
        trick, leader, trump = self.trick, self.leader, self.trump
        if not trick or leader is None or trump is None:
            return None
        return (leader + trick_winner(trick, trump)) % self.rules.seats

    @cached_property
    def tricks(self) -> tuple[Trick, ...]:
        """The finished tricks of this deal."""
        plays, size = self._all(EventKind.PLAY), self.rules.seats
        return tuple(
            Trick(plays[first].seat, self.played[first : first + size], taken.seat, taken.points)
            for first, taken in zip(
                range(0, len(plays), size), self._all(EventKind.TRICK), strict=False
            )
        )

    # Points, by side

    @property
    def points_taken(self) -> tuple[int, ...]:
        """What each side has taken in tricks in this deal."""
        return self._points(_TAKING)

    @property
    def meld_points(self) -> tuple[int, ...]:
        """What each side has shown in melds and dixes in this deal, even if it will not count."""
        return self._points(_MELDING)

    @property
    def running_scores(self) -> tuple[int, ...]:
        """Scores with this deal's melds and tricks so far. A claim is judged by these."""
        return self._points(_MELDING | _TAKING, start=self.scores)

    # Other players' cards, by seat

    @cached_property
    def melds(self) -> tuple[tuple[Meld, ...], ...]:
        """The melds that each seat has shown in this deal."""
        shown = self._all(EventKind.MELD)
        return tuple(
            tuple(Meld(each.meld, each.cards, each.points) for each in shown if each.seat == seat)
            for seat in range(self.rules.seats)
        )

    @cached_property
    def face_up(self) -> tuple[tuple[Card, ...], ...]:
        """Each seat's melded cards that still lie on the table, in a game with a talon."""
        return tuple(map(_listed, face_up_cards(self.rules, self.events)))

    @cached_property
    def known(self) -> tuple[tuple[Card, ...], ...]:
        """The cards that each seat is seen to hold: from melds, gifts, exchanges and open draws."""
        return tuple(
            self.hand if seat == self.seat else _listed(cards)
            for seat, cards in enumerate(known_cards(self.rules, self.events))
        )

    @cached_property
    def voids(self) -> tuple[frozenset[Suit], ...]:
        """The suits that each seat has shown that it lacks, by not following or not trumping."""
        voids: list[set[Suit]] = [set() for _ in range(self.rules.seats)]
        # As many cards are played freely as the talon has.
        for place, event in enumerate(self._all(EventKind.PLAY)[self.rules.talon_size :]):
            suit = event.cards[0].suit
            if place % self.rules.seats == 0:
                led = suit
            elif suit != led and self.trump:
                voids[event.seat] |= {led, self.trump} - {suit}
        return tuple(map(frozenset, voids))

    @cached_property
    def unseen(self) -> tuple[Card, ...]:
        """The cards whose place this seat does not know: in other hands, or in the talon."""
        seen = counted(chain(self.played, *self.known))
        if self.rules.talon_size and (turned := self.turned_card):
            seen[turned.number] += 1
        cards = []
        for card in self.rules.pack:
            if seen[card.number]:
                seen[card.number] -= 1
            else:
                cards.append(card)
        return tuple(cards)

    def _plays_to_trick(self) -> list[Event]:
        plays, play, trick = [], EventKind.PLAY, EventKind.TRICK
        for event in reversed(self.events):
            if event.kind is trick:
                break
            if event.kind is play:
                plays.append(event)
        return plays[::-1]

    @cached_property
    def _by_kind(self) -> dict[EventKind, list[Event]]:
        by_kind: dict[EventKind, list[Event]] = {}
        for event in self.events:
            by_kind.setdefault(event.kind, []).append(event)
        return by_kind

    def _all(self, kind: EventKind) -> list[Event]:
        return self._by_kind.get(kind, [])

    def _points(self, kinds: frozenset[EventKind], start: tuple[int, ...] = ()) -> tuple[int, ...]:
        sides = self.rules.sides
        points = list(start) or [0] * sides
        for event in self.events:
            if event.points and event.kind in kinds:
                points[event.seat % sides] += event.points
        return tuple(points)


_TAKING = frozenset({EventKind.TRICK})
_MELDING = frozenset({EventKind.MELD, EventKind.EXCHANGE, EventKind.TURN_UP})
_PHASES = {
    MoveKind.PASS: Phase.BID,
    MoveKind.TRUMP: Phase.TRUMP,
    MoveKind.GIVE: Phase.GIVE,
    MoveKind.PLAY: Phase.PLAY,
}


def offered_moves(view: View) -> tuple[Move, ...]:
    """For a person. A claim that would lose the game is never one slip of a finger away."""
    short = view.running_scores[view.side] < view.target
    return tuple(move for move in view.legal if not (short and move is Move.CLAIM))


def _listed(cards: list[Card]) -> tuple[Card, ...]:
    return tuple(arranged(cards))
