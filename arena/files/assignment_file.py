"""An assignment's settings, from a short TOML file or from the flags that have the same names."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from arena.errors import InvalidInput, about, quoted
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
from arena.files.times import read_deadline, read_moment, read_seconds, read_zone
from arena.league_settings import OF_AN_ASSIGNMENT, SETTINGS

_TIMES = {"start": read_moment, "deadline": read_deadline}
_LEAST = {"most_games": 1, "late_days": 0}
_FINALS = ("round_robin", "swiss", "none")
_OTHERS = ("name", "course", "game", "timezone", "baselines", "late_penalty", "final")
KEYS = (*_OTHERS, *_TIMES, *_LEAST, *OF_AN_ASSIGNMENT)

_BARE = (*_TIMES, "time_zone", "move_time", "bank", "late_penalty")
_EXAMPLES = 'late_days = 3, game = "standard" or baselines = ["greedy 40%=10 50%=20"]'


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
    arguments = {key: value for key, value in settings.items() if key != "timezone"}
    for key, read in _TIMES.items():
        if key in settings:
            with about(key):
                arguments[key] = read(settings[key], settings.get("timezone"))
    return arguments


def _value(key: str, value: object) -> object:
    if key in _LEAST:
        return as_number(value, _LEAST[key])
    if key in SETTINGS:
        return _league_value(SETTINGS[key].kind, value)
    if key == "baselines":
        return _baselines(value)
    if key == "late_penalty":
        return _percent(_figure(value))
    if key == "final":
        return as_choice(as_text(value), _FINALS)
    return read_zone(as_text(value)) if key == "timezone" else as_text(value)


def _league_value(kind: Any, value: object) -> object:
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
