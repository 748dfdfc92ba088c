"""A game as data: a value for every option."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from arena.rules.cards import CARDS, Card, Rank, Suit
from arena.rules.ruleset_checks import check_ruleset

Heading = Literal["never", "trump-lead", "always"]


@dataclass(frozen=True, kw_only=True)
class CardValues:
    """What each card counts when it is taken in a trick. Eights and sevens count nothing."""

    ace: int
    ten: int
    king: int
    queen: int = 0
    jack: int = 0
    nine: int = 0
    last_trick: int

    def of(self, card: Card) -> int:
        return (0, 0, self.nine, self.jack, self.queen, self.king, self.ten, self.ace)[card.rank]


@dataclass(frozen=True, kw_only=True)
class MeldValues:
    """What each meld scores; a meld worth 0 is not played.

    A tuple has the values of the single, the double and so on, up to the pack's copies. If it has
    only the first, the meld does not double: two of it are two singles.
    """

    run: tuple[int, ...]
    royal_marriage: int
    marriage: int
    aces_around: tuple[int, ...]
    kings_around: tuple[int, ...]
    queens_around: tuple[int, ...]
    jacks_around: tuple[int, ...]
    pinochle: tuple[int, ...]
    dix: int


@dataclass(frozen=True, kw_only=True)
class Ruleset:
    """All that makes one game differ from another. One that cannot be played cannot be made.

    An option that means nothing in a game, such as `min_bid` with no auction, keeps its default.
    """

    name: str
    base: str
    """The built-in game that this is, or that these house rules start from."""

    seats: int
    sides: int
    lowest_rank: Literal["J", "9", "7"]
    copies: int
    """How many of each card the pack has."""
    packets: tuple[int, ...]
    """How many cards each player is given in each round of dealing. The rest are the talon."""
    trump_from: Literal["auction", "turned-card"]

    target: int
    max_deals: int = 50
    heading: Heading
    """When a player must take the lead in a trick, if able."""
    card_values: CardValues
    meld_values: MeldValues

    # Where the referee scores the melds: every game without a talon.
    run_extras: Literal["cards", "marriage"] = "marriage"
    """What adds to a run: a spare king and a spare queen of trump each, or only the pair."""
    meld_needs_trick: bool = False

    # With an auction.
    min_bid: int = 0
    max_bid: int = 0
    bid_step: int = 0
    high_bid: int = 0
    """Above this, bids are multiples of `high_bid_step`; 0 if the step never changes."""
    high_bid_step: int = 0
    all_pass: Literal["stick", "redeal"] = "stick"
    needs_marriage: bool = False
    pass_cards: int = 0
    may_concede: bool = False
    min_meld: int = 0
    """A side's meld counts only if it is at least this."""
    min_trick_points: int = 0
    """A side scores in a played deal only if it takes at least this."""

    # With a turned card.
    target_step: int = 0
    """By how much the target rises when several sides have it."""

    # With a turned card and a talon.
    free_dix: bool = False
    """Whether a dix may be announced as well as a meld, in one turn."""
    may_claim: bool = False

    # With a turned card and no talon.
    late_melds: bool = False
    """Whether a player's meld is shown only after that player's first card."""
    first_card_melds: bool = False
    """Whether that first card still counts in the meld."""

    def __post_init__(self) -> None:
        check_ruleset(self)

    def __hash__(self) -> int:
        # Tables are looked up by ruleset in every deal, and to hash every option is slow.
        return hash(self.name)

    def side_of(self, seat: int) -> int:
        return seat % self.sides

    def partner_of(self, seat: int) -> int | None:
        return None if self.sides == self.seats else (seat + self.sides) % self.seats

    def left_of(self, seat: int) -> int:
        return (seat + 1) % self.seats

    def dix(self, trump: Suit) -> Card:
        """The pack's lowest trump."""
        return Card.of(self.pack[-1].rank, trump)

    def bid_step_at(self, points: int) -> int:
        """What a bid of about this size must be a multiple of."""
        return self.high_bid_step if 0 < self.high_bid < points else self.bid_step

    @cached_property
    def pack(self) -> tuple[Card, ...]:
        """Every card, in the order of `CARDS`, with copies side by side."""
        lowest = next(rank for rank in Rank if rank.letter == self.lowest_rank)
        return tuple(card for card in CARDS if card.rank >= lowest for _ in range(self.copies))

    @cached_property
    def hand_size(self) -> int:
        return sum(self.packets)

    @cached_property
    def talon_size(self) -> int:
        """How many cards are left after dealing, the turned card included."""
        return len(self.pack) - self.seats * self.hand_size

    @cached_property
    def has_auction(self) -> bool:
        return self.trump_from == "auction"

    @cached_property
    def card_points(self) -> tuple[int, ...]:
        """What each card counts in a trick, by its `number`."""
        return tuple(map(self.card_values.of, CARDS))

    @cached_property
    def deal_points(self) -> int:
        """All the points that the tricks of one deal hold."""
        return sum(map(self.card_values.of, self.pack)) + self.card_values.last_trick

    @cached_property
    def bids(self) -> tuple[int, ...]:
        """Every bid that may be made, ascending; none without an auction."""
        if not self.has_auction:
            return ()
        bids = [self.min_bid]
        while bids[-1] < self.max_bid:
            step = self.bid_step_at(bids[-1] + 1)
            bids.append(bids[-1] // step * step + step)
        return tuple(bids)
