"""What is agreed before a match begins."""

from msgspec import Struct

from arena.errors import InvalidInput
from arena.match.seating import Seating, check_games, check_seating, entrants_in_a_match, lineup
from arena.rules import Ruleset

LOCAL_MATCH = "local"
"""The id of every match that is played with no arena."""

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
    seating: Seating = "team"
    """With `house`, the last of the players is the house's bot."""

    def __post_init__(self) -> None:
        check_seating(self.rules, self.seating)
        needed = entrants_in_a_match(self.rules, self.seating) + (self.seating == "house")
        if len(self.players) != needed:
            seated = "" if self.seating == "team" else f" with {self.seating} seating"
            raise InvalidInput(
                f"{self.rules.name}{seated} is played by {needed} bots, not {len(self.players)}"
            )
        if self.house and self.players[self.house].name in (each.name for each in self.entrants):
            raise InvalidInput("the house's bot partners both entrants, and cannot be one of them")
        check_games(self.rules, self.seating, self.mirrored, self.games)

    @property
    def house(self) -> int | None:
        """The player that partners both entrants, if one does."""
        return len(self.players) - 1 if self.seating == "house" else None

    @property
    def entrants(self) -> tuple[Player, ...]:
        """The players that win and lose: all but the house's bot."""
        return self.players[: self.house]

    def lineup(self, game: int) -> tuple[int, ...]:
        """The player in each seat, in the game of that number (from 1)."""
        return lineup(self.rules, self.seating, self.mirrored, game)

    def sides(self, game: int) -> tuple[int, ...]:
        """The side of each entrant, in the game of that number."""
        seats = map(self.lineup(game).index, range(len(self.entrants)))
        return tuple(map(self.rules.side_of, seats))

    def cards_of(self, game: int) -> int:
        """The number of the game whose cards this one is dealt: its own, unless it mirrors one."""
        return game - (game - 1) % self.rules.sides if self.mirrored else game
