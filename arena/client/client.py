"""One method for each of the service's calls."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypedDict, Unpack

import grpc

from arena.client.owners import OwnerCalls
from arena.client.uploads import UploadCalls
from arena.client.values import count, milliseconds, text, texts
from arena.errors import InvalidInput, quoted
from arena.rules import Ruleset
from arena.v1 import bots_pb2, leagues_pb2, matches_pb2, seasons_pb2, status_pb2
from arena.v1.bots_pb2_grpc import BotServiceStub
from arena.v1.leagues_pb2_grpc import LeagueServiceStub
from arena.v1.matches_pb2_grpc import MatchServiceStub
from arena.v1.seasons_pb2_grpc import SeasonServiceStub
from arena.v1.status_pb2_grpc import StatusServiceStub
from arena.wire.terms import rules_to_wire

_SLOW = 20
"""How many times longer a call may take if it moves a whole record or reads the whole log."""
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


class Client(OwnerCalls, UploadCalls):
    """A blocking client, found through the environment unless it is given an endpoint.

    Its methods return the protocol's messages, and raise only `ArenaError`s. A call may take
    `timeout` seconds. An empty league name means `main`.
    """

    def register(
        self, name: str, games: Iterable[str] = (), *, owner: str = ""
    ) -> bots_pb2.RegisterBotResponse:
        """Make a bot that plays `games`, or all games. Its `token` is never told again."""
        request = bots_pb2.RegisterBotRequest(
            name=text(name), games=texts(games), owner=text(owner)
        )
        return self._write(lambda channel: BotServiceStub(channel).RegisterBot, request)

    def bots(self) -> list[bots_pb2.Bot]:
        request = bots_pb2.ListBotsRequest()
        return list(self._read(lambda channel: BotServiceStub(channel).ListBots, request).bots)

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

    def ladder(self, league: str = "") -> leagues_pb2.GetLadderResponse:
        request = leagues_pb2.GetLadderRequest(league=text(league))
        return self._read(lambda channel: LeagueServiceStub(channel).GetLadder, request)

    def rebuild_ladders(self) -> int:
        """Compute all ladders and standings afresh. Returns how many results were read."""
        request = leagues_pb2.RebuildLaddersRequest()
        return self._write(
            lambda channel: LeagueServiceStub(channel).RebuildLadders, request, patience=_SLOW
        ).results

    def create_season(
        self,
        name: str,
        bots: Iterable[str] = (),
        league: str = "",
        games: int | None = None,
        cycles: int | None = None,
        allowance: float | None = None,
    ) -> seasons_pb2.Season:
        """Start a round robin of `bots`, or of all the league's entrants, and return at once."""
        request = seasons_pb2.CreateSeasonRequest(
            name=text(name),
            league=text(league),
            bots=texts(bots),
            games=count(games, "the number of games"),
            cycles=count(cycles, "the number of cycles"),
            allowance_ms=milliseconds(allowance, "the allowance"),
        )
        return self._write(lambda channel: SeasonServiceStub(channel).CreateSeason, request).season

    def season(self, name: str) -> seasons_pb2.Season:
        request = seasons_pb2.GetSeasonRequest(name=text(name))
        return self._read(lambda channel: SeasonServiceStub(channel).GetSeason, request).season

    def seasons(self) -> list[seasons_pb2.Season]:
        """All seasons, oldest first, without their standings."""
        request = seasons_pb2.ListSeasonsRequest()
        answer = self._read(lambda channel: SeasonServiceStub(channel).ListSeasons, request)
        return list(answer.seasons)

    def match(self, id: str) -> matches_pb2.Match:
        request = matches_pb2.GetMatchRequest(id=text(id))
        return self._read(lambda channel: MatchServiceStub(channel).GetMatch, request).match

    def matches(self, season: str, *, page_size: int = 0) -> Iterator[matches_pb2.Match]:
        """A season's matches without their games and faults, fetched a page at a time."""
        request = matches_pb2.ListMatchesRequest(
            season=text(season), page_size=count(page_size, "the size of a page")
        )
        while True:
            page = self._read(lambda channel: MatchServiceStub(channel).ListMatches, request)
            yield from page.matches
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def record(self, id: str) -> bytes:
        """The record of a finished match, as its file."""
        request = matches_pb2.GetRecordRequest(id=text(id))

        def fetch(channel: grpc.Channel) -> bytes:
            pieces = MatchServiceStub(channel).GetRecord(
                request, timeout=self._timeout * _SLOW, metadata=self.endpoint.metadata
            )
            return b"".join(piece.chunk for piece in pieces)

        return self._connection.read(fetch)

    def status(self, fixtures: int = 20) -> status_pb2.GetStatusResponse:
        """What is up and what is queued, and why the oldest waiting `fixtures` wait."""
        request = status_pb2.GetStatusRequest(fixtures=count(fixtures, "the number of fixtures"))
        return self._read(lambda channel: StatusServiceStub(channel).GetStatus, request)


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
