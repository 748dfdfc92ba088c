"""A game as data: a value for every option, and why some values cannot be played together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from typing import Any, Literal, get_args, get_origin

from arena.errors import InvalidInput, did_you_mean, quoted
from arena.games.rules import PINOCHLE, Rules, Score
from arena.names import check_name
from arena.rules.cards import CARDS, Card, Rank, Suit

Heading = Literal["never", "trump-lead", "always"]

# Between them these keep every score of the longest game within 32 bits.
_MOST_FOR_A_CARD = 1_000
_MOST_FOR_A_MELD = 10_000
_MOST_POINTS = 1_000_000
_RANGES = {
    "seats": (2, 4),
    "sides": (2, 4),
    "copies": (1, 4),
    "packets": (1, 40),
    "target": (1, _MOST_POINTS),
    "max_deals": (1, 1_000),
    "card_values": (0, _MOST_FOR_A_CARD),
    "meld_values": (0, _MOST_FOR_A_MELD),
}
_MOST_CARDS = 80
_MOST_BIDS = 1_000

_AUCTION_OPTIONS = (
    *("min_bid", "max_bid", "bid_step", "high_bid", "high_bid_step", "all_pass"),
    *("needs_marriage", "pass_cards", "may_concede", "min_meld", "min_trick_points"),
)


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
class Ruleset(Rules):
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

    kind = PINOCHLE
    hidden = has_chance = has_luck = has_deals = True
    default_bot = "counter"

    def __post_init__(self) -> None:
        # Each check may rely on those before it.
        for check in (_values, _names, _seats_and_cards, _idle_options, _melds, _auction, _ending):
            for reason in check(self):
                raise InvalidInput(reason)

    def __hash__(self) -> int:
        # Tables are looked up by ruleset in every deal, and to hash every option is slow.
        return hash(self.name)

    @property
    def resumes(self) -> bool:
        return True  # Nothing stays hidden from one deal to the next.

    @property
    def moves_in_a_deal(self) -> int:
        # Besides the cards: two turns each at bidding or melding, the pass, and melds from a talon.
        return len(self.pack) + 2 * self.seats + 2 * self.pass_cards + self.talon_size // 2

    @property
    def widest_lead(self) -> float:
        # One side is set at the highest bid, while another scores a whole game.
        return max(self.max_bid, self.target) + max(self.target, self.deal_points)

    def ended_early(self, scores: Sequence[Score], deals: int) -> bool:
        return max(scores) < self.target and deals < self.max_deals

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


def idle_options(rules: Ruleset) -> dict[str, str]:
    """The options that mean nothing in this game, each with the reason."""
    idle: dict[str, str] = {}

    def because(reason: str, *options: str) -> None:
        for option in options:
            idle.setdefault(option, f"{option} means nothing in {rules.base}, {reason}")

    if rules.has_auction:
        because("which has an auction", "target_step", "late_melds", "first_card_melds")
    else:
        because("which has no auction", *_AUCTION_OPTIONS)
    if rules.talon_size:
        because(
            "where melds are announced one by one",
            *("run_extras", "meld_needs_trick", "late_melds", "first_card_melds"),
        )
    else:
        because("which has no talon", "free_dix", "may_claim")
    if rules.sides == rules.seats:
        because("which has no partners", "pass_cards")
    if not rules.late_melds:
        because("unless late_melds is true", "first_card_melds")
    return idle


def _values(rules: Ruleset) -> Iterator[str]:
    for field in fields(rules):
        least, most = _RANGES.get(field.name, (0, _MOST_POINTS))
        yield from _value(field.name, getattr(rules, field.name), field.type, least, most)


def _value(name: str, value: Any, kind: Any, least: int, most: int) -> Iterator[str]:
    if kind is int:
        if type(value) is not int or not least <= value <= most:
            yield f"{name} must be a whole number from {least} to {most:,}, not {_shown(value)}"
    elif kind is bool:
        if type(value) is not bool:
            yield f"{name} must be true or false, not {_shown(value)}"
    elif kind is str:
        if type(value) is not str:
            yield f"{name} must be text, not {_shown(value)}"
    elif get_origin(kind) is Literal:
        if value not in (choices := get_args(kind)):
            hint = did_you_mean(value[:60].lower(), choices) if isinstance(value, str) else ""
            yield f"{name} must be {' or '.join(map(repr, choices))}, not {_shown(value)}{hint}"
    elif is_dataclass(kind):
        if type(value) is not kind:
            yield f"{name} must be a table of values, not {_shown(value)}"
        for field in fields(kind):
            part = getattr(value, field.name)
            yield from _value(f"{name}.{field.name}", part, field.type, least, most)
    else:
        if type(value) is not tuple or not value:
            yield f"{name} must be one or more whole numbers, not {_shown(value)}"
        for each in value:
            yield from _value(name, each, int, least, most)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f"the text {quoted(value)}"
    if isinstance(value, int | float):
        return str(value) if abs(value) < 1e18 else "a huge number"
    if isinstance(value, list | tuple):
        return "a list" if value else "an empty list"
    return "a table" if isinstance(value, dict) else f"a {type(value).__name__}"


def _names(rules: Ruleset) -> Iterator[str]:
    for name in (rules.name, rules.base):
        if check_name(name, "game's name") != name:
            yield f"a game's name cannot begin or end with a space, as {quoted(name)} does"


def _seats_and_cards(rules: Ruleset) -> Iterator[str]:
    if rules.sides != rules.seats and rules.sides * 2 != rules.seats:
        yield f"{rules.seats} seats cannot make {rules.sides} sides: play alone or in pairs"
    if len(rules.pack) > _MOST_CARDS:
        yield f"a pack has at most {_MOST_CARDS} cards, not {len(rules.pack)}"
    if rules.talon_size < 0:
        yield f"{len(rules.pack)} cards do not make {rules.seats} hands of {rules.hand_size}"
    if rules.talon_size and (rules.has_auction or rules.seats != 2):
        yield "all the cards must be dealt, unless two play with a turned card"
    if rules.hand_size < 2:
        yield "a hand has at least two cards"
    if rules.pass_cards > rules.hand_size:
        yield f"pass_cards is {rules.pass_cards}, but a hand has only {rules.hand_size} cards"
    if not rules.deal_points:
        yield "card_values are all 0, so there is nothing to play for"


def _idle_options(rules: Ruleset) -> Iterator[str]:
    defaults = {field.name: field.default for field in fields(rules)}
    for option, reason in idle_options(rules).items():
        if getattr(rules, option) != defaults[option]:
            yield reason


def _melds(rules: Ruleset) -> Iterator[str]:
    """A hand is scored by its biggest melds, so those must also be its best."""
    melds = rules.meld_values
    for field in fields(melds):
        values = getattr(melds, field.name)
        if isinstance(values, int):
            continue
        if len(values) not in (1, rules.copies):
            allowed = (
                "one" if rules.copies == 1 else f"one, or one for each of {rules.copies} copies"
            )
            yield f"meld_values.{field.name} has {len(values)} values, but needs {allowed}"
        for copies, value in enumerate(values, 1):
            for some in range(1, copies):
                if value < (apart := values[some - 1] + values[copies - some - 1]):
                    yield (
                        f"meld_values.{field.name} gives {value} for {copies} copies, "
                        f"which is less than the {apart} that they make apart"
                    )
    if melds.run[0] < melds.royal_marriage:
        yield (
            f"a run ({melds.run[0]}) cannot be worth less than "
            f"the royal marriage in it ({melds.royal_marriage})"
        )


def _auction(rules: Ruleset) -> Iterator[str]:
    if not rules.has_auction:
        return
    if rules.sides != 2:
        yield f"an auction is between two sides, not {rules.sides}"
    if not rules.min_bid or not rules.bid_step:
        yield "min_bid and bid_step must be above 0"
    if bool(rules.high_bid) != bool(rules.high_bid_step):
        yield "high_bid and high_bid_step go together: set both above 0, or both to 0"
    if rules.min_bid > rules.max_bid:
        yield f"min_bid ({rules.min_bid}) is above max_bid ({rules.max_bid})"
    for option in ("min_bid", "max_bid", "high_bid"):
        points = getattr(rules, option)
        if points % (step := rules.bid_step_at(points)):
            yield f"{option} ({points}) must be a multiple of {step}, the step of bids of that size"
    change = min(max(rules.high_bid or rules.max_bid, rules.min_bid), rules.max_bid)
    low = (change - rules.min_bid) // rules.bid_step
    high = (rules.max_bid - change) // rules.bid_step_at(rules.max_bid)
    if low + high > _MOST_BIDS:
        yield (
            f"max_bid is {low + high:,} steps above min_bid, and may be at most {_MOST_BIDS:,}: "
            "lower it, or raise bid_step"
        )
    if rules.min_trick_points > rules.deal_points:
        yield (
            f"min_trick_points is {rules.min_trick_points}, "
            f"but the tricks of a deal hold only {rules.deal_points}"
        )


def _ending(rules: Ruleset) -> Iterator[str]:
    if not rules.has_auction and not rules.target_step:
        yield "target_step must be above 0"
