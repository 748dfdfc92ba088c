"""The calls about matches and their records."""

from collections.abc import AsyncIterator

from arena.service import matches, rulings
from arena.service.access import require_organiser
from arena.service.tasks import Task
from arena.v1 import (
    matches_pb2,
    matches_pb2_grpc,
)
from referee.gate import Context, caller
from referee.handlers import Handlers

_CHUNK_BYTES = 1 << 20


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
