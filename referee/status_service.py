"""The calls about the state of the service."""

from arena.service import status
from arena.service.access import require_organiser
from arena.v1 import status_pb2, status_pb2_grpc
from referee.gate import Context, caller
from referee.handlers import Handlers


class StatusService(Handlers, status_pb2_grpc.StatusServiceServicer):
    async def GetStatus(
        self, request: status_pb2.GetStatusRequest, context: Context
    ) -> status_pb2.GetStatusResponse:
        require_organiser(caller.get())
        return await status.show(self.store, request.fixtures)
