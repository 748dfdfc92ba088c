"""What is agreed before a match begins."""

from typing import Literal

from msgspec import Struct

from arena.errors import InvalidInput
from arena.rules import Ruleset

LOCAL_MATCH = "local"
"""The id of every match that is played with no arena."""

Seating = Literal["team", "house", "mixed"]
"""Who holds a pair's two seats: one bot, an entrant and the house's bot, or two entrants."""

_DAY_MS = 24 * 60 * 60 * 1000


class Conditions(Struct, frozen=True):
    """A league's clock and its patience."""

    move_ms: int = 1_000
    bank_ms: int = 10_000
    """Each seat's bank for a game, which pays for what a move takes beyond `move_ms`."""
    fault_limit: int = 3
    """A bot forfeits a game with this many faults in it."""
    absence_ms: int = 30_000
    """How long a table waits, in all, for a bot that is not connected, reading or ready."""

    def __post_init__(self) -> None:
        for what, value, least in (
            ("the time for a move", self.move_ms, 1),
            ("the bank", self.bank_ms, 0),
            ("the allowance for absence", self.absence_ms, 1_000),
        ):
            if not least <= value <= _DAY_MS:
                raise InvalidInput(
                    f"{what} must be from {least / 1000:g} s to a day, not {value / 1000:g} s"
                )
        if not 1 <= self.fault_limit <= 1000:
            raise InvalidInput(f"the fault limit must be from 1 to 1000, not {self.fault_limit}")


class Player(Struct, frozen=True):
    """A bot in a match, in the version that it had when the match was offered."""

    name: str
    version: str = ""


class Terms(Struct, frozen=True):
    """Everything but the cards. A player is known by its place in `players`."""

    match: str
    rules: Ruleset
    players: tuple[Player, ...]
    games: int
    conditions: Conditions = Conditions()
    mirrored: bool = False
    """The players take turns with the same cards, in a set of as many games as there are sides."""
    league: str = ""
    season: str = ""

    def __post_init__(self) -> None:
        if len(self.players) != self.rules.sides:
            raise InvalidInput(
                f"{self.rules.name} is played by {self.rules.sides} bots, not {len(self.players)}"
            )
        if self.games < 1:
            raise InvalidInput(f"a match has at least one game, not {self.games}")
        if self.mirrored and self.games % self.rules.sides:
            raise InvalidInput(f"mirrored games come in sets of {self.rules.sides}")

    def lineup(self, game: int) -> tuple[int, ...]:
        """The player in each seat, in the game of that number (from 1).

        The players move round one side a game. Three also change direction every three games, so
        that each sits as often to another's left as to its right.
        """
        sides = self.rules.sides
        laps, step = divmod(game - 1, sides)
        way = -1 if laps % 2 else 1
        return tuple((way * seat + step) % sides for seat in range(self.rules.seats))

    def cards_of(self, game: int) -> int:
        """The number of the game whose cards this one is dealt: its own, unless it mirrors one."""
        return game - (game - 1) % self.rules.sides if self.mirrored else game
