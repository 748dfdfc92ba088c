"""The calls about class lists."""

from arena.v1 import roster_pb2_grpc
from referee.handlers import Handlers


class RosterService(Handlers, roster_pb2_grpc.RosterServiceServicer):
    pass
