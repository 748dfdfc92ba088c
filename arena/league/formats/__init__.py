"""A season's format: a function from its entrants and the results so far to the next fixtures."""

from typing import get_args

from arena.league.formats.divisions import Divisions
from arena.league.formats.gauntlet import Gauntlet
from arena.league.formats.groups import Groups
from arena.league.formats.knockout import Knockout
from arena.league.formats.round_robin import RoundRobin
from arena.league.formats.swiss import Swiss
from arena.league.formats.values import Draw, Field, History, Meeting, Pairing, Report, Stage

Format = RoundRobin | Gauntlet | Swiss | Knockout | Groups | Divisions

FORMATS: dict[str, type[Format]] = {each.__struct_config__.tag: each for each in get_args(Format)}
"""By the name that is stored, sent and typed."""

__all__ = [
    "FORMATS",
    "Divisions",
    "Draw",
    "Field",
    "Format",
    "Gauntlet",
    "Groups",
    "History",
    "Knockout",
    "Meeting",
    "Pairing",
    "Report",
    "RoundRobin",
    "Stage",
    "Swiss",
]
