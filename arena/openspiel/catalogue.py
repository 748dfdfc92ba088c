"""Which of OpenSpiel's games can be hosted, and loading them."""

import json
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

import pyspiel
from pyspiel import GameType

from arena.errors import ArenaError, InvalidInput, did_you_mean, one_line, quoted
from arena.games import Spec

_IN_PAIRS = ("bridge", "euchre", "spades", "tiny_bridge_4p")
"""Partners sit opposite each other, and have the same returns."""


@cache
def _types() -> Mapping[str, Any]:
    return {each.short_name: each for each in pyspiel.registered_games()}


def hostable() -> list[str]:
    """The games that can be hosted with no options."""
    return sorted(
        name for name, it in _types().items() if it.default_loadable and not _why_not_hostable(it)
    )


def needs_options(name: str) -> bool:
    return name in _types() and not _types()[name].default_loadable


def spec_for(kind: str, text: str) -> Spec:
    """`text` is a game as OpenSpiel writes it, such as `connect_four(rows=5)`."""
    name = text.partition("(")[0].strip().lower()
    if name not in _types():
        hint = did_you_mean(name[:60], hostable()) or ": `arena rules list` names them"
        raise InvalidInput(f"OpenSpiel has no game named {quoted(name)}{hint}")
    base = f"{kind}:{name}"
    try:
        given = _options(name, text)
        game = _load(name, json.dumps(given))
        game.new_initial_state()
    except ArenaError:
        raise
    except (pyspiel.SpielError, RuntimeError, IndexError, TypeError, ValueError) as error:
        raise InvalidInput(
            f"OpenSpiel cannot load {quoted(text)}: {one_line(str(error))}"
        ) from None
    about, seats = game.get_type(), game.num_players()
    if reason := _why_not_hostable(about) or ("has only one player" if seats < 2 else ""):
        raise InvalidInput(f"{base} cannot be hosted, as it {reason}")
    defaults = _types()[name].parameter_specification
    changed = {option: value for option, value in given.items() if value != defaults[option]}
    written = pyspiel.game_parameters_to_string({"name": name, **changed})
    used = game.get_parameters()
    by_chance = about.chance_mode != GameType.ChanceMode.DETERMINISTIC
    return Spec(
        kind=kind,
        name=f"{kind}:{written.removesuffix('()')}",
        base=base,
        seats=seats,
        sides=2 if name in _IN_PAIRS else seats,
        options={option: used[option] for option in sorted(used) if option in defaults},
        hidden=about.information != GameType.Information.PERFECT_INFORMATION,
        has_chance=by_chance or game.new_initial_state().is_chance_node(),
        worst_score=game.min_utility(),
        best_score=game.max_utility(),
    )


def loaded(spec: Spec) -> Any:
    return _load(spec.base.partition(":")[2], json.dumps(spec.options))


@lru_cache(64)
def _load(name: str, options: str) -> Any:
    given = json.loads(options)
    if any("file" in option and value for option, value in _nested_options(given)):
        raise InvalidInput(f"{name} cannot be given a file, since a record could not hold it")
    return pyspiel.load_game(name, given)


def _options(name: str, text: str) -> dict[str, Any]:
    """They are checked here, since OpenSpiel would print its own refusal as well."""
    _, bracket, rest = text.replace(" ", "").partition("(")
    if bracket and not rest.endswith(")"):
        raise InvalidInput(f"write {name}(OPTION=VALUE,...), not {quoted(text)}")
    given: dict[str, Any] = pyspiel.game_parameters_from_string(text.strip()) if bracket else {}
    given = {option.strip(): value for option, value in given.items() if option != "name"}
    known = _types()[name].parameter_specification
    for option, value in given.items():
        if option not in known:
            hint = did_you_mean(option[:60], known) or f"; it has {', '.join(known) or 'none'}"
            raise InvalidInput(f"{name} has no option {quoted(option)}{hint}")
        if type(known[option]) is float and type(value) is int:
            given[option] = float(value)
        elif type(value) is not type(known[option]):
            example = "NAME()" if isinstance(known[option], dict) else repr(known[option])
            raise InvalidInput(f"{option} takes a value like {example}, not {quoted(str(value))}")
    return given


def _nested_options(options: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The options, and those of any game that is itself an option."""
    for option, value in options.items():
        yield from _nested_options(value) if isinstance(value, dict) else [(option, value)]


def _why_not_hostable(about: Any) -> str:
    """What keeps a game of this type from being hosted; empty if nothing does."""
    if about.max_num_players < 2:
        return "has only one player"
    if about.dynamics != GameType.Dynamics.SEQUENTIAL:
        return "is not played in turns"
    if about.utility == GameType.Utility.IDENTICAL:
        return "is co-operative, so nobody wins"
    if about.chance_mode == GameType.ChanceMode.SAMPLED_STOCHASTIC:
        return "does not state its chances, so they could not be verified"
    if not (about.provides_information_state_string or about.provides_observation_string):
        return "cannot describe a player's view"
    return ""
