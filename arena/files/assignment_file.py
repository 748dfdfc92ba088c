"""An assignment's settings, from a short TOML file or from the flags that have the same names."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from arena.errors import InvalidInput, quoted
from arena.files.baseline_notation import Baseline, read_baseline
from arena.files.settings_file import (
    Settings,
    as_choice,
    as_number,
    as_text,
    check_settings,
    parse_settings,
)
from arena.files.text import naming, read_text
from arena.files.times import MOMENTS, read_seconds, read_zone, with_moments
from arena.league_settings import OF_AN_ASSIGNMENT, SETTINGS, LeagueSettings
from arena.v1 import assignments_pb2
from arena.v1.assignments_pb2 import AssignmentSettings
from arena.wire.arguments import count, text, timestamp
from arena.wire.choices import choice_to_wire

_LEAST = {"max_games": 1, "late_days": 0}
_FINALS = ("round_robin", "swiss", "none")
_OTHERS = ("name", "course", "game", "timezone", "baselines", "late_penalty", "final")
KEYS = (*_OTHERS, *MOMENTS, *_LEAST, *OF_AN_ASSIGNMENT)

_BARE = (*MOMENTS, "time_zone", "move_time", "bank", "late_penalty")
_EXAMPLES = 'late_days = 3, game = "standard" or baselines = ["greedy 40%=10 50%=20"]'


class AssignmentOptions(LeagueSettings, total=False):
    """Each is as in `AssignmentSettings`, or is one of its league's. A time has a time zone."""

    deadline: datetime
    start: datetime
    baselines: Iterable[Baseline | str]
    """Such as `greedy 40%=10 50%=20`. To use a file, `submit` it to the baseline's `bot`."""
    max_games: int
    late_days: int
    late_penalty: float
    final: str
    released: bool


def read_assignment_file(path: Path) -> Settings:
    """The files that it names are looked for beside it."""
    text = read_text(path)
    with naming(path):
        return seen_from(path.parent, parse_assignment(text))


def parse_assignment(text: str) -> Settings:
    return checked(parse_settings(text, "assignment", _BARE, _EXAMPLES))


def checked(given: Mapping[str, object]) -> Settings:
    return check_settings(given, "an assignment", KEYS, _value)


def seen_from(folder: Path, settings: Settings) -> Settings:
    """With the paths of any house rules, and of the baselines that are files."""
    found = dict(settings)
    if "baselines" in found:
        found["baselines"] = [each.seen_from(folder) for each in found["baselines"]]
    if found.get("game", "").lower().endswith(".toml"):
        found["game"] = str(folder / found["game"])
    return found


def assignment_arguments(settings: Settings) -> dict[str, Any]:
    """The arguments of the client's `create_assignment`."""
    if "name" not in settings:
        raise InvalidInput("the assignment has no name")
    return with_moments(settings)


def options_to_wire(options: AssignmentOptions) -> tuple[AssignmentSettings, LeagueSettings]:
    """The assignment's own, and those that are its league's."""
    if unknown := options.keys() - AssignmentOptions.__optional_keys__:
        raise TypeError(f"an assignment has no option {min(unknown)!r}")
    deadline, start = options.get("deadline"), options.get("start")
    baselines = options.get("baselines", ())
    settings = AssignmentSettings(
        deadline=timestamp(deadline, "the deadline") if deadline else None,
        start=timestamp(start, "the start") if start else None,
        baselines=map(_baseline, [baselines] if isinstance(baselines, str) else baselines),
        max_games=count(options.get("max_games"), "the most games"),
        late_days=count(options.get("late_days"), "the number of late days"),
        late_penalty=options.get("late_penalty"),
        final=choice_to_wire(assignments_pb2.FinalFormat, options.get("final")),
        released=options.get("released"),
    )
    league: Any = {name: value for name, value in options.items() if name in SETTINGS}
    return settings, league


def _baseline(given: Baseline | str) -> assignments_pb2.Baseline:
    baseline = read_baseline(given) if isinstance(given, str) else given
    return baseline._replace(source=text(baseline.source)).to_wire()


def _value(key: str, value: object) -> object:
    if key in _LEAST:
        return as_number(value, _LEAST[key])
    if key in SETTINGS:
        return league_value(SETTINGS[key].kind, value)
    if key == "baselines":
        return _baselines(value)
    if key == "late_penalty":
        return _percent(_figure(value))
    if key == "final":
        return as_choice(as_text(value), _FINALS)
    return read_zone(as_text(value)) if key == "timezone" else as_text(value)


def league_value(kind: Any, value: object) -> object:
    if kind is float:
        return value if isinstance(value, float) else read_seconds(as_text(value))
    if kind is int:
        return as_number(value, 1)
    if kind is bool:
        return as_choice(str(value), ("true", "false")) == "true"
    return as_choice(as_text(value), get_args(kind))


def _baselines(value: object) -> list[Baseline]:
    texts = value if isinstance(value, list | tuple) else [value]
    lines = [line for text in texts for line in as_text(text).splitlines() if line.strip()]
    if not lines:
        raise InvalidInput("it is empty")
    return list(map(read_baseline, lines))


def _figure(value: object) -> str:
    return str(value) if isinstance(value, float) else as_text(value)


def _percent(text: str) -> float:
    if not (parts := re.fullmatch(r"(\d{1,3}(?:\.\d+)?)\s?(%?)", text)):
        raise InvalidInput(f"{quoted(text)} is not a percentage, such as 10%")
    if 0 < (percent := float(parts[1])) < 1 and not parts[2]:
        raise InvalidInput(f"{text} may be a fraction: write {100 * percent:g}% or {text}%")
    return percent
