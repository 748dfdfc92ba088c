"""What the store keeps. Structs are stored as JSON: a field may be added, with a default."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, Protocol

import msgspec
from msgspec import Struct

from arena.games.registry import plays, read_rules
from arena.games.rules import Rules
from arena.league.formats import Field, Format, RoundRobin
from arena.match import Dealing, GameRecord, MatchSettings, Player
from arena.samples import samples

RankBy = Literal["elo", "points"]

DEFAULT_COURSE = "0"
"""The id of the course of the class lists that name none."""
LABEL_LENGTH = 12
"""An upload is known by so many digits of its hash."""


def course_of_bots(course: str) -> str:
    """What that course's bots and owners have as their `course`.

    Those of the default course are public, like those in no course, and so have none.
    """
    return "" if course == DEFAULT_COURSE else course


class Named(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def name(self) -> str: ...


class Bot(Struct, frozen=True):
    id: str
    name: str
    games: tuple[str, ...] = ()
    """Those that it plays; empty for all of Pinochle."""
    version: str = ""
    """That of its current upload, or else the one with which it last connected."""
    owner: str = ""
    """Empty if it is the organiser's."""
    retired: bool = False
    course: str = ""
    """That of its owner, or of which it is a baseline. See `course_of_bots`."""
    practice: bool = False
    """Whether anybody who can see it may play against its upload in a browser."""

    @property
    def is_sample(self) -> bool:
        return self.name in samples() and not self.owner

    def plays(self, rules: Rules) -> bool:
        return plays(self.games, rules)


class League(MatchSettings, frozen=True):
    id: str
    name: str
    open: bool = True
    """Whether a bot may enter itself."""
    uploads_only: bool = False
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
    """How many games of ladder matches one version of a bot is given in a day."""
    same_owner: bool = False
    """Whether two bots of one owner may meet in a ladder match."""
    rank_by: RankBy = "elo"
    keeps_points: bool = False
    """Whether it has ever been ranked by points. Only then are their sums kept."""
    course: str = ""
    """The course whose staff run it, and whose bots are all entered."""
    staff_only: bool = False
    """Whether it is hidden from that course's students, and has no entrants."""


class SeasonEntry(Struct, frozen=True):
    """What a bot that was expected in a season had submitted by its deadline."""

    hash: str = ""
    """Of the upload that counts, if any does."""
    submitted: float | None = None
    """When that was received, or rolled back to."""
    left_out: str = ""
    """Why it does not play, if it does not."""

    @property
    def label(self) -> str:
        return self.hash[:LABEL_LENGTH]


class Season(MatchSettings, frozen=True):
    """It keeps the rules and settings that its league had when it was created."""

    id: str
    name: str
    league: str
    games: int
    allowance_ms: int
    created: float
    format: Format = RoundRobin()
    house: str = ""
    uploads_only: bool = False
    start: float | None = None
    deadline: float | None = None
    rank_by: RankBy = "elo"

    named: tuple[str, ...] = ()
    """The bots that were asked for; with none, those of the league."""
    seeding: Literal["given", "rating", "random"] = "given"
    challengers: tuple[str, ...] = ()
    follows: str = ""
    """The season whose divisions seed this one."""

    bots: tuple[str, ...] = ()
    """The entrants, top seed first. They are fixed when it begins, and until then it has none."""
    entries: dict[str, SeasonEntry] = msgspec.field(default_factory=dict)
    """By bot, for all who were expected. Fixed with `bots`, if it has a deadline."""
    qualified: tuple[str, ...] = ()
    """The seeds of its play-off, once that is drawn."""

    extensions: dict[str, float] = msgspec.field(default_factory=dict)
    """The later deadlines of some bots."""
    withdrawn: dict[str, str] = msgspec.field(default_factory=dict)
    """The reason, by bot."""
    halted: Literal["", "paused", "cancelled"] = ""
    running_since: float = 0.0
    """When it began or was last resumed. No allowance runs from earlier."""

    @property
    def field(self) -> Field:
        scored_by = self.rules if self.rank_by == "points" else None
        return Field(self.bots, self.entrants_in_a_match, scored_by)

    @property
    def due(self) -> float:
        """It begins no sooner."""
        extended = (time for bot, time in self.extensions.items() if bot not in self.withdrawn)
        return max(self.start or 0, self.deadline or 0, *extended)

    @property
    def teams_at(self) -> float:
        """Its grades go by the teams as they were then."""
        return self.deadline or self.start or self.created

    def deadline_of(self, bot: str) -> float:
        return self.extensions.get(bot, self.deadline or 0)

    def with_house(self, entrants: Iterable[str]) -> tuple[str, ...]:
        """The bots of a fixture between these entrants."""
        return (*entrants, self.house) if self.house else tuple(entrants)


class FixtureTerms(MatchSettings, frozen=True):
    """On what terms a fixture is played."""

    league: str
    games: int
    house: str = ""
    """With `house` seating, the bot that comes after the entrants in `Fixture.bots`."""
    season: str = ""
    season_name: str = ""
    rated: bool = True
    """False for a challenge."""


class Caller(Struct, frozen=True):
    """Whose a token is."""

    role: Literal["organiser", "assistant", "owner", "bot", "ticket"]
    bot: str = ""
    owner: str = ""
    match: str = ""
    fence: int = 0
    """With `match`, the one lease in which a runner's ticket may play for its bot."""
    person: str = ""
    """Who of a class list holds it. Their `owner` is looked up at each call: teams may change."""
    assistant: str = ""
    course: str = ""
    """That of a person or an assistant."""

    @property
    def is_staff(self) -> bool:
        return self.role in ("organiser", "assistant")


class Account(Struct, frozen=True):
    """Somebody for whom an OpenID provider has vouched."""

    subject: str
    """The issuer, and its id for them."""
    email: str
    """Verified."""

    def has_address(self, email: str) -> bool:
        # Not `fold`, by which another mailbox could pass for this one, as `ß` does for `ss`.
        return self.email.encode().lower() == email.encode().lower()


NO_SEASON = "0"
"""Stands for the season in the id of a casual match: a ladder match or a challenge."""


class Fixture(NamedTuple):
    season: str
    """Empty for a casual match."""
    number: int
    round: int
    bots: tuple[str, ...]
    """The entrants, and then the house's bot if there is one."""
    replays: str = ""
    """The void match whose place it takes."""
    terms: str = ""
    """The id of a casual match's terms."""

    @property
    def match(self) -> str:
        """The id of its match."""
        return f"{self.season or NO_SEASON}-{self.number}"


def season_of(match: str) -> str:
    """Empty for a casual match."""
    season = match.partition("-")[0]
    return "" if season == NO_SEASON else season


def stand_in(bot: str, version: str) -> str:
    """The id by which one of a bot's uploads plays, in a challenge against the bot itself.

    It is stored only in that match. `Bots` and `Uploads` answer for it as for any uploaded bot.
    """
    return f"{bot}@{version}"


def is_stand_in(id: str) -> bool:
    return "@" in id


def real_id(id: str) -> str:
    """That of the bot, if this is one of its stand-ins."""
    return id.partition("@")[0]


Party = tuple[str, ...]
"""The bots of a match, in no order of seats. Fixtures queue by their party."""


def party_of(bots: Iterable[str]) -> Party:
    return tuple(sorted(bots))


class Presence(Struct, frozen=True):
    """What a referee says of itself with each heartbeat."""

    bots: dict[str, int]
    """The connected bots, and how many tables each will take."""
    draining: bool = False
    tls: bool = False
    """Whether it speaks TLS at its address."""
    samples: dict[str, tuple[str, str]] = {}
    """The name and version of each of its bots that is one of the arena's samples."""
    stalled: float = 0.0
    """The seconds for which it has stood still with a table open, since it started."""


class LiveReferee(NamedTuple):
    """A referee whose lease has not run out."""

    id: str
    address: str
    presence: Presence
    tables: int


class Placement(NamedTuple):
    match: str
    referee: str
    """Empty if the runner is to referee it."""
    tables: dict[str, int]
    """Each of the match's remote bots, and how many tables it will take."""
    uploaded: Mapping[str, str] = {}
    """Its other bots, which share one slot of a runner, and the current upload of each."""
    frozen: Mapping[str, str] = {}
    """The uploads that its season has frozen for them, which play in place of those."""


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
    given_back_ms: int = 0


class Suspect(NamedTuple):
    """A match that has failed several times in a row with no deal saved."""

    match: str
    party: Party
    failures: int
    reason: str
    referee: str
    """Where it is being played, alone; empty while it waits."""


read_terms = msgspec.json.Decoder(FixtureTerms, dec_hook=read_rules).decode
