"""The bots that were named, before any is loaded."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

from arena.errors import Refused
from arena.games.registry import plays
from arena.games.rules import Rules
from arena.names import MAX_LENGTH, fold
from arena.programs.commands import PREFIXES
from arena.samples import samples
from arena.sdk import Bot

BotSpec = str | type[Bot]
"""A `Bot` class, or a bot as the command line names it."""

YOU = "you"
"""Stands for a person."""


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
        if self.name.partition("#")[0] in samples():
            remedy = "of the samples, only random plays every game"
        raise Refused(f"{self.name} plays only Pinochle, and not {rules.base}: {remedy}")


def name_bots(bots: Sequence[BotSpec]) -> tuple[NamedBot, ...]:
    """Each bot under a short name of its own, even if it is named twice."""
    labels = [_label(bot) for bot in bots]
    folders = [_label(bot, with_folder=True) for bot in bots]
    seen: Counter[str] = Counter()
    named = []
    for bot, label, longer in zip(bots, labels, folders, strict=True):
        name = longer if folders.count(longer) < labels.count(label) else label
        seen[fold(name)] += 1
        count = seen[fold(name)]
        named.append(NamedBot(f"{name}#{count}" if count > 1 else name, bot))
    return tuple(named)


def _label(bot: BotSpec, *, with_folder: bool = False) -> str:
    if not isinstance(bot, str):
        text = getattr(bot, "__name__", type(bot).__name__)
    elif bot.startswith(PREFIXES):
        words = [word.strip("'\"") for word in bot.partition(":")[2].split()] or [""]
        script = next((word for word in words[1:] if re.search(r"\.[a-z]+$", word)), words[0])
        text = _tail(script, with_folder)
    elif ":" in bot and (class_name := bot.rpartition(":")[2]).isidentifier():
        text = class_name
    else:
        text = _tail(bot, with_folder).removesuffix(".py")
    plain = "".join(char if char.isprintable() and char not in ",#" else "_" for char in text)
    return plain[-(MAX_LENGTH - 2) :].strip() or "bot"


def _tail(path: str, with_folder: bool) -> str:
    # A Windows path is parted by either kind of slash.
    return "/".join(PureWindowsPath(path).parts[-2 if with_folder else -1 :])
