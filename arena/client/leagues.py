"""The calls about leagues."""

from collections.abc import Iterable
from typing import Literal, TypedDict, Unpack

from arena.client.calls import Calls
from arena.client.values import count, milliseconds, text, texts
from arena.errors import InvalidInput, quoted
from arena.rules import Ruleset
from arena.v1 import leagues_pb2
from arena.v1.leagues_pb2_grpc import LeagueServiceStub
from arena.wire.terms import rules_to_wire

_ENTRIES = {
    None: leagues_pb2.ENTRY_UNSPECIFIED,
    "open": leagues_pb2.ENTRY_OPEN,
    "closed": leagues_pb2.ENTRY_CLOSED,
}
_ADMITS = {
    None: leagues_pb2.ADMIT_UNSPECIFIED,
    "any": leagues_pb2.ADMIT_ANY,
    "uploads": leagues_pb2.ADMIT_UPLOADS,
}


class LeagueSettings(TypedDict, total=False):
    """Times are in seconds. What is left out, or `None`, stays as it is."""

    move_time: float | None
    bank: float | None
    fault_limit: int | None
    absence: float | None
    entry: Literal["open", "closed"] | None
    admit: Literal["any", "uploads"] | None
    mirror: bool | None


class LeagueCalls(Calls):
    def create_league(
        self, name: str, rules_or_game: Ruleset | str, **settings: Unpack[LeagueSettings]
    ) -> leagues_pb2.League:
        request = leagues_pb2.CreateLeagueRequest(name=text(name), settings=_settings(**settings))
        if isinstance(rules_or_game, str):
            request.game = text(rules_or_game)
        else:
            request.rules.CopyFrom(rules_to_wire(rules_or_game))
        return self._write(lambda channel: LeagueServiceStub(channel).CreateLeague, request).league

    def league(self, name: str = "") -> leagues_pb2.League:
        request = leagues_pb2.GetLeagueRequest(name=text(name))
        return self._read(lambda channel: LeagueServiceStub(channel).GetLeague, request).league

    def leagues(self) -> list[leagues_pb2.League]:
        request = leagues_pb2.ListLeaguesRequest()
        answer = self._read(lambda channel: LeagueServiceStub(channel).ListLeagues, request)
        return list(answer.leagues)

    def update_league(self, name: str, **settings: Unpack[LeagueSettings]) -> leagues_pb2.League:
        request = leagues_pb2.UpdateLeagueRequest(name=text(name), settings=_settings(**settings))
        return self._write(lambda channel: LeagueServiceStub(channel).UpdateLeague, request).league

    def join_league(self, league: str, bots: Iterable[str] = ()) -> leagues_pb2.League:
        """Enter `bots`, all or none; without any, the bot whose token this client has."""
        request = leagues_pb2.JoinLeagueRequest(league=text(league), bots=texts(bots))
        return self._write(lambda channel: LeagueServiceStub(channel).JoinLeague, request).league

    def leave_league(self, league: str, bots: Iterable[str] = ()) -> leagues_pb2.League:
        """Take out `bots`, all or none; without any, the bot whose token this client has."""
        request = leagues_pb2.LeaveLeagueRequest(league=text(league), bots=texts(bots))
        return self._write(lambda channel: LeagueServiceStub(channel).LeaveLeague, request).league


def _settings(
    move_time: float | None = None,
    bank: float | None = None,
    fault_limit: int | None = None,
    absence: float | None = None,
    entry: str | None = None,
    admit: str | None = None,
    mirror: bool | None = None,
) -> leagues_pb2.LeagueSettings:
    if entry not in _ENTRIES:
        raise InvalidInput(f"entry is open or closed, not {quoted(str(entry))}")
    if admit not in _ADMITS:
        raise InvalidInput(f"admit is any or uploads, not {quoted(str(admit))}")
    if mirror not in (None, True, False):
        raise InvalidInput(f"mirror is True or False, not {quoted(str(mirror))}")
    return leagues_pb2.LeagueSettings(
        move_ms=milliseconds(move_time, "the time for a move"),
        bank_ms=milliseconds(bank, "the bank"),
        fault_limit=count(fault_limit, "the fault limit"),
        absence_ms=milliseconds(absence, "the allowance for absence"),
        entry=_ENTRIES[entry],
        admit=_ADMITS[admit],
        mirrored=mirror,
    )
