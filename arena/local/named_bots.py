"""The bots that were named, before any is loaded."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

from arena.errors import Refused
from arena.games.registry import plays
from arena.games.rules import Rules
from arena.names import MAX_LENGTH, fold
from arena.programs.commands import PREFIXES
from arena.samples import samples
from arena.sdk import Bot
from arena.sdk.parameters import split_parameters

BotSpec = str | type[Bot]
"""A `Bot` class, or a bot as the command line names it."""

YOU = "you"
"""Stands for a person."""

_LONGEST_NAME = MAX_LENGTH - len("#2")
_MOST_FOLDERS = 4


@dataclass(frozen=True)
class NamedBot:
    name: str
    bot: BotSpec


@dataclass(frozen=True)
class BotInfo:
    """What a bot says of itself once it is loaded."""

    name: str
    version: str = ""
    games: tuple[str, ...] = ()
    """Empty for all of Pinochle."""
    plays_as_told: bool = False
    """Whether, if it names no game, it takes any that the user does, as a person would."""
    numbers: tuple[tuple[str, type], ...] = ()
    """The name of each parameter that is a number, and whether that is an `int` or a `float`."""

    def check_plays(self, rules: Rules) -> None:
        if plays(self.games, rules) or (self.plays_as_told and not self.games):
            return
        if self.games:
            raise Refused(
                f"{self.name} does not play {rules.base}, only {', '.join(self.games)}: "
                "choose with --game"
            )
        remedy = (
            f'if it can, give its class games = ["{rules.base}"], or have a program name that game '
            f"in its hello, or in the line `games {rules.base}` before `ready`"
        )
        if re.split("[?#]", self.name)[0] in samples():
            remedy = "of the samples, only random plays every game"
        raise Refused(f"{self.name} plays only Pinochle, and not {rules.base}: {remedy}")


def name_bots(bots: Sequence[BotSpec]) -> tuple[NamedBot, ...]:
    """Each bot under a short name of its own, even if it is named twice."""
    parts: list[tuple[BotSpec, dict[str, str]]] = [
        split_parameters(bot) if isinstance(bot, str) else (bot, {}) for bot in bots
    ]
    seen: Counter[str] = Counter()
    named = []
    for bot, (source, parameters) in zip(bots, parts, strict=True):
        label = _shortest_label(source, [other for other, _ in parts])
        name = _with_parameters(label, parameters, [own for each, own in parts if each == source])
        seen[fold(name)] += 1
        count = seen[fold(name)]
        named.append(NamedBot(f"{name}#{count}" if count > 1 else name, bot))
    return tuple(named)


def possible_names(bot: str) -> Iterator[str]:
    """What `name_bots` may have called it, whichever bots it met. The most exact come first."""
    source, own = split_parameters(bot)
    # Its rivals may have shared none of its parameters, or all but one.
    rivals = [{}, *(own | {name: ""} for name in own)]
    for depth in range(_MOST_FOLDERS, -1, -1):
        for rival in rivals:
            yield _with_parameters(_label(source, depth), own, [rival])


def _shortest_label(bot: BotSpec, bots: Sequence[BotSpec]) -> str:
    """With as many of its folders as tell it from the others."""

    def namesakes(depth: int) -> int:
        return sum(_label(other, depth) == _label(bot, depth) for other in bots)

    return _label(bot, min(range(_MOST_FOLDERS + 1), key=namesakes))


def _with_parameters(label: str, own: dict[str, str], rivals: Sequence[dict[str, str]]) -> str:
    """The parameters in which it differs from its rivals come first, in case room runs out."""
    names = sorted(own, key=lambda name: all(each.get(name) == own[name] for each in rivals))
    tail = _plain(" ".join(f"{name}={own[name]}" for name in names))
    if not tail:
        return label
    name = f"{label[-max(_LONGEST_NAME - 1 - len(tail), _LONGEST_NAME // 3) :]}?{tail}"
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _label(bot: BotSpec, depth: int) -> str:
    if not isinstance(bot, str):
        text = getattr(bot, "__name__", type(bot).__name__)
    elif bot.startswith(PREFIXES):
        words = [word.strip("'\"") for word in bot.partition(":")[2].split()] or [""]
        script = next((word for word in words[1:] if re.search(r"\.[a-z]+$", word)), words[0])
        text = _tail(script, depth)
    elif ":" in bot and (class_name := bot.rpartition(":")[2]).isidentifier():
        source = bot.rpartition(":")[0]
        text = f"{_label(source, depth - 1)}:{class_name}" if depth else class_name
    else:
        text = _tail(bot, depth).removesuffix(".py")
    return _plain(text)[-_LONGEST_NAME:].strip() or "bot"


def _plain(text: str) -> str:
    return "".join(char if char.isprintable() and char not in ",#" else "_" for char in text)


def _tail(path: str, depth: int) -> str:
    # A Windows path is split at either kind of slash.
    return "/".join(PureWindowsPath(path).parts[-1 - depth :])
