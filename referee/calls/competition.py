"""The calls about leagues, ladders, seasons and matches."""

from collections.abc import AsyncIterator

from arena.errors import InvalidInput
from arena.service import leagues
from arena.service.access import managed_bot, managed_bots
from arena.service.people import courses
from arena.service.play import availability, challenges
from arena.service.rating import folding, ratings
from arena.service.season import new_season, rulings, season_plan, seasons
from arena.service.tasks import Task
from arena.service.viewing import matches, profiles
from arena.v1 import (
    ladders_pb2,
    ladders_pb2_grpc,
    leagues_pb2,
    leagues_pb2_grpc,
    matches_pb2,
    matches_pb2_grpc,
    seasons_pb2,
    seasons_pb2_grpc,
)
from arena.wire.channels import in_chunks
from referee.calls.context import Context, Handlers


class LeagueService(Handlers, leagues_pb2_grpc.LeagueServiceServicer):
    async def CreateLeague(
        self, request: leagues_pb2.CreateLeagueRequest, context: Context
    ) -> leagues_pb2.CreateLeagueResponse:
        store = self.staff_store
        course = await courses.for_league(store, self.caller, request.course)
        rules = await leagues.rules_of(request)
        league = await leagues.create(store, request.name, rules, request.settings, course)
        return leagues_pb2.CreateLeagueResponse(league=league)

    async def GetLeague(
        self, request: leagues_pb2.GetLeagueRequest, context: Context
    ) -> leagues_pb2.GetLeagueResponse:
        return leagues_pb2.GetLeagueResponse(league=await leagues.show(self.store, request.name))

    async def ListLeagues(
        self, request: leagues_pb2.ListLeaguesRequest, context: Context
    ) -> leagues_pb2.ListLeaguesResponse:
        return leagues_pb2.ListLeaguesResponse(leagues=await leagues.list_all(self.store))

    async def UpdateLeague(
        self, request: leagues_pb2.UpdateLeagueRequest, context: Context
    ) -> leagues_pb2.UpdateLeagueResponse:
        league = await leagues.update(self.staff_store, request.name, request.settings)
        return leagues_pb2.UpdateLeagueResponse(league=league)

    async def JoinLeague(
        self, request: leagues_pb2.JoinLeagueRequest, context: Context
    ) -> leagues_pb2.JoinLeagueResponse:
        league = await leagues.join(self.store, self.caller, request.league, request.bots)
        return leagues_pb2.JoinLeagueResponse(league=league)

    async def LeaveLeague(
        self, request: leagues_pb2.LeaveLeagueRequest, context: Context
    ) -> leagues_pb2.LeaveLeagueResponse:
        league = await leagues.leave(self.store, self.caller, request.league, request.bots)
        return leagues_pb2.LeaveLeagueResponse(league=league)


class LadderService(Handlers, ladders_pb2_grpc.LadderServiceServicer):
    async def GetLadder(
        self, request: ladders_pb2.GetLadderRequest, context: Context
    ) -> ladders_pb2.GetLadderResponse:
        return await ratings.ladder(self.store, request.league)

    async def ListVersionRatings(
        self, request: ladders_pb2.ListVersionRatingsRequest, context: Context
    ) -> ladders_pb2.ListVersionRatingsResponse:
        store = self.store
        if request.bot:
            bot = await store.bots.named(request.bot)
        else:
            bot = await managed_bot(store, self.caller)
        return ladders_pb2.ListVersionRatingsResponse(ratings=await profiles.versions(store, bot))

    async def RebuildLadders(
        self, request: ladders_pb2.RebuildLaddersRequest, context: Context
    ) -> ladders_pb2.RebuildLaddersResponse:
        results = await folding.rebuild(self.organiser_store)
        return ladders_pb2.RebuildLaddersResponse(results=results)


class SeasonService(Handlers, seasons_pb2_grpc.SeasonServiceServicer):
    async def CreateSeason(
        self, request: seasons_pb2.CreateSeasonRequest, context: Context
    ) -> seasons_pb2.CreateSeasonResponse:
        season = await new_season.create(self.staff_store, request)
        self.request_task(Task.SCHEDULE)
        return seasons_pb2.CreateSeasonResponse(season=season)

    async def GetSeasonPlan(
        self, request: seasons_pb2.GetSeasonPlanRequest, context: Context
    ) -> seasons_pb2.GetSeasonPlanResponse:
        return await season_plan.dry_run(self.staff_store, request)

    async def GetSeason(
        self, request: seasons_pb2.GetSeasonRequest, context: Context
    ) -> seasons_pb2.GetSeasonResponse:
        season = await seasons.show(self.store, request.name, self.caller_if_any)
        return seasons_pb2.GetSeasonResponse(season=season)

    async def ListSeasons(
        self, request: seasons_pb2.ListSeasonsRequest, context: Context
    ) -> seasons_pb2.ListSeasonsResponse:
        return seasons_pb2.ListSeasonsResponse(seasons=await seasons.list_all(self.store))

    async def PauseSeason(
        self, request: seasons_pb2.PauseSeasonRequest, context: Context
    ) -> seasons_pb2.PauseSeasonResponse:
        season = await rulings.pause(self.staff_store, request.name)
        self.request_task(Task.SCHEDULE)
        return seasons_pb2.PauseSeasonResponse(season=season)

    async def ResumeSeason(
        self, request: seasons_pb2.ResumeSeasonRequest, context: Context
    ) -> seasons_pb2.ResumeSeasonResponse:
        season = await rulings.resume(self.staff_store, request.name)
        self.request_task(Task.SCHEDULE)
        return seasons_pb2.ResumeSeasonResponse(season=season)

    async def CancelSeason(
        self, request: seasons_pb2.CancelSeasonRequest, context: Context
    ) -> seasons_pb2.CancelSeasonResponse:
        season = await rulings.cancel(self.staff_store, request.name)
        self.request_task(Task.SCHEDULE)
        return seasons_pb2.CancelSeasonResponse(season=season)

    async def WithdrawBot(
        self, request: seasons_pb2.WithdrawBotRequest, context: Context
    ) -> seasons_pb2.WithdrawBotResponse:
        season = await rulings.withdraw(self.staff_store, request.name, request.bot, request.reason)
        self.request_task(Task.SCHEDULE)
        return seasons_pb2.WithdrawBotResponse(season=season)

    async def ExtendDeadline(
        self, request: seasons_pb2.ExtendDeadlineRequest, context: Context
    ) -> seasons_pb2.ExtendDeadlineResponse:
        bot = request.bot if request.HasField("bot") else None
        season = await rulings.extend(self.staff_store, request.name, bot, request.deadline)
        self.request_task(Task.SCHEDULE)
        return seasons_pb2.ExtendDeadlineResponse(season=season)


class MatchService(Handlers, matches_pb2_grpc.MatchServiceServicer):
    async def GetMatch(
        self, request: matches_pb2.GetMatchRequest, context: Context
    ) -> matches_pb2.GetMatchResponse:
        return matches_pb2.GetMatchResponse(match=await matches.show(self.store, request.id))

    async def ListMatches(
        self, request: matches_pb2.ListMatchesRequest, context: Context
    ) -> matches_pb2.ListMatchesResponse:
        if not request.season:
            lister = matches.list_ended if request.ended else matches.list_casual
            return await lister(self.store, request.league, request.bot)
        if request.league or request.ended:
            raise InvalidInput("give either a season or a league")
        return await matches.list_some(
            self.store, request.season, request.page_size, request.page_token, request.bot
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
        match = await rulings.void(self.staff_store, request.id, request.reason)
        self.request_task(Task.RATE)
        return matches_pb2.VoidMatchResponse(match=match)

    async def ReplayMatch(
        self, request: matches_pb2.ReplayMatchRequest, context: Context
    ) -> matches_pb2.ReplayMatchResponse:
        match = await rulings.replay(self.staff_store, request.id, request.reason)
        self.request_task(Task.RATE)
        self.request_task(Task.PLACE)
        return matches_pb2.ReplayMatchResponse(match=match)

    async def CreateChallenge(
        self, request: matches_pb2.CreateChallengeRequest, context: Context
    ) -> matches_pb2.CreateChallengeResponse:
        store = self.store
        fixture = await challenges.create(
            store,
            self.caller,
            request.league,
            request.bot,
            request.opponents,
            request.games,
            request.version,
        )
        self.request_task(Task.MATCHMAKE)
        return matches_pb2.CreateChallengeResponse(match=await matches.show(store, fixture.match))

    async def GetAvailability(
        self, request: matches_pb2.GetAvailabilityRequest, context: Context
    ) -> matches_pb2.GetAvailabilityResponse:
        store = self.store
        bots = await managed_bots(store, self.caller, request.bot)
        reports = await availability.report(store, bots)
        return matches_pb2.GetAvailabilityResponse(availabilities=reports)
