"""The calls about seasons."""

from arena.service import seasons
from arena.service.access import require_organiser
from arena.service.tasks import Task
from arena.v1 import (
    seasons_pb2,
    seasons_pb2_grpc,
)
from referee.gate import Context, caller
from referee.handlers import Handlers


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
