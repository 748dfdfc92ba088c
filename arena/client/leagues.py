"""The calls about leagues."""

from collections.abc import Iterable
from typing import Literal, TypedDict, Unpack

from arena.client.calls import Calls
from arena.client.values import count, milliseconds, text, texts
from arena.errors import InvalidInput, quoted
from arena.rules import Ruleset
from arena.v1 import leagues_pb2
from arena.v1.leagues_pb2_grpc import LeagueServiceStub
from arena.wire.choices import choice_to_wire
from arena.wire.terms import rules_to_wire


class LeagueSettings(TypedDict, total=False):
    """Times are in seconds. What is left out, or `None`, stays as it is."""

    move_time: float | None
    bank: float | None
    fault_limit: int | None
    absence: float | None
    entry: Literal["open", "closed"] | None
    admit: Literal["any", "uploads"] | None
    mirrored: bool | None
    seating: Literal["team", "house", "mixed"] | None
    house: str | None
    private: bool | None
    luck: bool | None
    anchor: str | None
    """Empty for none."""
    matchmaking: bool | None
    daily_games: int | None
    same_owner: bool | None


class LeagueCalls(Calls):
    def create_league(
        self, name: str, game: Ruleset | str = "partnership", **settings: Unpack[LeagueSettings]
    ) -> leagues_pb2.League:
        request = leagues_pb2.CreateLeagueRequest(name=text(name), settings=_to_wire(settings))
        if isinstance(game, str):
            request.game = text(game)
        else:
            request.rules.CopyFrom(rules_to_wire(game))
        return self._write(lambda channel: LeagueServiceStub(channel).CreateLeague, request).league

    def league(self, name: str = "") -> leagues_pb2.League:
        request = leagues_pb2.GetLeagueRequest(name=text(name))
        return self._read(lambda channel: LeagueServiceStub(channel).GetLeague, request).league

    def leagues(self) -> list[leagues_pb2.League]:
        request = leagues_pb2.ListLeaguesRequest()
        answer = self._read(lambda channel: LeagueServiceStub(channel).ListLeagues, request)
        return list(answer.leagues)

    def update_league(self, name: str, **settings: Unpack[LeagueSettings]) -> leagues_pb2.League:
        request = leagues_pb2.UpdateLeagueRequest(name=text(name), settings=_to_wire(settings))
        return self._write(lambda channel: LeagueServiceStub(channel).UpdateLeague, request).league

    def join_league(self, league: str, bots: Iterable[str] = ()) -> leagues_pb2.League:
        """Enter `bots`, all or none; without any, the bot whose token this client has."""
        request = leagues_pb2.JoinLeagueRequest(league=text(league), bots=texts(bots))
        return self._write(lambda channel: LeagueServiceStub(channel).JoinLeague, request).league

    def leave_league(self, league: str, bots: Iterable[str] = ()) -> leagues_pb2.League:
        """Take out `bots`, all or none; without any, the bot whose token this client has."""
        request = leagues_pb2.LeaveLeagueRequest(league=text(league), bots=texts(bots))
        return self._write(lambda channel: LeagueServiceStub(channel).LeaveLeague, request).league


def _to_wire(settings: LeagueSettings) -> leagues_pb2.LeagueSettings:
    if unknown := settings.keys() - LeagueSettings.__optional_keys__:
        raise TypeError(f"a league has no setting {min(unknown)!r}")
    house, anchor = (
        None if name is None else text(name)
        for name in (settings.get("house"), settings.get("anchor"))
    )
    return leagues_pb2.LeagueSettings(
        move_ms=milliseconds(settings.get("move_time"), "the time for a move"),
        bank_ms=milliseconds(settings.get("bank"), "the bank"),
        fault_limit=count(settings.get("fault_limit"), "the fault limit"),
        absence_ms=milliseconds(settings.get("absence"), "the allowance for absence"),
        entry=choice_to_wire(leagues_pb2.Entry, settings.get("entry")),
        admit=choice_to_wire(leagues_pb2.Admit, settings.get("admit")),
        mirrored=_switch(settings.get("mirrored"), "mirrored"),
        seating=choice_to_wire(leagues_pb2.Seating, settings.get("seating")),
        house=house,
        private=_switch(settings.get("private"), "private"),
        luck=_switch(settings.get("luck"), "luck"),
        anchor=anchor,
        matchmaking=_switch(settings.get("matchmaking"), "matchmaking"),
        daily_games=count(settings.get("daily_games"), "the number of games a day"),
        same_owner=_switch(settings.get("same_owner"), "same_owner"),
    )


def _switch(value: bool | None, name: str) -> bool | None:
    if value not in (None, True, False):
        raise InvalidInput(f"{name} is True or False, not {quoted(str(value))}")
    return value
