"""Local games as a league's results, so that its standings and ratings serve them too."""

from collections.abc import Iterable

from arena.league import Entrant, GameResult, Result
from arena.match import LOCAL_MATCH, GameRecord


def local_result(
    entrants: Iterable[Entrant], games: Iterable[GameResult], faults: tuple[int, ...]
) -> Result:
    return Result(
        LOCAL_MATCH, "", "", tuple(entrants), tuple(games), faults, began=0, ended=0, digest=""
    )


def result_of(game: GameRecord) -> GameResult:
    forfeit = bool(game.forfeit)
    return GameResult(game.places, game.scores, len(game.deals), rated=True, forfeit=forfeit)
