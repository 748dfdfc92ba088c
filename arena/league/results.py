"""The entries of the results log, from which standings and ratings are derived.

After its `Result` a match has at most one `Void` and one `Luck`, and no luck after a void. All are
stored as JSON for ever: a field may be added with a default, but never renamed or removed.
"""

from msgspec import Struct
from msgspec.structs import astuple

from arena.errors import InvalidInput
from arena.games.rules import MOST_SEATS, Score


class Entrant(Struct, frozen=True):
    """A bot that wins or loses a match. The house's bot, which partners both sides, is none."""

    bot: str
    """An opaque id."""
    version: str


class GameResult(Struct, frozen=True, omit_defaults=True):
    """How one game ended. Places and scores are indexed like `Result.entrants`."""

    places: tuple[int, ...]
    """1 is best, and equal places are shared."""
    scores: tuple[Score, ...]
    deals: int
    rated: bool
    """False for a walkover: a game that never began, which counts only in the standings.

    There those present are placed 1, and the absent last: 2 of two, 3 of three, and so on.
    """
    sides: tuple[int, ...] = ()
    """Only with mixed seating: the side, 0 or 1, of each of the four entrants.

    Partners share their side's score, and its place of 1 or 2. But if the game is forfeited, then
    as in a walkover the offenders alone are placed 4, and all others 1.
    """
    forfeit: bool = False
    """Whether it was forfeited in play, by those who are placed lowest."""

    def opponents(self, entrant: int) -> tuple[int, ...]:
        sides = self.sides or range(len(self.places))
        return tuple(other for other, side in enumerate(sides) if side != sides[entrant])

    def last(self, entrant: int) -> bool:
        """Whether it is placed below all who could be. With mixed seating, that is a forfeit."""
        return self.places[entrant] == len(self.places)

    def forfeited_by(self, entrant: int) -> bool:
        """Whether it lost by its faults or its absence, even of a game that never began."""
        return (self.forfeit or not self.deals) and self.places[entrant] == max(self.places)

    def outcome(self, entrant: int, opponent: int) -> float:
        """1 if `entrant` was placed above `opponent`, ½ if level with it, and 0 if below."""
        ours, theirs = self.places[entrant], self.places[opponent]
        return 1.0 if ours < theirs else 0.5 if ours == theirs else 0.0


class Conduct(Struct, frozen=True, array_like=True):
    """How an entrant bid and used its time, summed over its seats."""

    hands: int = 0
    """One for each of its seats in each deal."""
    made: int = 0
    set: int = 0
    """The contracts that it won at auction, by how they ended. One that is given up is set."""
    spent_ms: int = 0
    bank_ms: int = 0
    """The part of `spent_ms` that came out of its bank."""
    moves: int = 0
    """Its seats' even share of each game's moves, since a record does not say whose each was."""

    def plus(self, more: "Conduct", times: int = 1) -> "Conduct":
        pairs = zip(astuple(self), astuple(more), strict=True)
        return Conduct(*(ours + times * theirs for ours, theirs in pairs))


class Result(Struct, frozen=True, omit_defaults=True, tag_field="kind", tag="result"):
    """How a match ended."""

    match: str
    league: str
    season: str
    entrants: tuple[Entrant, ...]
    games: tuple[GameResult, ...]
    faults: tuple[int, ...]
    """Each entrant's faults in the whole match."""
    began: float
    ended: float
    digest: str
    """The digest of the match's record."""
    set_aside: str = ""
    """Why the match was set aside, if it was. It then has no games, and counts for nothing."""
    rated: bool = True
    """False for a challenge, which moves no rating."""
    conduct: tuple[Conduct, ...] = ()
    """Each entrant's, unless no card was dealt."""
    given_back_ms: int = 0
    """For how long its referee was stalled while a bot was to move. Nobody was charged for that."""
    excused: bool = False
    """Whether it ended with an absence that began while the match was waiting for our sake."""
    fault_kinds: tuple[dict[str, int], ...] = ()
    """Each entrant's `faults` by kind, if any has one. Release 0.1.0 did not keep them."""

    @property
    def dealt(self) -> bool:
        """Whether any card was dealt. If not, the match is a walkover or was set aside."""
        return any(game.deals for game in self.games)

    @property
    def played_out(self) -> bool:
        """Whether it has games, and cards were dealt in all of them."""
        return bool(self.games) and all(game.deals for game in self.games)

    @property
    def walkover(self) -> bool:
        return not (self.dealt or self.set_aside)

    @property
    def forfeits(self) -> tuple[int, ...]:
        """How many games each entrant forfeited."""
        entrants = range(len(self.entrants))
        return tuple(sum(game.forfeited_by(each) for game in self.games) for each in entrants)

    @property
    def mixed(self) -> bool:
        """Whether its entrants played as partners, and not each for itself."""
        return any(game.sides for game in self.games)

    def index_of(self, bot: str) -> int:
        """Among its entrants."""
        return [entrant.bot for entrant in self.entrants].index(bot)

    def __post_init__(self) -> None:
        # Once in the log, an entry that cannot be counted would stop every later one.
        count = len(self.entrants)
        if not 2 <= count <= MOST_SEATS:
            raise InvalidInput(f"a result has 2 to {MOST_SEATS} entrants, not {count}")
        if len(self.faults) != count:
            raise InvalidInput(f"a result needs a count of faults for each of its {count} entrants")
        if len(self.conduct) not in (0, count):
            raise InvalidInput(f"a result has the conduct of all {count} entrants, or of none")
        if len(self.fault_kinds) not in (0, count):
            raise InvalidInput(f"a result has the kinds of fault of all {count} entrants, or none")
        if self.set_aside and self.games:
            raise InvalidInput("a match that was set aside has no games")
        for game in self.games:
            if len(game.places) != count or len(game.scores) != count:
                raise InvalidInput(f"a game needs a place and a score for each of {count} entrants")
            if not all(1 <= place <= count for place in game.places):
                raise InvalidInput(f"places run from 1 to {count}, and {game.places} do not")
            if sorted(game.sides) != ([0, 0, 1, 1] if count == 4 and self.games[0].sides else []):
                raise InvalidInput("only four entrants have `sides`: two to a side, in every game")


class Void(Struct, frozen=True, tag_field="kind", tag="void"):
    """The organiser's word that a match counts for nothing."""

    match: str
    reason: str
    at: float
    replay: bool = False
    """Whether a replay was ordered with it. One may also be ordered later."""


class Luck(Struct, frozen=True, omit_defaults=True, tag_field="kind", tag="luck"):
    """What the cards of a match were worth."""

    match: str
    games: tuple[tuple[float, ...], ...]
    """For each game and entrant, the share of a win that the cards gave it. Its mean is zero."""
    points: tuple[tuple[float, ...], ...] = ()
    """Likewise the points that they gave it, if those were weighed."""
