"""A season's running totals, as the log is folded."""

from arena.league import Luck, Result, head_to_head, tally
from arena.store import Changes

SETTLED = ("season", "settled")
SET_ASIDE = ("season", "set-aside")
VOID = ("season", "void")
"""A season's own counts stand among its totals, so that they always agree with the standings."""

LUCK_UNITS = 1_000
"""Luck is totalled in thousandths of a game."""


def count(result: Result, changes: Changes) -> None:
    totals = changes.totals[result.season]
    totals.update(tally(result))
    totals.update({SETTLED: 1, SET_ASIDE: int(bool(result.set_aside))})
    changes.versus[result.season].update(head_to_head(result))


def count_luck(result: Result, luck: Luck, changes: Changes) -> None:
    changes.totals[result.season].update(_luck_totals(result, luck))


def take_back(result: Result, luck: Luck | None, changes: Changes) -> None:
    """Undo a result that has been voided. Its fixture stays settled."""
    totals = changes.totals[result.season]
    totals.subtract(tally(result))
    totals.subtract(_luck_totals(result, luck) if luck else {})
    totals.update({VOID: 1, SET_ASIDE: -int(bool(result.set_aside))})
    changes.versus[result.season].subtract(head_to_head(result))


def _luck_totals(result: Result, luck: Luck) -> dict[tuple[str, str], int]:
    return {
        (entrant.bot, "luck"): round(LUCK_UNITS * sum(game[place] for game in luck.games))
        for place, entrant in enumerate(result.entrants)
    }
