"""A season's format: a function from its entrants and the results so far to the next fixtures."""

from arena.league.formats.divisions import Divisions
from arena.league.formats.gauntlet import Gauntlet
from arena.league.formats.round_robin import RoundRobin
from arena.league.formats.values import Draw, Field, History, Meeting, Pairing, Report, Stage

Format = RoundRobin | Gauntlet | Divisions

__all__ = [
    "Divisions",
    "Draw",
    "Field",
    "Format",
    "Gauntlet",
    "History",
    "Meeting",
    "Pairing",
    "Report",
    "RoundRobin",
    "Stage",
]
