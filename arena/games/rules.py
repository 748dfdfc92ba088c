"""What the arena knows of every game: its rules as data, and the engine that a match drives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple, Protocol, TypeVar

from arena.errors import ArenaError, InvalidInput
from arena.names import is_printable

PINOCHLE = "pinochle"
"""The kind of game that is meant when none is named."""
MOVES_A_SAVE = 8
"""A game with no deals of its own is saved in parts of so many moves, which stand for deals."""
MOST_MOVES = 50_000
MOST_SEATS = 16
NO_SEAT = -1

Score = int | float


class IllegalMove(InvalidInput):
    """The rules do not allow that move now."""


class GameError(ArenaError):
    """A game's own code has failed, hung or broken the contract. No bot is to blame."""


class Rules:
    """The base of two dataclasses: Pinochle's `Ruleset`, and `Spec` for every other game."""

    name: str
    base: str
    """Its name without options, which is what a bot says that it plays."""
    kind: str
    """Its entry point in `arena.games`."""
    seats: int
    sides: int
    hidden: bool
    """Whether a seat ever knows what another does not."""
    has_chance: bool
    has_luck: bool
    """Whether it can say what its chance was worth."""
    max_deals: int
    has_deals: bool
    """Whether players see and score it by deals. If not, a "deal" is only a part that is saved."""
    default_bot: str
    """The sample that is the partner or the house's bot when none is named."""

    @property
    def scoring_unit(self) -> str:
        """As in "points a deal"."""
        return "deal" if self.has_deals else "game"

    @property
    def resumes(self) -> bool:
        """Whether an interrupted game can go on from its last save, with nothing given away."""
        raise NotImplementedError

    @property
    def moves_in_a_deal(self) -> int:
        """How many there usually are."""
        raise NotImplementedError

    @property
    def widest_lead(self) -> float | None:
        """The most that one side can gain on another in a deal, or else in a game, if known."""
        raise NotImplementedError

    def ended_early(self, scores: Sequence[Score], deals: int) -> bool:
        """Whether these alone show that a game was not played out."""
        return False

    def side_of(self, seat: int) -> int:
        return seat % self.sides

    def partner_of(self, seat: int) -> int | None:
        return None if self.sides == self.seats else (seat + self.sides) % self.seats


@dataclass(frozen=True, kw_only=True)
class Spec(Rules):
    """A game other than Pinochle. It is stored whole, so only playing needs the game's package."""

    kind: str
    name: str
    base: str
    seats: int
    sides: int
    options: Mapping[str, Any] = field(default_factory=dict)
    hidden: bool = True
    has_chance: bool = True
    has_luck: bool = False
    worst_score: float | None = None
    best_score: Score | None = None
    """The least and the most that a side can score in a game, if there are limits."""

    max_deals = MOST_MOVES // MOVES_A_SAVE
    has_deals = False
    default_bot = "random"

    def __post_init__(self) -> None:
        if not all(0 < len(name) <= 300 and is_printable(name) for name in (self.name, self.base)):
            raise InvalidInput("a game's name is 1 to 300 printable characters")
        if not 2 <= self.seats <= MOST_SEATS:
            raise InvalidInput(f"a game has 2 to {MOST_SEATS} seats, not {self.seats}")
        if self.sides < 2 or self.seats % self.sides:
            raise InvalidInput(f"{self.seats} seats do not make {self.sides} sides that compete")

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def resumes(self) -> bool:
        # The moves after the last save may have shown what was hidden at it.
        return not self.hidden

    @property
    def moves_in_a_deal(self) -> int:
        return MOVES_A_SAVE

    @property
    def widest_lead(self) -> float | None:
        if self.worst_score is None or self.best_score is None:
            return None
        return self.best_score - self.worst_score

    def facts(self) -> dict[str, str]:
        """In words, for `arena rules show` and a league's page."""
        return {
            "seats": str(self.seats),
            "sides": str(self.sides),
            "hidden information": "yes" if self.hidden else "no",
            "chance": "yes" if self.has_chance else "no",
            **{f"option {name}": str(value) for name, value in self.options.items()},
        }


class Event(NamedTuple):
    """Something that happened, such as `move e4`."""

    seat: int
    """Who did it, or -1."""
    text: str
    seen_by: tuple[int, ...] = ()
    """The only seats that may see it; empty if it is public."""


@dataclass(frozen=True)
class GameView:
    """All that a seat may know, in a game other than Pinochle."""

    rules: Spec = field(repr=False)
    seat: int
    text: str
    """The position, as the game describes it to this seat."""
    legal: tuple[str, ...]
    """The first is the one that is made for a bot that is at fault."""
    events: tuple[Event, ...] = field(repr=False)
    """Those of the whole game that this seat may see."""
    news: tuple[Event, ...] = field(default=(), repr=False)
    """Those since its last turn."""
    time_left: float = inf
    time_charged: float = 0.0

    @property
    def moves(self) -> tuple[str, ...]:
        """The moves that this seat has seen made, in order. In a game that hides nothing, all."""
        made = (event.text.partition(" ") for event in self.events)
        return tuple(move for word, _, move in made if word == "move")


class GameLuck(NamedTuple):
    """What chance gave each entrant in one game: a share of a win, and points if it can say."""

    shares: tuple[float, ...]
    points: tuple[float, ...] = ()


class Engine(Protocol):
    """One game in play, with nothing hidden. `TimedGame` drives it, a deal at a time."""

    @property
    def seat(self) -> int | None:
        """Whose turn it is; None between deals and at the end."""

    @property
    def legal(self) -> tuple[str, ...]: ...

    @property
    def events(self) -> list[Any]:
        """Each has `seen_by`. It only grows."""

    @property
    def scores(self) -> tuple[Score, ...]: ...

    @property
    def places(self) -> tuple[int, ...]: ...

    @property
    def deals(self) -> int: ...

    @property
    def over(self) -> bool: ...

    def begin(self, seed: str) -> str:
        """Begin the next deal, with its chance from this seed. Returns the cards, if it has any."""

    @property
    def read_move(self) -> Callable[[str], str]:
        """Gives a move as the game writes it, or raises `InvalidInput` if it is no move at all."""

    def apply(self, move: str) -> None:
        """Or raise `IllegalMove`, and change nothing."""

    def forfeit(self, sides: Iterable[int]) -> None:
        """End the game now, with these sides last and the others placed by score."""

    def view(self, seat: int) -> Any:
        """A dataclass with `seat`, `legal`, `events`, `news`, `time_left` and `time_charged`."""


class _Seen(Protocol):
    @property
    def seen_by(self) -> tuple[int, ...]: ...


_Event = TypeVar("_Event", bound=_Seen)


def visible(events: list[_Event], seat: int | None) -> list[_Event]:
    """Those of `events` that a seat may see; `None` is a spectator."""
    return [event for event in events if not event.seen_by or seat in event.seen_by]


def places_by(merits: Sequence[Any]) -> tuple[int, ...]:
    """From 1, for the greatest. Equals share a place."""
    return tuple(1 + sum(other > merit for other in merits) for merit in merits)
