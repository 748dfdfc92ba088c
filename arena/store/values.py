"""What the store keeps. Structs are stored as JSON: a field may be added, with a default."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from arena.match import Conditions, Dealing, GameRecord, Player, Seating
from arena.rules import Ruleset


class Named(Struct, frozen=True):
    id: str
    name: str


class Bot(Named, frozen=True):
    games: tuple[str, ...] = ()
    """The built-in games that it plays; empty for all."""
    version: str = ""
    """That of its current upload, or else the one with which it last connected."""
    owner: str = ""
    """Empty if it is the organiser's."""
    retired: bool = False

    def plays(self, rules: Ruleset) -> bool:
        return not self.games or rules.base in self.games


class League(Named, frozen=True):
    rules: Ruleset
    conditions: Conditions = Conditions()
    open: bool = True
    """Whether a bot may enter itself."""
    uploads_only: bool = False
    mirrored: bool = False
    """Only with `uploads_only`, since a remote bot could remember the cards."""
    seating: Seating = "team"
    house: str = ""
    """With `house` seating, the sample bot that partners every entrant."""
    private: bool = False
    """Whether only the organiser, its entrants and their owners may see anything of it."""
    luck: bool = False
    """Whether the luck of the cards is taken out of its ratings."""
    anchor: str = ""
    """The bot, if any, whose rating is held still."""
    matchmaking: bool = True
    daily_games: int = 1_000
    """How many games of ladder matches one bot is given in a day."""
    same_owner: bool = False
    """Whether two bots of one owner may meet in a ladder match."""


class Season(Named, frozen=True):
    """It keeps the rules and settings that its league had when it was created."""

    league: str
    rules: Ruleset
    conditions: Conditions
    bots: tuple[str, ...]
    games: int
    cycles: int
    fixtures: int
    allowance_ms: int
    created: float
    mirrored: bool = False
    seating: Seating = "team"
    house: str = ""


class FixtureTerms(Struct, frozen=True):
    """On what terms a fixture is played."""

    league: str
    rules: Ruleset
    conditions: Conditions
    games: int
    mirrored: bool = False
    seating: Seating = "team"
    house: str = ""
    """With `house` seating, the bot that comes after the entrants in `Fixture.bots`."""
    season: str = ""
    season_name: str = ""


class Caller(Struct, frozen=True):
    """Whose a token is."""

    role: Literal["organiser", "owner", "bot", "ticket"]
    bot: str = ""
    owner: str = ""
    match: str = ""
    fence: int = 0
    """With `match`, the one lease in which a runner's ticket may play for its bot."""


class Fixture(NamedTuple):
    season: str
    number: int
    round: int
    bots: tuple[str, ...]

    @property
    def match(self) -> str:
        """The id of its match."""
        return f"{self.season}-{self.number}"


Party = tuple[str, ...]
"""The bots of a match, in no order of seats. Fixtures queue by their party."""


def party_of(bots: Iterable[str]) -> Party:
    return tuple(sorted(bots))


class Presence(Struct, frozen=True):
    """What a referee says of itself with each heartbeat."""

    bots: dict[str, int]
    """The connected bots, and how many tables each will take."""
    draining: bool = False


class Referee(NamedTuple):
    """A referee whose lease has not run out."""

    id: str
    address: str
    presence: Presence
    tables: int


class Placement(NamedTuple):
    match: str
    referee: str
    tables: dict[str, int]
    """Each of the match's remote bots, and how many tables it will take."""
    uploaded: tuple[str, ...] = ()
    """Its other bots, which share one slot of a runner."""


class Lease(NamedTuple):
    """The right to write a match. A fence is never used twice; 0 is for a match that is waiting."""

    match: str
    fence: int


class Opening(Struct, frozen=True):
    """What is fixed before a match's first card is dealt."""

    players: tuple[Player, ...]
    dealing: Dealing
    began: float


class Progress(NamedTuple):
    """How far a match has come."""

    fixture: Fixture
    attempts: int
    """How many have dealt a card."""
    opening: Opening | None
    steps: list[GameRecord]
    now: float
    """When this was read."""
    uploads: dict[str, str]
    """The hash by which each uploaded bot plays in this lease."""


class Suspect(NamedTuple):
    """A match that has failed several times running with no deal saved."""

    match: str
    party: Party
    failures: int
    reason: str
    referee: str
    """Where it is being played, alone; empty while it waits."""
