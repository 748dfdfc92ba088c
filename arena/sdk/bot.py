"""What an author writes: a bot is one method."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from inspect import iscoroutinefunction
from random import Random
from typing import Any, ClassVar, Self

from arena.match import Conditions
from arena.rules import Event, Move, Ruleset


@dataclass(frozen=True)
class Sitting:
    """Where a bot sits: one seat, for one game."""

    match: str
    """The match's id."""
    game: int
    """The game's number in the match, from 1."""
    seat: int
    rules: Ruleset | Any
    """A `Spec` in any other game. Typed so, a Pinochle bot need not check which it has."""
    conditions: Conditions
    players: tuple[str, ...]
    """The names of the match's bots."""
    you: int
    """This bot's place in `players`."""


@dataclass(frozen=True)
class Outcome:
    """How a game ended, as one seat saw it."""

    side: int
    """The seat's own side."""
    places: tuple[int, ...]
    """For each side; 1 is best."""
    scores: tuple[int | Any, ...]
    """For each side. In a game other than Pinochle they may be floats."""
    news: tuple[Event | Any, ...]
    """The events since the seat's last turn."""
    forfeit: str = ""
    """Why the game was forfeited; empty if it was played out."""
    text: str = ""
    """As `GameView.text`, in a game other than Pinochle that was played out."""

    @property
    def won(self) -> bool:
        """Whether the seat's side came first, alone."""
        return self.places[self.side] == 1 and self.places.count(1) == 1


class Bot(ABC):
    """Subclass it, and write `move`.

    One object is made, with no arguments, for each seat in each game, and one thread uses it at a
    time. Whatever it keeps on `self` is that seat's memory of the game.
    """

    games: ClassVar[Sequence[str]] = ()
    """The games that it plays, with any house rules or options. Empty for all of Pinochle.

    `"openspiel:chess"` is one game, `"openspiel:*"` all of that kind, and `"*"` every game.
    """
    version: ClassVar[str] = ""
    """The label that its ratings belong to. Left empty, it is a short hash of its file."""

    skip_forced: ClassVar[bool] = False
    """Whether a move that is the only legal one is made for it. The next view has it as news."""

    sitting: Sitting
    """Set before `start` is called."""
    _rng_seed: int | str | None = None

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        own = vars(cls)
        if "move_many" in own and "move" not in own:
            _derive_move(cls)

    @abstractmethod
    def move(self, view: Any) -> Move | str:
        """One of `view.legal`, or its text, such as `"play AS"`.

        The view is a `View` in Pinochle, and a `GameView` in any other game.
        """

    @classmethod
    def move_many(cls, turns: Sequence[tuple[Self, Any]]) -> Iterable[Move | str]:
        """Write this in place of `move` to be given all the turns that are waiting, at once.

        Each is a seat's object and its view. Return a move for each, in the same order.
        In here, `bot.move(view)` is the move of the class that this one is built on.
        """
        return [bot.move(view) for bot, view in turns]

    @classmethod  # noqa: B027
    def load(cls) -> None:
        """Called once in a process, before any game and off the clock. Load weights here."""

    def start(self) -> None:  # noqa: B027
        """Called when this object takes its seat, on the clock of its first move."""

    def finish(self, outcome: Outcome) -> None:  # noqa: B027
        """Called when the game is over."""

    @cached_property
    def rng(self) -> Random:
        """This seat's own source of chance. Local play seeds it, so that games can be repeated."""
        return Random(self._rng_seed)


def moves_many(bot_class: type[Bot]) -> bool:
    """Whether it is asked through `move_many`. Of the two methods, the nearer to it counts."""
    for each in bot_class.__mro__:
        if "move_many" in vars(each) or "move" in vars(each):
            return each is not Bot and "move_many" in vars(each)
    return False


def _derive_move(owner: Any) -> None:
    """Give a class that has only `move_many` a `move`, which inside that is the inherited one."""
    written, mark = vars(owner)["move_many"], f"_in_move_many_{id(owner)}"

    def move(self: Bot, view: Any) -> Any:
        if mark not in vars(self):
            [answer] = vars(owner)["move_many"].__get__(self, type(self))([(self, view)])
            return answer
        inherited: Any = super(owner, self)
        if getattr(inherited.move, "__isabstractmethod__", False):
            raise NotImplementedError(f"{owner.__name__}.move_many calls move, but inherits none")
        return inherited.move(view)

    def move_many(
        cls: type[Bot], turns: Sequence[tuple[Bot, Any]], *more: Any, **named: Any
    ) -> Any:
        unmarked = [vars(bot) for bot, _ in turns if isinstance(bot, Bot) and mark not in vars(bot)]
        for attributes in unmarked:
            attributes[mark] = True
        try:
            moves = written.__func__(cls, turns, *more, **named)
            return list(moves) if isinstance(moves, Iterator) else moves
        finally:
            for attributes in unmarked:
                attributes.pop(mark, None)

    owner.move = move
    # Any other is refused when the bot is loaded.
    if isinstance(written, classmethod) and not iscoroutinefunction(written.__func__):
        owner.move_many = classmethod(wraps(written.__func__)(move_many))
