"""What the author of a game writes: one class."""

import inspect
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from arena.errors import InvalidInput, did_you_mean, quoted
from arena.games.chance import Chance
from arena.games.rules import NO_SEAT, Event, Score, Spec, places_by

_BOOLEANS = {"true": True, "false": False}


class Game(ABC):
    """One object is made for each game. The same chance and moves must give the same game."""

    seats: ClassVar[int] = 2
    sides: ClassVar[int | None] = None
    """By default every seat plays for itself. A seat's side is its number modulo this."""
    options: ClassVar[Mapping[str, bool | int | float | str]] = {}
    """Their defaults. `NAME(dice=3)` sets one, and `seats` among them sets the seats."""
    hidden: ClassVar[bool] = True
    """With False, every move is an event, and an interrupted game goes on where it was."""
    has_chance: ClassVar[bool] = True
    worst_score: ClassVar[Score | None] = None
    best_score: ClassVar[Score | None] = None
    """The least and the most that a side can score. A league needs both to rank by points."""

    def __init__(self, spec: Spec, chance: Chance) -> None:
        self.spec = spec
        self.chance = chance
        """The only source of chance that it may use."""
        self.events: list[Event] = []

    @abstractmethod
    def start(self) -> None:
        """Set out the first position."""

    @abstractmethod
    def to_move(self) -> int | None:
        """The seat whose turn it is, or None once the game is over."""

    @abstractmethod
    def legal(self) -> Sequence[str]:
        """That seat's moves. Each is a line of at most 200 characters, with no `, ` in it."""

    @abstractmethod
    def apply(self, move: str) -> None:
        """Make one of those."""

    @abstractmethod
    def view(self, seat: int | None) -> str:
        """The position as one seat knows it. None is a spectator, who knows what all seats do."""

    @abstractmethod
    def scores(self) -> Sequence[Score]:
        """For each side. More is better."""

    def places(self) -> Sequence[int]:
        """For each side at the end, from 1."""
        return places_by(self.scores())

    def default_move(self) -> str | None:
        """The one that is made for a bot that is at fault, if not the first legal one."""
        return None

    def reveal(self) -> str:
        """The position with nothing hidden, for the replay of a match that has ended."""
        if not self.spec.hidden:
            return self.view(None)
        return "\n\n".join(f"Seat {seat}:\n{self.view(seat)}" for seat in range(self.spec.seats))

    def draw(self, reveal: bool) -> str:
        """The spectator's view as an SVG image, or with `reveal` everything. Empty for none."""
        return ""

    def tell(self, text: str, seat: int = NO_SEAT, to: Iterable[int] = ()) -> None:
        """Add an event, by that seat if any, for everybody or only `to` some seats.

        It is written as a move is. One that begins with `move ` is among a view's `moves`.
        """
        self.events.append(Event(seat, text, tuple(to)))

    @classmethod
    def luck(cls, record: Any, game: int) -> tuple[float, ...]:
        """For each entrant, the share of a win that chance gave it in a record's game (from 1).

        Its mean must be zero however the bots play. Without this, a league cannot take luck out.
        """
        raise NotImplementedError

    @classmethod
    def summary(cls) -> str:
        """A line for `arena rules list`."""
        return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]

    @classmethod
    def about(cls, spec: Spec) -> str:
        """The rules in words, for `arena rules show`."""
        paragraphs = inspect.cleandoc(cls.__doc__ or "").split("\n\n")
        return "\n\n".join(" ".join(each.split()) for each in paragraphs)

    @classmethod
    def games_to_try(cls, name: str) -> Sequence[str]:
        """What a bot that says it plays this, or all of `KIND:*`, is checked in."""
        return [name.removesuffix(":*")]

    @classmethod
    def spec_of(cls, kind: str, text: str) -> Spec:
        """The game that `--game` means by this text, which begins with its entry point's name."""
        if not (found := re.fullmatch(r"(?:\((.*)\))?", text[len(kind) :].strip())):
            raise InvalidInput(f"write {kind} or {kind}(OPTION=VALUE,...), not {quoted(text)}")
        given = dict(
            cls._option(kind, each) for each in (found[1] or "").split(",") if each.strip()
        )
        changed = [
            f"{name}={given[name]}" for name in sorted(given) if given[name] != cls.options[name]
        ]
        seats = int({"seats": cls.seats, **cls.options, **given}["seats"])
        return Spec(
            kind=kind,
            name=f"{kind}({','.join(changed)})" if changed else kind,
            base=kind,
            seats=seats,
            sides=cls.sides or seats,
            options={**cls.options, **given},
            hidden=cls.hidden,
            has_chance=cls.has_chance,
            has_luck=any("luck" in vars(each) for each in cls.__mro__ if each is not Game),
            worst_score=None if cls.worst_score is None else float(cls.worst_score),
            best_score=None if cls.best_score is None else float(cls.best_score),
        )

    @classmethod
    def _option(cls, kind: str, text: str) -> tuple[str, Any]:
        name, _, value = (part.strip() for part in text.partition("="))
        if name not in cls.options:
            hint = did_you_mean(name, cls.options) or f"; it has {', '.join(cls.options) or 'none'}"
            raise InvalidInput(f"{kind} has no option {quoted(name)}{hint}")
        wanted = type(default := cls.options[name])
        with suppress(KeyError, ValueError):
            read: Any = _BOOLEANS[value.lower()] if wanted is bool else wanted(value)
            if wanted is not float or math.isfinite(read):  # JSON would store `nan` as null.
                return name, read
        raise InvalidInput(f"{name} takes a value like {default}, not {quoted(value)}")
