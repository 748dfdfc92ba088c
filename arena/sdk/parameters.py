"""Parameters in a bot's name, as in `bot.py?depth=3,caution=0.5`."""

import dataclasses
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from functools import partialmethod
from hashlib import sha256
from inspect import getattr_static
from math import isnan
from pathlib import PurePath
from types import NoneType, new_class
from typing import Any

from arena.errors import InvalidInput, did_you_mean, either, quoted
from arena.names import MAX_LENGTH, is_printable
from arena.sdk.bot import Bot

_MARK = re.compile(r"\?(?=\s*[\w-]*\s*(=|,|$))")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_KINDS = (int, float, str, Enum, PurePath, NoneType)
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


def split_parameters(spec: str) -> tuple[str, dict[str, str]]:
    """The bot, and the text of each of its parameters.

    A `?` begins none in the name of a file that exists, within a command's quotes, or in an
    `exec:` command, whose program reads no lines.
    """
    if spec.startswith("exec:") or os.path.exists(spec):  # noqa: PTH110 (pathlib's may raise)
        return spec, {}
    bare = _QUOTED.sub(lambda text: "." * len(text[0]), spec) if spec.startswith("pipe:") else spec
    if not (mark := _MARK.search(bare)):
        return spec, {}
    given: dict[str, str] = {}
    for part in filter(str.strip, spec[mark.end() :].split(",")):
        name, equals, value = map(str.strip, part.partition("="))
        if not equals or not re.fullmatch(r"[\w-]+", name) or not is_printable(value):
            raise InvalidInput(f"cannot read {quoted(part)}: write BOT?NAME=VALUE,NAME=VALUE")
        if name in given:
            raise InvalidInput(f"the parameter {quoted(name)} is given twice")
        given[name] = value
    return spec[: mark.start()], given


def join_parameters(bot: str, given: Mapping[str, object]) -> str:
    """The name of that bot with these parameters, besides any others that it has."""
    bot, own = split_parameters(bot)
    pairs = ",".join(f"{name}={value}" for name, value in {**own, **given}.items())
    return f"{bot}?{pairs}" if pairs else bot


def parameters_of(bot_class: type[Bot]) -> dict[str, Any]:
    """The class attributes that can be set, with their present values."""
    names = (name for name in dir(bot_class) if name[0] != "_" and not hasattr(Bot, name))
    values = {name: getattr(bot_class, name, ...) for name in names}
    return {name: value for name, value in values.items() if isinstance(value, _KINDS)}


def numbers_of(bot_class: type[Bot]) -> tuple[tuple[str, type], ...]:
    """Those that are numbers, each with `int` or `float`."""
    values = parameters_of(bot_class).items()
    return tuple(
        (name, kind) for name, value in values for kind in (int, float) if isinstance(value, kind)
    )


def read_parameters(bot_class: type[Bot], given: Mapping[str, object]) -> dict[str, Any]:
    """Each value as the type of its attribute, under the name as the class spells it."""
    known, values = parameters_of(bot_class), {}
    for typed, text in given.items():
        alike = [name for name in known if name.lower() == typed.lower()]
        name = alike[0] if len(alike) == 1 else typed
        if name not in known:
            hint = f"it has {', '.join(known)}{did_you_mean(name, known)}"
            raise InvalidInput(
                f"{bot_class.__name__} has no parameter {quoted(name)}: "
                + (hint if known else "it has no class attribute that is a number or text")
            )
        if name in values:
            raise InvalidInput(f"the parameter {quoted(name)} is given twice")
        try:
            values[name] = _like(known[name], str(text))
        except (ValueError, KeyError):
            what = f"{bot_class.__name__}.{name} must be {_kind_in_words(known[name])}"
            raise InvalidInput(f"{what}, not {quoted(str(text))}") from None
    return values


def set_parameters(bot_class: type[Bot], values: Mapping[str, object]) -> None:
    """Change the class itself."""
    for name, value in values.items():
        setattr(bot_class, name, value)
    if dataclasses.is_dataclass(bot_class):  # Its `__init__` has the old values as defaults.
        fields = {field.name for field in dataclasses.fields(bot_class) if field.init}
        defaults = {name: value for name, value in values.items() if name in fields}
        bot_class.__init__ = partialmethod(getattr_static(bot_class, "__init__"), **defaults)


def copy_of(bot_class: type[Bot]) -> type[Bot]:
    """A subclass that differs in nothing, for a class that other bots may be using."""
    copy: type[Bot] = new_class(bot_class.__name__, (bot_class,))
    copy.__module__, copy.games = bot_class.__module__, bot_class.games
    return copy


def version_with(version: str, values: Mapping[str, object]) -> str:
    """Other parameters make another version, which has its own rating."""
    if not values:
        return version
    tail = "+" + sha256(repr(sorted(values.items())).encode()).hexdigest()[:6]
    return version[: MAX_LENGTH - len(tail)] + tail


def _like(present: object, text: str) -> object:
    match present:
        case bool():
            return _TRUTH[text.lower()]
        case Enum():
            return {each.name.lower(): each for each in type(present)}[text.lower()]
        case int():
            return int(text.removesuffix(".0"))
        case float() if isnan(float(text)):
            raise ValueError(text)
        case float():
            return float(text)
        case PurePath():
            return type(present)(text)
        case None:
            for example in (0, 0.0):
                with suppress(ValueError):
                    return _like(example, text)
            return {"none": None, "true": True, "false": False}.get(text.lower(), text)
    return text


def _kind_in_words(present: object) -> str:
    match present:
        case bool():
            return "true or false"
        case Enum():
            return either(each.name for each in type(present))
        case int():
            return f"a whole number, since the class has {present} rather than {present}.0"
    return "a number"
