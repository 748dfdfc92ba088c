"""A season's settings, from a short TOML file or from the flags that have the same names."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, get_args

from arena.errors import InvalidInput, about, did_you_mean, either, quoted
from arena.files.settings_file import parse_toml, plain_keys, plain_word, unquoted
from arena.files.text import naming, read_text
from arena.files.times import read_deadline, read_moment, read_seconds, read_zone
from arena.league.formats import FORMATS, Format
from arena.match import Seating

Settings = dict[str, Any]
"""By key. Each value has been checked alone, but not against the others."""

_TEXTS = ("name", "league", "house", "follows")
_NAMES = ("bots", "challengers")
_TIMES = {"start": read_moment, "deadline": read_deadline}
_LEAST = {
    **dict.fromkeys(("games", "cycles", "rounds", "groups", "advance", "divisions"), 1),
    **dict.fromkeys(("extra_matches", "promote"), 0),
}
_CHOICES = {
    "format": tuple(FORMATS),
    "seeding": ("given", "rating", "random"),
    "admit": ("any", "uploads"),
    "seating": get_args(Seating),
}
KEYS = (*_TEXTS, *_NAMES, *_TIMES, *_LEAST, *_CHOICES, "sizes", "allowance", "timezone")

_OPTIONS = {kind: format().options.keys() - {"kind"} for kind, format in FORMATS.items()}
_OPTIONS["divisions"].add("follows")
# TOML would refuse `deadline = 2030-03-14 23:59` for its lack of seconds, and `allowance = 5m`.
_BARE_TIME = re.compile(
    r"""(?mi)^([ \t]*(?:start|deadline|allowance|time.?zone)[ \t]*=[ \t]*)([\w+-][^"#\\\n]*)"""
)
_EXAMPLES = 'games = 10, format = "swiss" or bots = ["ada", "bob"]'


def read_season_file(path: str | Path) -> Settings:
    text = _BARE_TIME.sub(r'\1"\2"', read_text(path).replace("\xa0", " "))
    with naming(path):
        given = plain_keys(parse_toml(text, _EXAMPLES))
        if list(given) == ["season"] and isinstance(given["season"], dict):
            given = given["season"]
        if not given:
            raise InvalidInput(f"there are no settings: write lines such as {_EXAMPLES}")
        return checked(given)


def checked(given: Mapping[str, object]) -> Settings:
    settings: Settings = {}
    for typed, value in plain_keys(given).items():
        key = typed.replace("time_zone", "timezone")
        if isinstance(value, dict):
            raise InvalidInput(f"a season has no tables: remove the heading {quoted(typed)}")
        if key not in KEYS:
            raise InvalidInput(f"there is no setting {quoted(typed)}{did_you_mean(key[:60], KEYS)}")
        if key in settings:
            raise InvalidInput(f"{key} is set twice")
        with about(key):
            settings[key] = _value(key, value)
    return settings


def season_arguments(settings: Settings) -> dict[str, Any]:
    """The arguments of the client's `create_season`."""
    if "name" not in settings:
        raise InvalidInput("the season has no name")
    options = set().union(*_OPTIONS.values()) - {"challengers", "follows"}
    arguments = {key: settings[key] for key in settings.keys() - options - {"timezone"}}
    for key, read in _TIMES.items():
        if key in settings:
            with about(key):
                arguments[key] = read(settings[key], settings.get("timezone"))
    return arguments | {"format": _format(settings)}


def _format(settings: Settings) -> Format | None:
    """None for a season that takes its format from the one that it follows."""
    implied = "divisions" if "follows" in settings else "round_robin"
    kind = settings.get("format", "gauntlet" if "challengers" in settings else implied)
    for key in settings:
        owners = [other for other, options in _OPTIONS.items() if key in options]
        if owners and kind not in owners:
            raise InvalidInput(f"{key} is for the format {either(owners)}, and this is {kind}")
    if len(layouts := [key for key in ("follows", "sizes", "divisions") if key in settings]) > 1:
        raise InvalidInput(f"{layouts[0]} and {layouts[1]} both lay out the divisions: give one")
    options = {key: settings[key] for key in _OPTIONS[kind] & settings.keys()}
    options.pop("challengers", None)
    if options.pop("follows", None) and not options:
        return None
    return FORMATS[kind](**options)


def _value(key: str, value: object) -> object:
    if key in _LEAST:
        return _number(value, _LEAST[key])
    if key == "sizes":
        return tuple(_number(size, 1) for size in _items(value))
    if key in _NAMES:
        return [_text(name) for name in _items(value)]
    text = _text(value)
    if key in _CHOICES:
        return _choice(text, _CHOICES[key])
    if key == "allowance":
        return read_seconds(text)
    return read_zone(text) if key == "timezone" else text


def _text(value: object) -> str:
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    # A number such as 1.10 would not come back as it was typed.
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InvalidInput(f"{_shown(value)} should be one piece of text, in quotes")
    if not (text := str(value).strip()):
        raise InvalidInput("it is empty")
    return text


def _items(value: object) -> list[object]:
    """A list, or text with commas. An empty one is refused: the service would read "all"."""
    items: list[object] = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, str):
            items += [part for part in item.split(",") if part.strip()]
        else:
            items.append(item)
    if not items:
        raise InvalidInput("it is empty")
    return items


def _number(value: object, least: int) -> int:
    value = unquoted(value)
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InvalidInput(f"{_shown(value)} should be a whole number, {least} or more")
    return value


def _choice(text: str, choices: tuple[str, ...]) -> str:
    word = plain_word(text)
    for choice in choices:
        if word.replace("_", "") == choice.replace("_", ""):
            return choice
    hint = did_you_mean(word[:60], choices)
    raise InvalidInput(f"{quoted(text)} is not {either(choices)}{hint}")


def _shown(value: object) -> str:
    return quoted(str(value).lower() if isinstance(value, bool) else str(value))
