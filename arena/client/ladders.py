"""The calls about ladders."""

from arena.client.calls import SLOW, Calls
from arena.client.values import text
from arena.v1 import ladders_pb2
from arena.v1.ladders_pb2_grpc import LadderServiceStub


class LadderCalls(Calls):
    def ladder(self, league: str = "") -> ladders_pb2.GetLadderResponse:
        request = ladders_pb2.GetLadderRequest(league=text(league))
        return self._read(lambda channel: LadderServiceStub(channel).GetLadder, request)

    def rebuild_ladders(self) -> int:
        """Compute all ladders and standings afresh. Returns how many results were read."""
        request = ladders_pb2.RebuildLaddersRequest()
        return self._write(
            lambda channel: LadderServiceStub(channel).RebuildLadders, request, patience=SLOW
        ).results
