"""The options that `arena league create` and `arena league set` share."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any, Literal

import typer

from arena.cli import completion
from arena.cli.options import read_duration

_PLAY, _ENTRY, _LADDER = "Play", "Who takes part", "The ladder"


def _option(kind: Any, panel: str, help: str, *flags: str, **more: Any) -> Any:
    option = typer.Option(*flags, help=help, rich_help_panel=panel, show_default=False, **more)
    return Annotated[kind | None, option]


def _time(help: str) -> Any:
    return _option(float, _PLAY, help, parser=read_duration, metavar="TIME")


_SETTINGS = {
    "move_time": _time("The time for each move, such as 1 or 250ms."),
    "bank": _time("A seat's extra time for a whole game."),
    "fault_limit": _option(int, _PLAY, "This many faults in a game forfeit it.", metavar="N"),
    "absence": _time("How long a match waits for a bot that has gone."),
    "mirrored": _option(
        bool, _PLAY, "Have the bots take turns with the same cards. It needs --admit uploads."
    ),
    "seating": _option(
        Literal["team", "house", "mixed"],
        _PLAY,
        "Who is a bot's partner: itself, the house's bot, or each of three others in turn.",
    ),
    "house": _option(
        str,
        _PLAY,
        "The house's sample bot, if not counter.",
        metavar="BOT",
        autocompletion=completion.sample_names,
    ),
    "entry": _option(Literal["open", "closed"], _ENTRY, "Whether bots may join by themselves."),
    "admit": _option(Literal["any", "uploads"], _ENTRY, "Any bot, or only uploaded ones."),
    "private": _option(
        bool, _ENTRY, "Show it only to its entrants and the organiser.", "--private/--public"
    ),
    "matchmaking": _option(bool, _LADDER, "Pair the bots that no season needs."),
    "daily_games": _option(int, _LADDER, "Ladder games a day for each version.", metavar="N"),
    "same_owner": _option(bool, _LADDER, "Pair bots of one owner too."),
    "luck": _option(bool, _LADDER, "Take the luck of the cards out of the ratings."),
    "anchor": _option(str, _LADDER, "Hold this bot's rating still; '' for none.", metavar="BOT"),
}


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each setting, in place of its `**settings`."""
    *own, _ = signature(command).parameters.values()
    shared = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _SETTINGS.items()
    ]
    vars(command)["__signature__"] = signature(command).replace(parameters=[*own, *shared])
    command.__annotations__ |= _SETTINGS
    return command
