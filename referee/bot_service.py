"""The calls about bots."""

from arena.service import bots
from arena.v1 import bots_pb2, bots_pb2_grpc
from referee.gate import Context, caller
from referee.handlers import Handlers


class BotService(Handlers, bots_pb2_grpc.BotServiceServicer):
    async def RegisterBot(
        self, request: bots_pb2.RegisterBotRequest, context: Context
    ) -> bots_pb2.RegisterBotResponse:
        owner = await bots.check_may_register(self.store, caller.get(), request.owner)
        # A new bot enters `main`, even if that is private.
        return await bots.register(self.whole_store, request.name, request.games, owner=owner)

    async def ListBots(
        self, request: bots_pb2.ListBotsRequest, context: Context
    ) -> bots_pb2.ListBotsResponse:
        return bots_pb2.ListBotsResponse(bots=await bots.list_all(self.store))
