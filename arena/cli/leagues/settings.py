"""A league's settings as a command's options."""

from collections.abc import Callable, Iterable
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from arena.cli import completion
from arena.cli.options import read_duration
from arena.league_settings import SETTINGS, Setting

Function = Callable[..., None]

_OPTIONS: dict[type, dict[str, Any]] = {
    float: {"metavar": "TIME", "parser": read_duration},
    int: {"metavar": "N"},
    str: {"metavar": "BOT", "autocompletion": completion.sample_names},
}


def league_options(names: Iterable[str]) -> dict[str, Any]:
    return {name: _option(SETTINGS[name]) for name in names}


def with_options(options: dict[str, Any]) -> Callable[[Function], Function]:
    """Give a command these options, by their annotations, in place of its `**settings`."""

    def decorate(function: Function) -> Function:
        *own, _ = signature(function).parameters.values()
        shared = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=option)
            for name, option in options.items()
        ]
        vars(function)["__signature__"] = signature(function).replace(parameters=[*own, *shared])
        function.__annotations__ |= options
        return function

    return decorate


def _option(setting: Setting) -> Any:
    kind, about, _ = setting
    more = _OPTIONS.get(kind, {})
    option = typer.Option(
        *about.flags, help=about.help, rich_help_panel=about.panel, show_default=False, **more
    )
    return Annotated[kind | None, option]
