"""What a game comes to where a league ranks by points: a lead in score for each deal.

A game with no deals of its own counts as one. A forfeit costs as much as a deal possibly could, so
that to play on is never worse.
"""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from arena.errors import InvalidInput
from arena.games.rules import Rules
from arena.league.contests import Contest, contests, contests_in
from arena.league.results import GameResult, Result


class Lead(NamedTuple):
    """How far one side of a contest ended ahead, after how many deals."""

    contest: Contest
    points: float
    deals: int


def cost_of_a_forfeit(rules: Rules) -> float:
    if rules.widest_lead is None:
        raise InvalidInput(
            f"{rules.name} does not give its worst_score and best_score, so a forfeit could pay, "
            "and it cannot be ranked by points"
        )
    return rules.widest_lead


def leads(result: Result, rules: Rules) -> Iterator[Lead]:
    """Of every two sides in each game that counts for the ratings."""
    for contest in (*contests(result), *_abandoned(result, rules)):
        game = result.games[contest.game]
        if (lead := lead_in(game, rules, contest.ours[0], contest.theirs[0])) is not None:
            yield Lead(contest, lead, deals_in(game, rules))


def lead_in(game: GameResult, rules: Rules, ours: int, theirs: int) -> float | None:
    """One entrant's over another, or None if the game says nothing of how they would have ended."""
    lead, offenders = game.scores[ours] - game.scores[theirs], _offenders(game, rules)
    if not offenders:
        return lead
    if (ours in offenders) == (theirs in offenders):
        return None
    sign = 1 if theirs in offenders else -1
    behind = max(sign * lead, 0) if rules.has_deals else 0
    return sign * (behind + cost_of_a_forfeit(rules))


def margins(game: GameResult, rules: Rules) -> list[float]:
    """For the standings: each entrant's score above the mean of its table, for each deal.

    A forfeit gives the others nothing, or a season would go to whoever met a bot as it crashed.
    """
    if offenders := _offenders(game, rules):
        cost = cost_of_a_forfeit(rules)
        return [-cost if each in offenders else 0 for each in range(len(game.scores))]
    mean = fmean(game.scores)
    return [(score - mean) / deals_in(game, rules) for score in game.scores]


def deals_in(game: GameResult, rules: Rules) -> int:
    return max(game.deals, 1) if rules.has_deals else 1


def _offenders(game: GameResult, rules: Rules) -> set[int]:
    """Results of the first release do not say `forfeit`, so their scores must tell."""
    if game.deals and not game.forfeit and not rules.ended_early(game.scores, game.deals):
        return set()
    return {each for each, place in enumerate(game.places) if place == max(game.places)}


def _abandoned(result: Result, rules: Rules) -> Iterator[Contest]:
    """The walkovers in a round of the seats that had begun.

    Otherwise a bot could take the good seat, or the good half of a mirrored deal, and then leave.
    """
    for number, game in enumerate(() if result.excused else result.games):
        begun = result.games[number - number % rules.sides : number]
        played = [each for each in begun if each.deals]
        if result.rated and not game.deals and played and played[-1].rated:
            yield from contests_in(game, number)
