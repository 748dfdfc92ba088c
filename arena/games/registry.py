"""Finding games, which the arena knows only by the entry point `arena.games`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import msgspec

from arena.errors import ArenaError, InvalidInput, did_you_mean, quoted, tamed
from arena.games.rules import PINOCHLE, GameError, Rules, Spec
from arena.names import check_name, fold

DEFAULT_GAME = "partnership"
EVERY_GAME = "*"


@cache
def installed() -> Mapping[str, Any]:
    from importlib.metadata import entry_points  # Slow to import, and a bot's start must be quick.

    return {fold(each.name): each for each in entry_points(group="arena.games")}


def other_kinds() -> list[str]:
    """Every kind of game that is installed, except Pinochle."""
    return sorted(installed().keys() - {PINOCHLE})


def other_games() -> dict[str, str]:
    """For each other kind, a line on what it offers, or on why it cannot be played."""
    lines = {}
    for kind in other_kinds():
        try:
            lines[kind] = provider(kind).summary()
        except ArenaError as error:
            lines[kind] = str(error)
    return lines


@cache
def provider(kind: str) -> Any:
    """A subclass of `Game`; or `arena.pinochle`, which has an engine of its own."""
    if kind not in installed():
        raise GameError(f"the game {quoted(kind)} is not installed here")
    try:
        return installed()[kind].load()
    except ArenaError:
        raise
    except Exception as error:
        raise GameError(f"the game {kind} cannot be loaded: {described(error)}") from error


def find_game(name: str) -> Rules:
    """One of the Pinochle games, `NAME`, `NAME(OPTION=VALUE,...)` or `openspiel:NAME`."""
    if (kind := kind_of(name)) != PINOCHLE:
        return _spec_of(kind, name.strip())
    if rules := _pinochle_games().get(fold(name)):
        return rules
    raise _no_such_game(name)


def kind_of(name: str) -> str:
    """The installed kind of game that a name belongs to, or else Pinochle."""
    kind = fold(re.split(r"[:(]", name, maxsplit=1)[0])
    return kind if kind not in _pinochle_games() and kind in installed() else PINOCHLE


def which_game(name: str) -> str:
    """The tail of a message about a name that is no game's."""
    pinochle = list(_pinochle_games())
    return did_you_mean(fold(name[:60]), [*pinochle, *other_kinds()]) or (
        f"; the games are {', '.join(pinochle)}, and the others in `arena rules list`"
    )


def plays(games: Sequence[str], rules: Rules) -> bool:
    """Whether a bot that names these games plays this one. To name none means all of Pinochle."""
    if not games:
        return rules.kind == PINOCHLE
    return any(name in games for name in (rules.base, EVERY_GAME, f"{rules.kind}:{EVERY_GAME}"))


def base_name(name: str) -> str:
    """A game's name without its options, as `plays` takes it."""
    return fold(name).partition("(")[0].strip()


def declared_games(names: Iterable[str]) -> tuple[str, ...]:
    """The games that a bot says it plays, as `plays` takes them. It runs no game's own code."""
    chosen = dict.fromkeys(map(base_name, names))
    pinochle = _pinochle_games()
    for name in chosen:
        if name not in (EVERY_GAME, *pinochle) and kind_of(name) == PINOCHLE:
            raise _no_such_game(name)
    others = sorted(check_name(name, "game") for name in chosen if name not in pinochle)
    return (*(name for name in pinochle if name in chosen), *others)


def read_rules(wanted: type, fields: Any) -> Rules:
    """The `dec_hook` for whatever holds `Rules`. Those with no kind are Pinochle's."""
    if wanted is not Rules:
        raise NotImplementedError
    has_kind = isinstance(fields, dict) and "kind" in fields
    rules: Rules = msgspec.convert(fields, Spec if has_kind else provider(PINOCHLE).Ruleset)
    return rules


def described(error: BaseException) -> str:
    return tamed(f"{type(error).__name__}: {error}".removesuffix(": "), 200)


def _pinochle_games() -> Mapping[str, Rules]:
    games: Mapping[str, Rules] = provider(PINOCHLE).GAMES
    return games


def _no_such_game(name: str) -> InvalidInput:
    return InvalidInput(f"there is no game named {quoted(name)}{which_game(name)}")


def _spec_of(kind: str, name: str) -> Spec:
    try:
        spec: Spec = provider(kind).spec_of(kind, name)
    except ArenaError:
        raise
    except Exception as error:
        raise GameError(f"the game {kind} failed with {described(error)}") from error
    return spec
