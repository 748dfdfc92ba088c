"""What is agreed before a match begins."""

from msgspec import Struct

from arena.errors import InvalidInput
from arena.games.rules import Rules
from arena.match.settings import Conditions, MatchSettings, Seating, settings_of

LOCAL_MATCH = "local"
"""The id of every match that is played with no arena."""


class Player(Struct, frozen=True):
    """A bot in a match, in the version that it had when the match was offered."""

    name: str
    version: str = ""


class Terms(Struct, frozen=True):
    """Everything but the cards. A player is known by its place in `players`."""

    match: str
    rules: Rules
    players: tuple[Player, ...]
    games: int
    conditions: Conditions = Conditions()
    mirrored: bool = False
    league: str = ""
    season: str = ""
    seating: Seating = "team"
    """With `house`, the last of the players is the house's bot."""

    def __post_init__(self) -> None:
        (settings := self.settings).check_seating()
        needed = settings.entrants_in_a_match + (self.seating == "house")
        if len(self.players) != needed:
            seated = "" if self.seating == "team" else f" with {self.seating} seating"
            raise InvalidInput(
                f"{self.rules.name}{seated} is played by {needed} bots, not {len(self.players)}"
            )
        if self.house and self.players[self.house].name in (each.name for each in self.entrants):
            raise InvalidInput("the house's bot partners both entrants, and cannot be one of them")
        settings.check_games(self.games)

    @property
    def settings(self) -> MatchSettings:
        return MatchSettings(**settings_of(self))

    @property
    def house(self) -> int | None:
        """The player that partners both entrants, if one does."""
        return len(self.players) - 1 if self.seating == "house" else None

    @property
    def entrants(self) -> tuple[Player, ...]:
        """The players that win and lose: all but the house's bot."""
        return self.players[: self.house]

    @property
    def repeats_chance(self) -> bool:
        """Whether one game can give away the next, so that a broken set must start again."""
        return self.mirrored and self.rules.has_chance

    def lineup(self, game: int) -> tuple[int, ...]:
        """The player in each seat, in the game of that number (from 1)."""
        return self.settings.lineup(game)

    def sides(self, game: int) -> tuple[int, ...]:
        """The side of each entrant, in the game of that number."""
        seats = map(self.lineup(game).index, range(len(self.entrants)))
        return tuple(map(self.rules.side_of, seats))

    def cards_of(self, game: int) -> int:
        """The number of the game whose cards this one is dealt: its own, unless it mirrors one."""
        return game - (game - 1) % self.rules.sides if self.mirrored else game
