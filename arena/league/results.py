"""The entries of the results log, from which standings and ratings are derived.

They are stored as JSON for ever: a field may be added with a default, but never renamed or removed.
"""

from msgspec import Struct

from arena.errors import InvalidInput


class Entrant(Struct, frozen=True):
    """One side of a match."""

    bot: str
    """An opaque id."""
    version: str


class GameResult(Struct, frozen=True):
    """How one game ended. Places and scores are indexed like `Result.entrants`."""

    places: tuple[int, ...]
    """1 is best, and equal places are shared."""
    scores: tuple[int, ...]
    deals: int
    rated: bool
    """False for a walkover: a game that never began, which counts only in the standings.

    There those present are placed 1, and the absent last: 2 of two, or 3 of three.
    """

    def outcome(self, side: int, opponent: int) -> float:
        """1 if `side` was placed above `opponent`, ½ if level with it, and 0 if below."""
        ours, theirs = self.places[side], self.places[opponent]
        return 1.0 if ours < theirs else 0.5 if ours == theirs else 0.0


class Result(Struct, frozen=True, tag_field="kind", tag="result"):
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

    def __post_init__(self) -> None:
        # Once in the log, an entry that cannot be counted would stop every later one.
        sides = len(self.entrants)
        if sides not in (2, 3):
            raise InvalidInput(f"a result has 2 or 3 entrants, not {sides}")
        if len(self.faults) != sides:
            raise InvalidInput(f"a result needs a count of faults for each of its {sides} entrants")
        if self.set_aside and self.games:
            raise InvalidInput("a match that was set aside has no games")
        for game in self.games:
            if len(game.places) != sides or len(game.scores) != sides:
                raise InvalidInput(f"a game needs a place and a score for each of {sides} entrants")
            if not all(1 <= place <= sides for place in game.places):
                raise InvalidInput(f"places run from 1 to {sides}, and {game.places} do not")
