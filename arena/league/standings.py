"""A season's standings.

Each result adds whole numbers to running totals, so the order of the results cannot matter.
Scores can be negative: sum tallies with `Counter.update`, since `+` drops what is below zero.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from arena.games.rules import Rules, Score
from arena.league.points import margins
from arena.league.results import GameResult, Result

WIN = 4
"""Totals count quarters of a point, since two of three who share a place get ¾ or ¼ each."""
PARTS = 720_720 * 10**5
"""What quarters cannot count is in so many parts of one: shares among up to 16, and millionths."""

Totals = Mapping[tuple[str, str], int]


class Standing(Struct, frozen=True):
    """One bot's line of the table. Won, drawn and lost are counted in games."""

    place: int
    bot: str
    points: float
    won: int
    drawn: int
    lost: int
    faults: int
    score_difference: Score


class _Share(NamedTuple):
    """What one game gives one entrant."""

    column: str
    quarters: int
    parts: int
    """Together, its points."""
    taken: dict[int, int]
    """Those points, by opponent, in the units of `head_to_head`."""


def whole_win(opponents: int) -> int:
    """What `head_to_head` counts for beating them all: at least 2 each, so that a draw is whole."""
    return max(WIN, 2 * opponents)


def tally(*results: Result, scored_by: Rules | None = None) -> Counter[tuple[str, str]]:
    """What some results add to the totals, by (bot, column).

    The columns are won, drawn, lost, faults, points (in quarters), score_for and score_against.
    The score against an entrant is that of its best opponent. Where points are no whole quarters,
    or scores not whole, the rest is in points_parts and difference_parts.

    With `scored_by`, points are not for winning, but the margins of score in a game of those rules.
    """
    totals: defaultdict[tuple[str, str], int] = defaultdict(int)
    for result in results:
        games = [(game.scores, _shares_of(game, scored_by)) for game in result.games]
        for ours, entrant in enumerate(() if result.set_aside else result.entrants):
            bot = entrant.bot
            totals[bot, "faults"] += result.faults[ours]
            for scores, shares in games:
                column, quarters, parts, taken = shares[ours]
                totals[bot, column] += 1
                totals[bot, "points"] += quarters
                own, against = scores[ours], max(map(scores.__getitem__, taken))
                totals[bot, "score_for"] += round(own)
                totals[bot, "score_against"] += round(against)
                if parts:
                    totals[bot, "points_parts"] += parts
                if rest := _rest(own) - _rest(against):
                    totals[bot, "difference_parts"] += rest
    return Counter(totals)


def head_to_head(*results: Result) -> Counter[tuple[str, str]]:
    """The points of `tally`, by (bot, opponent from whom they were taken). See `whole_win`."""
    versus: defaultdict[tuple[str, str], int] = defaultdict(int)
    for result in results:
        for game in result.games:
            shares = _shares(game.places, game.rated, game.sides)
            for entrant, share in zip(result.entrants, shares, strict=True):
                for opponent, points in share.taken.items():
                    versus[entrant.bot, result.entrants[opponent].bot] += points
    return Counter(versus)


def winners(game: GameResult) -> list[int]:
    """The entrants for whom `tally` counts it as won."""
    shares = _shares_of(game, None)
    return [entrant for entrant, share in enumerate(shares) if share.column == "won"]


def tied(bots: Sequence[str], totals: Totals) -> list[list[str]]:
    """The groups that are level on points, best first: `standings` needs no other head-to-head.

    Bots with no points are left out, as they have won none from each other.
    """
    level = defaultdict(list)
    for bot in bots:
        if points := _points_in_parts(totals, bot):
            level[points].append(bot)
    return [group for _, group in sorted(level.items(), reverse=True) if len(group) > 1]


def standings(bots: Sequence[str], totals: Totals, versus: Totals) -> list[Standing]:
    """The table, best first, from the sums of `tally` and of `head_to_head`.

    Bots are ranked by points, then points among those level on points, then score difference,
    then fewer faults. Any still tied share a place, in the order of `bots`.
    """

    def total(bot: str, column: str) -> int:
        return totals.get((bot, column), 0)

    def difference(bot: str) -> int:
        whole = total(bot, "score_for") - total(bot, "score_against")
        return whole * PARTS + total(bot, "difference_parts")

    points = {bot: _points_in_parts(totals, bot) for bot in bots}
    among_level: Counter[str] = Counter()
    for (bot, opponent), taken in versus.items():
        if points.get(bot) == points.get(opponent) != 0:
            among_level[bot] += taken

    def rank(bot: str) -> tuple[int, ...]:
        return -points[bot], -among_level[bot], -difference(bot), total(bot, "faults")

    table: list[Standing] = []
    for _, sharing in groupby(sorted(bots, key=rank), key=rank):
        place = len(table) + 1
        table.extend(
            Standing(
                place=place,
                bot=bot,
                points=points[bot] / PARTS,
                won=total(bot, "won"),
                drawn=total(bot, "drawn"),
                lost=total(bot, "lost"),
                faults=total(bot, "faults"),
                score_difference=_score(difference(bot)),
            )
            for bot in sharing
        )
    return table


def points_of(totals: Totals, bot: str) -> float:
    return _points_in_parts(totals, bot) / PARTS


def _points_in_parts(totals: Totals, bot: str) -> int:
    return totals.get((bot, "points"), 0) * (PARTS // WIN) + totals.get((bot, "points_parts"), 0)


def _shares_of(game: GameResult, scored_by: Rules | None) -> list[_Share]:
    shares = _shares(game.places, game.rated, game.sides)
    if scored_by is None:
        return shares
    return [
        _Share(
            share.column, *divmod(round(margin) * PARTS + _rest(margin), PARTS // WIN), share.taken
        )
        for share, margin in zip(shares, margins(game, scored_by), strict=True)
    ]


def _rest(score: Score) -> int:
    """In parts, what rounding leaves out."""
    return round((score - round(score)) * PARTS)


def _score(parts: int) -> Score:
    return parts / PARTS if parts % PARTS else parts // PARTS


# Games mostly end in a few ways, and a Swiss is tallied afresh for each reader.
@lru_cache(maxsize=1024)
def _shares(places: tuple[int, ...], rated: bool, sides: tuple[int, ...]) -> list[_Share]:
    game, shares = GameResult(places, (), 0, rated, sides), []
    for ours, place in enumerate(places):
        taken = {opponent: _points(game, ours, opponent) for opponent in game.opponents(ours)}
        points = sum(taken.values()) * PARTS // whole_win(len(taken))
        column = "lost" if place > 1 else "won" if points == PARTS else "drawn"
        shares.append(_Share(column, *divmod(points, PARTS // WIN), taken))
    return shares


def _points(game: GameResult, ours: int, opponent: int) -> int:
    """What an entrant takes from one opponent. The point of a win is split evenly among them."""
    opponents = len(game.opponents(ours))
    stake = whole_win(opponents) // opponents
    if game.last(ours):
        return 0
    # A game that never began is no draw between two who came, and nor is a partner's forfeit.
    if (game.sides or not game.rated) and any(map(game.last, range(len(game.places)))):
        return stake
    return round(stake * game.outcome(ours, opponent))
