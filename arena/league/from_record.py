"""What a match's record comes to in the results log."""

from msgspec.structs import replace

from arena.league.conduct import conduct_in
from arena.league.results import GameResult, Result
from arena.match import Record


def as_recorded(result: Result, record: Record) -> Result:
    """The result with the games, the faults and the conduct that the record gives."""
    terms = record.terms
    # When nobody is left, the game in play is lost by all, and says nothing of their strength.
    deserted = len(record.absent) == len(terms.entrants)
    games = tuple(
        GameResult(
            game.places,
            game.scores,
            len(game.deals),
            rated=bool(game.deals) and not (deserted and game.forfeit == record.reason),
            sides=terms.sides(number) if terms.seating == "mixed" else (),
        )
        for number, game in enumerate(record.games, 1)
    )
    faults = record.faults()[: len(terms.entrants)]
    return replace(result, games=games, faults=faults, conduct=conduct_in(record))
