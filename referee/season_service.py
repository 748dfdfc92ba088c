"""The calls about seasons."""

from arena.service.access import require_organiser
from arena.service.season import new_season, rulings, season_plan, seasons
from arena.service.tasks import Task
from arena.v1 import seasons_pb2, seasons_pb2_grpc
from referee.gate import Context, caller
from referee.handlers import Handlers


class SeasonService(Handlers, seasons_pb2_grpc.SeasonServiceServicer):
    async def CreateSeason(
        self, request: seasons_pb2.CreateSeasonRequest, context: Context
    ) -> seasons_pb2.CreateSeasonResponse:
        require_organiser(caller.get())
        season = await new_season.create(self.store, request)
        self.nudge(Task.SCHEDULE)
        return seasons_pb2.CreateSeasonResponse(season=season)

    async def GetSeasonPlan(
        self, request: seasons_pb2.GetSeasonPlanRequest, context: Context
    ) -> seasons_pb2.GetSeasonPlanResponse:
        require_organiser(caller.get())
        return await season_plan.dry_run(self.store, request)

    async def GetSeason(
        self, request: seasons_pb2.GetSeasonRequest, context: Context
    ) -> seasons_pb2.GetSeasonResponse:
        season = await seasons.show(self.store, request.name, caller.get())
        return seasons_pb2.GetSeasonResponse(season=season)

    async def ListSeasons(
        self, request: seasons_pb2.ListSeasonsRequest, context: Context
    ) -> seasons_pb2.ListSeasonsResponse:
        return seasons_pb2.ListSeasonsResponse(seasons=await seasons.list_all(self.store))

    async def PauseSeason(
        self, request: seasons_pb2.PauseSeasonRequest, context: Context
    ) -> seasons_pb2.PauseSeasonResponse:
        require_organiser(caller.get())
        season = await rulings.pause(self.store, request.name)
        self.nudge(Task.SCHEDULE)
        return seasons_pb2.PauseSeasonResponse(season=season)

    async def ResumeSeason(
        self, request: seasons_pb2.ResumeSeasonRequest, context: Context
    ) -> seasons_pb2.ResumeSeasonResponse:
        require_organiser(caller.get())
        season = await rulings.resume(self.store, request.name)
        self.nudge(Task.SCHEDULE)
        return seasons_pb2.ResumeSeasonResponse(season=season)

    async def CancelSeason(
        self, request: seasons_pb2.CancelSeasonRequest, context: Context
    ) -> seasons_pb2.CancelSeasonResponse:
        require_organiser(caller.get())
        season = await rulings.cancel(self.store, request.name)
        self.nudge(Task.SCHEDULE)
        return seasons_pb2.CancelSeasonResponse(season=season)

    async def WithdrawBot(
        self, request: seasons_pb2.WithdrawBotRequest, context: Context
    ) -> seasons_pb2.WithdrawBotResponse:
        require_organiser(caller.get())
        season = await rulings.withdraw(self.store, request.name, request.bot, request.reason)
        self.nudge(Task.SCHEDULE)
        return seasons_pb2.WithdrawBotResponse(season=season)

    async def ExtendDeadline(
        self, request: seasons_pb2.ExtendDeadlineRequest, context: Context
    ) -> seasons_pb2.ExtendDeadlineResponse:
        require_organiser(caller.get())
        bot = request.bot if request.HasField("bot") else None
        season = await rulings.extend(self.store, request.name, bot, request.deadline)
        self.nudge(Task.SCHEDULE)
        return seasons_pb2.ExtendDeadlineResponse(season=season)
