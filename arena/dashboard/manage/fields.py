"""Reading what staff type, by the code that reads the commands' flags."""

import asyncio
from collections.abc import Iterable, Mapping
from datetime import datetime, tzinfo
from typing import Any, get_args

from arena.dashboard.filters import duration
from arena.dashboard.forms import Sent
from arena.dashboard.manage.staff import on_a_page
from arena.dashboard.rendering import Data
from arena.errors import InvalidInput, about
from arena.files.assignment_file import league_value
from arena.files.house_rules import parse_rules
from arena.files.text import text_of
from arena.files.times import read_deadline, read_zone
from arena.games.registry import DEFAULT_GAME, find_game
from arena.games.rules import Rules
from arena.league_settings import SETTINGS
from arena.rules import GAMES
from arena.service import leagues
from arena.store import League, Store
from arena.v1 import leagues_pb2
from arena.wire.plain import plain

GAME_FIELDS = {"games": list(GAMES), "default_game": DEFAULT_GAME}


def filled(sent: Sent, names: Iterable[str]) -> dict[str, str]:
    return {name: text for name in names if (text := sent.text(name))}


def changed(sent: Sent, shown: Mapping[str, str]) -> dict[str, str]:
    """The fields that no longer say what they were `shown` with. One may have been emptied."""
    typed = {name: sent.text(name) for name in shown if name in sent.fields}
    return {name: text for name, text in typed.items() if text.split() != shown[name].split()}


def listed(text: str) -> list[str]:
    """Those of a list that is separated by commas or by lines."""
    parts = (part.strip() for line in text.splitlines() for part in line.split(","))
    return list(filter(None, parts))


async def zone_in(sent: Sent) -> tzinfo | None:
    """In a thread, as is all that reads a zone: they are listed from the disk."""
    return await asyncio.to_thread(read_zone, text) if (text := sent.text("timezone")) else None


async def deadline_in(sent: Sent) -> datetime:
    if not sent.text("deadline"):
        raise InvalidInput("give the new deadline")
    return await asyncio.to_thread(read_deadline, sent.text("deadline"), await zone_in(sent))


def in_full(time: datetime) -> str:
    """As it was typed, and with the offset that its zone has on that day."""
    return f"{time:%A} {time.day} {time:%B %Y, %H:%M} ({time.tzinfo}, {time:%z})"


async def rules_in(sent: Sent) -> Rules:
    if chosen := sent.files("house_rules"):
        name, file = chosen[0]
        data = await file.read()
        return await asyncio.to_thread(lambda: parse_rules(text_of(data, name), name))
    game = sent.text("other_game") or sent.text("game") or DEFAULT_GAME
    return await asyncio.to_thread(find_game, game)


async def default_texts(store: Store, names: Iterable[str] = SETTINGS) -> dict[str, str]:
    return league_texts(
        await leagues.report(store, League("", "", rules=GAMES[DEFAULT_GAME])), names
    )


def league_texts(league: leagues_pb2.League, names: Iterable[str] = SETTINGS) -> dict[str, str]:
    """Its settings, as they would be typed."""
    values = plain(league) | plain(league.conditions)

    def text(kind: Any, value: Any) -> str:
        if kind is float:
            return duration(value)
        return str(value).lower() if kind is bool else str(value)

    return {name: text(SETTINGS[name].kind, values[SETTINGS[name].field]) for name in names}


def league_fields(texts: Mapping[str, str]) -> dict[str, list[Data]]:
    """By panel."""
    panels: dict[str, list[Data]] = {}
    for name, text in texts.items():
        kind, told, _ = SETTINGS[name]
        choices = [("true", "yes"), ("false", "no")] if kind is bool else get_args(kind)
        field = {"name": name, "value": text, "hint": on_a_page(told.help), "choices": choices}
        panels.setdefault(told.panel, []).append(field)
    return panels


def league_changes(sent: Sent, shown: Mapping[str, str]) -> Any:
    """As the `LeagueSettings` of `arena.league_settings`."""
    changes: dict[str, object] = {}
    for name, text in changed(sent, shown).items():
        kind = SETTINGS[name].kind
        with about(name):
            changes[name] = text if kind is str else league_value(kind, text)
    return changes
