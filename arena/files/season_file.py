"""A season's settings, from a short TOML file or from the flags that have the same names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from arena.errors import InvalidInput, either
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
from arena.league.formats import FORMATS, Format
from arena.match import Seating

_TEXTS = ("name", "league", "house", "follows")
_NAMES = ("bots", "challengers")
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
KEYS = (*_TEXTS, *_NAMES, *MOMENTS, *_LEAST, *_CHOICES, "sizes", "allowance", "timezone")

FORMAT_OPTIONS = {kind: format().options.keys() - {"kind"} for kind, format in FORMATS.items()}
FORMAT_OPTIONS["divisions"].add("follows")
_BARE = (*MOMENTS, "allowance", "time_zone")
_EXAMPLES = 'games = 10, format = "swiss" or bots = ["ada", "bob"]'


def read_season_file(path: str | Path) -> Settings:
    text = read_text(path)
    with naming(path):
        return checked(parse_settings(text, "season", _BARE, _EXAMPLES))


def checked(given: Mapping[str, object]) -> Settings:
    return check_settings(given, "a season", KEYS, _value)


def season_arguments(settings: Settings) -> dict[str, Any]:
    """The arguments of the client's `create_season`."""
    if "name" not in settings:
        raise InvalidInput("the season has no name")
    options = set().union(*FORMAT_OPTIONS.values()) - {"challengers", "follows"}
    arguments = {key: value for key, value in with_moments(settings).items() if key not in options}
    return arguments | {"format": _format(settings)}


def _format(settings: Settings) -> Format | None:
    """None for a season that takes its format from the one that it follows."""
    implied = "divisions" if "follows" in settings else "round_robin"
    kind = settings.get("format", "gauntlet" if "challengers" in settings else implied)
    for key in settings:
        owners = [other for other, options in FORMAT_OPTIONS.items() if key in options]
        if owners and kind not in owners:
            raise InvalidInput(f"{key} is for the format {either(owners)}, and this is {kind}")
    if len(layouts := [key for key in ("follows", "sizes", "divisions") if key in settings]) > 1:
        raise InvalidInput(f"{layouts[0]} and {layouts[1]} both lay out the divisions: give one")
    options = {key: settings[key] for key in FORMAT_OPTIONS[kind] & settings.keys()}
    options.pop("challengers", None)
    if options.pop("follows", None) and not options:
        return None
    return FORMATS[kind](**options)


def _value(key: str, value: object) -> object:
    if key in _LEAST:
        return as_number(value, _LEAST[key])
    if key == "sizes":
        return tuple(as_number(size, 1) for size in _items(value))
    if key in _NAMES:
        return [as_text(name) for name in _items(value)]
    text = as_text(value)
    if key in _CHOICES:
        return as_choice(text, _CHOICES[key])
    if key == "allowance":
        return read_seconds(text)
    return read_zone(text) if key == "timezone" else text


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
