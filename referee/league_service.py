"""The calls about leagues."""

from arena.rules import game_named
from arena.service import leagues
from arena.service.access import require_organiser, require_token
from arena.v1 import leagues_pb2, leagues_pb2_grpc
from arena.wire.terms import rules_from_wire
from referee.gate import Context, caller
from referee.handlers import Handlers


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
