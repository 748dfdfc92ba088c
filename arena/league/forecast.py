"""How long a season will take, and how much it will show."""

from collections.abc import Mapping
from math import ceil, sqrt
from statistics import median
from typing import NamedTuple

from arena.games.rules import Rules
from arena.league.contests import contest_weight
from arena.league.elo import ELO
from arena.league.formats import Field, Format, Groups, Knockout
from arena.league.strength import Z_95
from arena.match import Conditions

USUAL_DEALS = 8
"""In a game. Where a game has no deals, they are the parts in which it is saved."""

_MIXED_VARIANCE = 16.0
"""Of a strength in logits, from one game among equals in which a bot is half of its side."""


class Resources(NamedTuple):
    """What limits the matches that are played at once."""

    tables: Mapping[str, int]
    """Of each remote entrant. The others are uploaded."""
    slots: int
    house_tables: int | None = None


def at_once(field: Field, resources: Resources) -> int:
    """How many of its matches can be played at the same time."""
    entrants = len(field.bots)
    most = [
        sum(resources.tables.get(bot, resources.slots) for bot in field.bots) // field.per_match
    ]
    if uploaded := sum(bot not in resources.tables for bot in field.bots):
        all_remote = 1.0
        for seat in range(field.per_match):
            all_remote *= max(entrants - uploaded - seat, 0) / (entrants - seat)
        most.append(int(resources.slots / (1 - all_remote)))
    if resources.house_tables:
        most.append(resources.house_tables)
    return max(1, min(most))


def matches_in_sequence(
    format: Format, field: Field, resources: Resources, *, all_level: bool = False
) -> int:
    """How many matches a season must play one after another.

    With `all_level`, every tie of a bracket takes all its extra matches.
    """
    width = at_once(field, resources)
    opening = max(
        ceil(format.count_opening(field) / width),
        *(
            ceil(matches / resources.tables.get(bot, resources.slots))
            for bot, matches in format.opening_matches(field).items()
        ),
    )
    later = sum(ceil(matches / width) for matches in format.later_rounds(field))
    if all_level and isinstance(format, Knockout):
        opening *= 1 + format.extra_matches
    if all_level and isinstance(format, Knockout | Groups):
        later *= 1 + format.extra_matches
    return opening + later


def slowest_game(rules: Rules, conditions: Conditions, deals: float) -> float:
    """In seconds: every move takes all its time, and every bank is spent."""
    moves = deals * rules.moves_in_a_deal
    return (moves * conditions.move_ms + rules.seats * conditions.bank_ms) / 1000


def typical_matches(format: Format, field: Field) -> float:
    later = sum(format.later_rounds(field)) * field.per_match / len(field.bots)
    return median(format.opening_matches(field).values()) + later


def elo_error(field: Field, games: int, *, mixed: bool = False) -> float:
    """Half the width of a 95% interval about the field's mean, after so many games among equals."""
    from_the_mean = 1 - 1 / len(field.bots)
    contests = (field.per_match - 1) * contest_weight(field.per_match)
    variance = _MIXED_VARIANCE if mixed else 4 / contests
    return Z_95 * ELO * from_the_mean * sqrt(variance / games)
