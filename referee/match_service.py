"""The calls about matches and their records."""

from collections.abc import AsyncIterator

from arena.service import matches
from arena.v1 import (
    matches_pb2,
    matches_pb2_grpc,
)
from referee.gate import Context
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
