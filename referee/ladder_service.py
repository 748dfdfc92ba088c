"""The calls about ladders."""

from arena.service.access import require_organiser
from arena.service.rating import folding, ratings
from arena.v1 import ladders_pb2, ladders_pb2_grpc
from referee.gate import Context, caller
from referee.handlers import Handlers


class LadderService(Handlers, ladders_pb2_grpc.LadderServiceServicer):
    async def GetLadder(
        self, request: ladders_pb2.GetLadderRequest, context: Context
    ) -> ladders_pb2.GetLadderResponse:
        return await ratings.ladder(self.store, request.league)

    async def RebuildLadders(
        self, request: ladders_pb2.RebuildLaddersRequest, context: Context
    ) -> ladders_pb2.RebuildLaddersResponse:
        require_organiser(caller.get())
        return ladders_pb2.RebuildLaddersResponse(results=await folding.rebuild(self.store))
