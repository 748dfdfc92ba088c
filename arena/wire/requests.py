"""Requests about leagues and seasons, from Python's values: for the client, and for forms."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, TypedDict, Unpack

from arena.errors import InvalidInput, quoted
from arena.games.rules import Rules
from arena.league.formats import Format, RoundRobin
from arena.league_settings import SETTINGS, LeagueSettings
from arena.v1 import leagues_pb2, seasons_pb2
from arena.wire.arguments import count, milliseconds, text, texts, timestamp
from arena.wire.choices import choice_to_wire
from arena.wire.formats import format_to_wire
from arena.wire.terms import rules_to_wire


class SeasonOptions(TypedDict, total=False):
    """Each is as in `CreateSeasonRequest`, but a choice is its word, and a time has a time zone."""

    league: str
    games: int | None
    format: Format | None
    cycles: int | None
    """Short for a round robin of so many."""
    allowance: float | None
    """In seconds."""
    seeding: str | None
    start: datetime | None
    deadline: datetime | None
    admit: str | None
    seating: str | None
    house: str
    challengers: Iterable[str]
    follows: str


def season_request(
    name: str, bots: Iterable[str] = (), **options: Unpack[SeasonOptions]
) -> seasons_pb2.CreateSeasonRequest:
    if unknown := options.keys() - SeasonOptions.__optional_keys__:
        raise TypeError(f"a season has no option {min(unknown)!r}")
    format, start, deadline = options.get("format"), options.get("start"), options.get("deadline")
    if (cycles := options.get("cycles")) is not None:
        if format:
            raise InvalidInput("give the cycles in the format, not beside it")
        format = RoundRobin(count(cycles, "the number of cycles"))
    return seasons_pb2.CreateSeasonRequest(
        name=text(name),
        league=text(options.get("league", "")),
        bots=texts(bots),
        games=count(options.get("games"), "the number of games"),
        format=format_to_wire(format) if format else None,
        allowance_ms=milliseconds(options.get("allowance"), "the allowance"),
        seeding=choice_to_wire(seasons_pb2.Seeding, options.get("seeding")),
        start=timestamp(start, "the start") if start else None,
        deadline=timestamp(deadline, "the deadline") if deadline else None,
        admit=choice_to_wire(leagues_pb2.Admit, options.get("admit")),
        seating=choice_to_wire(leagues_pb2.Seating, options.get("seating")),
        house=text(options.get("house", "")),
        challengers=texts(options.get("challengers", ())),
        follows=text(options.get("follows", "")),
    )


def game_to_wire(game: Rules | str) -> dict[str, Any]:
    """The one field of a request that gives it."""
    return {"game": text(game)} if isinstance(game, str) else {"rules": rules_to_wire(game)}


def settings_to_wire(settings: LeagueSettings) -> leagues_pb2.LeagueSettings:
    if unknown := settings.keys() - SETTINGS.keys():
        raise TypeError(f"a league has no setting {min(unknown)!r}")
    given = ((name, value) for name, value in settings.items() if value is not None)
    return leagues_pb2.LeagueSettings(
        **{SETTINGS[name].field: _value_to_wire(name, value) for name, value in given}
    )


def _value_to_wire(name: str, value: Any) -> Any:
    kind, about, _ = SETTINGS[name]
    if kind is float:
        return milliseconds(value, about.what or name)
    if kind is int:
        return count(value, about.what or name)
    if kind is str:
        return text(value)
    if kind is not bool:
        return choice_to_wire(getattr(leagues_pb2, name.title().replace("_", "")), value)
    if value not in (True, False):
        raise InvalidInput(f"{name} is True or False, not {quoted(str(value))}")
    return value
