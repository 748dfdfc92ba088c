"""The calls other than play. Each checks its caller, and calls one function of the service."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from arena.rules import game_named
from arena.service import bots, leagues, matches, ratings, seasons, status
from arena.service.access import require_organiser, require_token
from arena.service.tasks import Nudge, Task
from arena.store import Store
from arena.v1 import (
    bots_pb2,
    bots_pb2_grpc,
    leagues_pb2,
    leagues_pb2_grpc,
    matches_pb2,
    matches_pb2_grpc,
    seasons_pb2,
    seasons_pb2_grpc,
    status_pb2,
    status_pb2_grpc,
)
from arena.wire.terms import rules_from_wire
from referee.gate import Context, caller

_CHUNK_BYTES = 1 << 20


@dataclass
class Handlers:
    store: Store
    nudge: Nudge


class BotService(Handlers, bots_pb2_grpc.BotServiceServicer):
    async def RegisterBot(
        self, request: bots_pb2.RegisterBotRequest, context: Context
    ) -> bots_pb2.RegisterBotResponse:
        owner = await bots.check_may_register(self.store, caller.get(), request.owner)
        return await bots.register(self.store, request.name, request.games, owner=owner)

    async def ListBots(
        self, request: bots_pb2.ListBotsRequest, context: Context
    ) -> bots_pb2.ListBotsResponse:
        return bots_pb2.ListBotsResponse(bots=await bots.list_all(self.store))


class LeagueService(Handlers, leagues_pb2_grpc.LeagueServiceServicer):
    async def CreateLeague(
        self, request: leagues_pb2.CreateLeagueRequest, context: Context
    ) -> leagues_pb2.CreateLeagueResponse:
        require_organiser(caller.get())
        rules = (
            rules_from_wire(request.rules)
            if request.HasField("rules")
            else game_named(request.game or leagues.DEFAULT_GAME)
        )
        league = await leagues.create(self.store, request.name, rules, request.settings)
        return leagues_pb2.CreateLeagueResponse(league=league)

    async def GetLeague(
        self, request: leagues_pb2.GetLeagueRequest, context: Context
    ) -> leagues_pb2.GetLeagueResponse:
        return leagues_pb2.GetLeagueResponse(league=await leagues.show(self.store, request.name))

    async def ListLeagues(
        self, request: leagues_pb2.ListLeaguesRequest, context: Context
    ) -> leagues_pb2.ListLeaguesResponse:
        return leagues_pb2.ListLeaguesResponse(leagues=await leagues.list_all(self.store))

    async def UpdateLeague(
        self, request: leagues_pb2.UpdateLeagueRequest, context: Context
    ) -> leagues_pb2.UpdateLeagueResponse:
        require_organiser(caller.get())
        league = await leagues.update(self.store, request.name, request.settings)
        return leagues_pb2.UpdateLeagueResponse(league=league)

    async def JoinLeague(
        self, request: leagues_pb2.JoinLeagueRequest, context: Context
    ) -> leagues_pb2.JoinLeagueResponse:
        league = await leagues.join(
            self.store, require_token(caller.get()), request.league, request.bots
        )
        return leagues_pb2.JoinLeagueResponse(league=league)

    async def LeaveLeague(
        self, request: leagues_pb2.LeaveLeagueRequest, context: Context
    ) -> leagues_pb2.LeaveLeagueResponse:
        league = await leagues.leave(
            self.store, require_token(caller.get()), request.league, request.bots
        )
        return leagues_pb2.LeaveLeagueResponse(league=league)

    async def GetLadder(
        self, request: leagues_pb2.GetLadderRequest, context: Context
    ) -> leagues_pb2.GetLadderResponse:
        return await ratings.ladder(self.store, request.league)

    async def RebuildLadders(
        self, request: leagues_pb2.RebuildLaddersRequest, context: Context
    ) -> leagues_pb2.RebuildLaddersResponse:
        require_organiser(caller.get())
        return leagues_pb2.RebuildLaddersResponse(results=await ratings.rebuild(self.store))


class SeasonService(Handlers, seasons_pb2_grpc.SeasonServiceServicer):
    async def CreateSeason(
        self, request: seasons_pb2.CreateSeasonRequest, context: Context
    ) -> seasons_pb2.CreateSeasonResponse:
        require_organiser(caller.get())
        options = {
            name: getattr(request, name)
            for name in ("games", "cycles", "allowance_ms")
            if request.HasField(name)
        }
        season = await seasons.create(
            self.store, request.name, request.league, request.bots, **options
        )
        self.nudge(Task.SCHEDULE)
        return seasons_pb2.CreateSeasonResponse(season=season)

    async def GetSeason(
        self, request: seasons_pb2.GetSeasonRequest, context: Context
    ) -> seasons_pb2.GetSeasonResponse:
        return seasons_pb2.GetSeasonResponse(season=await seasons.show(self.store, request.name))

    async def ListSeasons(
        self, request: seasons_pb2.ListSeasonsRequest, context: Context
    ) -> seasons_pb2.ListSeasonsResponse:
        return seasons_pb2.ListSeasonsResponse(seasons=await seasons.list_all(self.store))


class MatchService(Handlers, matches_pb2_grpc.MatchServiceServicer):
    async def GetMatch(
        self, request: matches_pb2.GetMatchRequest, context: Context
    ) -> matches_pb2.GetMatchResponse:
        return matches_pb2.GetMatchResponse(match=await matches.show(self.store, request.id))

    async def ListMatches(
        self, request: matches_pb2.ListMatchesRequest, context: Context
    ) -> matches_pb2.ListMatchesResponse:
        return await matches.list_some(
            self.store, request.season, request.page_size, request.page_token
        )

    async def GetRecord(
        self, request: matches_pb2.GetRecordRequest, context: Context
    ) -> AsyncIterator[matches_pb2.GetRecordResponse]:
        data = await matches.record(self.store, request.id)
        for start in range(0, len(data), _CHUNK_BYTES):
            yield matches_pb2.GetRecordResponse(chunk=data[start : start + _CHUNK_BYTES])


class StatusService(Handlers, status_pb2_grpc.StatusServiceServicer):
    async def GetStatus(
        self, request: status_pb2.GetStatusRequest, context: Context
    ) -> status_pb2.GetStatusResponse:
        require_organiser(caller.get())
        return await status.show(self.store, request.fixtures)
