"""A league's settings as the options of `create` and `set`, and as the lines of `show`."""

from collections.abc import Callable, Iterator
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli import completion
from arena.cli.options import read_duration
from arena.cli.words import duration, so_many, word
from arena.league_settings import SETTINGS, Setting

if TYPE_CHECKING:
    from arena.v1.leagues_pb2 import League

_OPTIONS: dict[type, dict[str, Any]] = {
    float: {"metavar": "TIME", "parser": read_duration},
    int: {"metavar": "N"},
    str: {"metavar": "BOT", "autocompletion": completion.sample_names},
}


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each setting, in place of its `**settings`."""
    *own, _ = signature(command).parameters.values()
    options = {name: _option(setting) for name, setting in SETTINGS.items()}
    shared = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in options.items()
    ]
    vars(command)["__signature__"] = signature(command).replace(parameters=[*own, *shared])
    command.__annotations__ |= options
    return command


def _option(setting: Setting) -> Any:
    kind, about, _ = setting
    more = _OPTIONS.get(kind, {})
    option = typer.Option(
        *about.flags, help=about.help, rich_help_panel=about.panel, show_default=False, **more
    )
    return Annotated[kind | None, option]


def setting_lines(league: "League") -> Iterator[tuple[str, str]]:
    for name, setting in SETTINGS.items():
        if setting.about.label:
            yield setting.about.label, in_words(league, name)


def in_words(league: "League", name: str) -> str:
    if name in _WORDS:
        return _WORDS[name](league)
    kind, _, field = SETTINGS[name]
    value = getattr(league if hasattr(league, field) else league.conditions, field)
    if kind is float:
        return duration(value)
    if kind is bool:
        return "yes" if value else "no"
    return str(value) or "none" if kind in (int, str) else word(league, field)


def _matchmaking(league: "League") -> str:
    if not league.matchmaking:
        return "off"
    kin = ", also between one owner's bots" if league.same_owner else ""
    return f"{so_many(league.daily_games, 'game')} a day for each version{kin}"


_WORDS: dict[str, Callable[["League"], str]] = {
    "admit": lambda league: word(league, "admit") + (", mirrored" if league.mirrored else ""),
    "seating": lambda league: word(league, "seating") + (league.house and f", with {league.house}"),
    "private": lambda league: "its entrants and the organiser" if league.private else "everybody",
    "matchmaking": _matchmaking,
    "luck": lambda league: "taken out of the ratings" if league.luck else "left in the ratings",
}
