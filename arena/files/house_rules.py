"""House rules: a short TOML file that names a built-in game and what is changed in it."""

import os
import re
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from arena.errors import InvalidInput, NotFound, about, did_you_mean, quoted
from arena.files.settings_file import parse_toml, plain_keys, unquoted
from arena.files.text import naming, read_text, shown
from arena.games import registry
from arena.games.rules import PINOCHLE, Rules
from arena.names import check_name, fold
from arena.rules import GAMES, CardValues, MeldValues, Ruleset, game_named
from arena.rules.ruleset import idle_options

# Bots declare the base games that they play, so these must be what the base game's name promises.
_FIXED = ("seats", "sides", "lowest_rank", "copies", "packets", "trump_from")
_TABLES = {
    "card_values": [field.name for field in fields(CardValues)],
    "meld_values": [field.name for field in fields(MeldValues)],
}
_EXAMPLES = 'target = 1000, heading = "always" or may_concede = true'
OPTIONS = tuple(field.name for field in fields(Ruleset) if field.name not in _FIXED)
"""The keys that a file may have at its top."""


def load_rules(game_or_file: str) -> Rules:
    """The game of that name, or else the house rules in that file."""
    if game := GAMES.get(fold(game_or_file)):
        return game
    if registry.kind_of(game_or_file) != PINOCHLE:
        return registry.find_game(game_or_file)
    try:
        text = read_text(game_or_file)
    except NotFound:
        hint = registry.which_game(game_or_file)
        raise NotFound(f"there is no game or file {shown(game_or_file)}{hint}") from None
    return parse_rules(text, game_or_file)


def parse_rules(text: str, file_name: str) -> Ruleset:
    with naming(file_name):
        return _ruleset(plain_keys(parse_toml(text, _EXAMPLES)), Path(file_name).stem)


def game_for_arena(game_or_file: str) -> Rules | str:
    """Only a name, for a game whose package the arena needs and this machine does not."""
    could_be_file = game_or_file.lower().endswith(".toml") or os.path.lexists(game_or_file)
    is_ours = fold(game_or_file) in GAMES or could_be_file or re.search(r"[/\\]", game_or_file)
    return load_rules(game_or_file) if is_ours else game_or_file


def _ruleset(given: dict[str, Any], stem: str) -> Ruleset:
    _check_keys(given)
    base = _base(given)
    changes = {"name": _name_from(stem, base), **_changes(base, given), "base": base.name}
    for table in _TABLES:
        values = getattr(base, table)
        changes[table] = replace(values, **_changes(values, given.get(table, {})))
    rules = replace(base, **changes)

    for option, reason in idle_options(rules).items():
        if option in given:
            raise InvalidInput(reason)
    if fold(rules.name) in GAMES and rules != GAMES[fold(rules.name)]:
        raise InvalidInput(f"{quoted(rules.name)} is a built-in game: choose another name")
    return rules


def _check_keys(given: dict[str, Any]) -> None:
    in_tables = [f"{table}.{key}" for table, keys in _TABLES.items() for key in keys]
    for key, value in given.items():
        if key in _FIXED:
            raise InvalidInput(f"{key} cannot be changed: choose another base game")
        if key not in OPTIONS:
            hint = did_you_mean(key[:60], _TABLES if isinstance(value, dict) else OPTIONS)
            for full in in_tables:
                if full.endswith(f".{key}"):
                    hint = f"; did you mean {full!r}?"
            raise InvalidInput(f"there is no option {quoted(key)}{hint}")
        if key in _TABLES:
            _check_table(key, value)


def _check_table(table: str, values: object) -> None:
    keys = _TABLES[table]
    if not isinstance(values, dict):
        raise InvalidInput(f"{table} must be a table: write [{table}], then lines for its values")
    for key in plain_keys(values):
        if key in OPTIONS:
            raise InvalidInput(f"{key} is under [{table}]: move it above the first [table]")
        if key not in keys:
            hint = did_you_mean(key[:60], keys) or f"; it has {', '.join(keys)}"
            raise InvalidInput(f"[{table}] has no {quoted(key)}{hint}")


def _base(given: dict[str, Any]) -> Ruleset:
    name = given.get("base")
    if not isinstance(name, str):
        raise InvalidInput('name the game that these rules change, as in base = "partnership"')
    with about("base"):
        return game_named(name)


def _name_from(stem: str, base: Ruleset) -> str:
    """The file's name, unless it will not do for a game."""
    fallback = f"house {base.name}"
    try:
        return fallback if fold(stem) in GAMES else check_name(stem)
    except InvalidInput:
        return fallback


def _changes(old: object, given: dict[str, Any]) -> dict[str, Any]:
    return {key: _value(new, getattr(old, key)) for key, new in plain_keys(given).items()}


def _value(new: object, old: object) -> object:
    """For a meld that doubles, a list gives all its values and a number only the single's."""
    if isinstance(old, tuple):
        return tuple(map(unquoted, new)) if isinstance(new, list) else (unquoted(new), *old[1:])
    return unquoted(new) if type(old) is int else new
