"""The calls about matches and their records."""

from collections.abc import AsyncIterator

from arena.errors import InvalidInput
from arena.service.access import require_organiser, require_token
from arena.service.play import availability, challenges
from arena.service.season import rulings
from arena.service.tasks import Task
from arena.service.viewing import matches
from arena.v1 import matches_pb2, matches_pb2_grpc
from arena.wire.channels import in_chunks
from referee.gate import Context, caller
from referee.handlers import Handlers


class MatchService(Handlers, matches_pb2_grpc.MatchServiceServicer):
    async def GetMatch(
        self, request: matches_pb2.GetMatchRequest, context: Context
    ) -> matches_pb2.GetMatchResponse:
        return matches_pb2.GetMatchResponse(match=await matches.show(self.store, request.id))

    async def ListMatches(
        self, request: matches_pb2.ListMatchesRequest, context: Context
    ) -> matches_pb2.ListMatchesResponse:
        if not request.season:
            return await matches.list_casual(self.store, request.league, request.bot)
        if request.league or request.bot:
            raise InvalidInput("give either a season, or a league and a bot")
        return await matches.list_some(
            self.store, request.season, request.page_size, request.page_token
        )

    async def GetRecord(
        self, request: matches_pb2.GetRecordRequest, context: Context
    ) -> AsyncIterator[matches_pb2.GetRecordResponse]:
        data = await matches.record(self.store, request.id)
        for chunk in in_chunks(data):
            yield matches_pb2.GetRecordResponse(chunk=chunk)

    async def VoidMatch(
        self, request: matches_pb2.VoidMatchRequest, context: Context
    ) -> matches_pb2.VoidMatchResponse:
        require_organiser(caller.get())
        match = await rulings.void(self.store, request.id, request.reason)
        self.nudge(Task.RATE)
        return matches_pb2.VoidMatchResponse(match=match)

    async def ReplayMatch(
        self, request: matches_pb2.ReplayMatchRequest, context: Context
    ) -> matches_pb2.ReplayMatchResponse:
        require_organiser(caller.get())
        match = await rulings.replay(self.store, request.id, request.reason)
        self.nudge(Task.RATE)
        self.nudge(Task.PLACE)
        return matches_pb2.ReplayMatchResponse(match=match)

    async def CreateChallenge(
        self, request: matches_pb2.CreateChallengeRequest, context: Context
    ) -> matches_pb2.CreateChallengeResponse:
        store, asker = self.store, require_token(caller.get())
        fixture = await challenges.create(
            store, asker, request.league, request.bot, request.opponents, request.games
        )
        self.nudge(Task.MATCHMAKE)
        return matches_pb2.CreateChallengeResponse(match=await matches.show(store, fixture.match))

    async def GetAvailability(
        self, request: matches_pb2.GetAvailabilityRequest, context: Context
    ) -> matches_pb2.GetAvailabilityResponse:
        store = self.store
        bots = await availability.acted_for(store, require_token(caller.get()), request.bot)
        reports = await availability.report(store, bots)
        return matches_pb2.GetAvailabilityResponse(availabilities=reports)
