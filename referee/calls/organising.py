"""The calls about bots, owners and the site, and for exports and the arena's status."""

from collections.abc import AsyncIterator

from arena.service import bots, site, status
from arena.service.access import require_token
from arena.service.exporting import copies, exports, grades, sources
from arena.service.people import actions, bans, owners, tokens
from arena.v1 import (
    bots_pb2,
    bots_pb2_grpc,
    exports_pb2,
    exports_pb2_grpc,
    owners_pb2,
    owners_pb2_grpc,
    site_pb2,
    site_pb2_grpc,
    status_pb2,
    status_pb2_grpc,
)
from arena.wire.channels import in_chunks
from referee.calls.context import Context, Handlers, host_of, token_of


class BotService(Handlers, bots_pb2_grpc.BotServiceServicer):
    async def RegisterBot(
        self, request: bots_pb2.RegisterBotRequest, context: Context
    ) -> bots_pb2.RegisterBotResponse:
        owner = await bots.check_may_register(self.store, self.caller_if_any, request.owner)
        # A new bot enters `main`, even if that is private.
        return await bots.register(self.whole_store, request.name, request.games, owner=owner)

    async def ListBots(
        self, request: bots_pb2.ListBotsRequest, context: Context
    ) -> bots_pb2.ListBotsResponse:
        return bots_pb2.ListBotsResponse(bots=await bots.list_all(self.store))

    async def RenameBot(
        self, request: bots_pb2.RenameBotRequest, context: Context
    ) -> bots_pb2.RenameBotResponse:
        name = await bots.rename(self.organiser_store, request.bot, request.name)
        return bots_pb2.RenameBotResponse(name=name)


class OwnerService(Handlers, owners_pb2_grpc.OwnerServiceServicer):
    async def CreateOwner(
        self, request: owners_pb2.CreateOwnerRequest, context: Context
    ) -> owners_pb2.CreateOwnerResponse:
        quota = request.quota if request.HasField("quota") else None
        owner, token = await owners.create(self.organiser_store, request.name, quota)
        return owners_pb2.CreateOwnerResponse(owner=owner, token=token)

    async def SignUp(
        self, request: owners_pb2.SignUpRequest, context: Context
    ) -> owners_pb2.SignUpResponse:
        owner, token = await owners.sign_up(
            self.store, request.name, request.code, host_of(context)
        )
        return owners_pb2.SignUpResponse(owner=owner, token=token)

    async def ListOwners(
        self, request: owners_pb2.ListOwnersRequest, context: Context
    ) -> owners_pb2.ListOwnersResponse:
        return owners_pb2.ListOwnersResponse(owners=await owners.list_all(self.organiser_store))

    async def UpdateOwner(
        self, request: owners_pb2.UpdateOwnerRequest, context: Context
    ) -> owners_pb2.UpdateOwnerResponse:
        owner = await owners.update(self.organiser_store, request)
        return owners_pb2.UpdateOwnerResponse(owner=owner)

    async def BanOwner(
        self, request: owners_pb2.BanOwnerRequest, context: Context
    ) -> owners_pb2.BanOwnerResponse:
        return owners_pb2.BanOwnerResponse(owner=await bans.ban(self.organiser_store, request.name))

    async def UnbanOwner(
        self, request: owners_pb2.UnbanOwnerRequest, context: Context
    ) -> owners_pb2.UnbanOwnerResponse:
        owner = await bans.unban(self.organiser_store, request.name)
        return owners_pb2.UnbanOwnerResponse(owner=owner)

    async def GetRegistration(
        self, request: owners_pb2.GetRegistrationRequest, context: Context
    ) -> owners_pb2.GetRegistrationResponse:
        registration = await owners.registration(self.store)
        return owners_pb2.GetRegistrationResponse(registration=registration)

    async def UpdateRegistration(
        self, request: owners_pb2.UpdateRegistrationRequest, context: Context
    ) -> owners_pb2.UpdateRegistrationResponse:
        quota = request.quota if request.HasField("quota") else None
        code = await owners.set_registration(self.organiser_store, request.mode, quota)
        registration = await owners.registration(self.store)
        return owners_pb2.UpdateRegistrationResponse(registration=registration, code=code)

    async def GetCaller(
        self, request: owners_pb2.GetCallerRequest, context: Context
    ) -> owners_pb2.GetCallerResponse:
        return await tokens.describe(self.store, self.caller)

    async def CreateToken(
        self, request: owners_pb2.CreateTokenRequest, context: Context
    ) -> owners_pb2.CreateTokenResponse:
        return await tokens.create(self.store, self.caller, request.holder, by=token_of(context))

    async def RevokeTokens(
        self, request: owners_pb2.RevokeTokensRequest, context: Context
    ) -> owners_pb2.RevokeTokensResponse:
        revoked = await tokens.revoke(self.store, self.caller, request)
        return owners_pb2.RevokeTokensResponse(revoked=revoked)

    async def ListActions(
        self, request: owners_pb2.ListActionsRequest, context: Context
    ) -> owners_pb2.ListActionsResponse:
        return await actions.list_some(self.organiser_store, request.page_size, request.page_token)


class SiteService(Handlers, site_pb2_grpc.SiteServiceServicer):
    async def GetSite(
        self, request: site_pb2.GetSiteRequest, context: Context
    ) -> site_pb2.GetSiteResponse:
        return site_pb2.GetSiteResponse(site=await site.show(self.store))

    async def UpdateSite(
        self, request: site_pb2.UpdateSiteRequest, context: Context
    ) -> site_pb2.UpdateSiteResponse:
        changed = await site.update(self.organiser_store, request.site)
        return site_pb2.UpdateSiteResponse(site=changed)


class ExportService(Handlers, exports_pb2_grpc.ExportServiceServicer):
    async def GetResults(
        self, request: exports_pb2.GetResultsRequest, context: Context
    ) -> exports_pb2.GetResultsResponse:
        return await exports.results(self.store, request.season, self.caller_if_any)

    async def GetGrades(
        self, request: exports_pb2.GetGradesRequest, context: Context
    ) -> AsyncIterator[exports_pb2.GetGradesResponse]:
        for grade in await grades.grades(self.staff_store, request.season, request.baselines):
            yield exports_pb2.GetGradesResponse(grade=grade)

    async def GetSources(
        self, request: exports_pb2.GetSourcesRequest, context: Context
    ) -> AsyncIterator[exports_pb2.GetSourcesResponse]:
        if request.HasField("assignment"):
            work = await sources.work_named(self.staff_store, request.assignment)
        else:
            work = await sources.work_of_season(self.staff_store, request.season)
        async for part in sources.sources(self.folder, work, with_base_code=request.base_code):
            if isinstance(part, bytes):
                for chunk in in_chunks(part):
                    yield exports_pb2.GetSourcesResponse(chunk=chunk)
            elif isinstance(part, exports_pb2.BaseFile):
                yield exports_pb2.GetSourcesResponse(base_file=part)
            else:
                yield exports_pb2.GetSourcesResponse(source=part)

    async def CheckForCopies(
        self, request: exports_pb2.CheckForCopiesRequest, context: Context
    ) -> exports_pb2.CheckForCopiesResponse:
        work = await sources.work_named(store := self.staff_store, request.assignment)
        return exports_pb2.CheckForCopiesResponse(report=await copies.check(store, work))

    async def GetCopies(
        self, request: exports_pb2.GetCopiesRequest, context: Context
    ) -> exports_pb2.GetCopiesResponse:
        work = await sources.work_named(store := self.staff_store, request.assignment)
        return exports_pb2.GetCopiesResponse(report=await copies.report(store, work))

    async def GetArchive(
        self, request: exports_pb2.GetArchiveRequest, context: Context
    ) -> AsyncIterator[exports_pb2.GetArchiveResponse]:
        require_token(self.caller_if_any)
        async for data in exports.archive(self.store, request.season):
            for chunk in in_chunks(data):
                yield exports_pb2.GetArchiveResponse(chunk=chunk)


class StatusService(Handlers, status_pb2_grpc.StatusServiceServicer):
    async def GetStatus(
        self, request: status_pb2.GetStatusRequest, context: Context
    ) -> status_pb2.GetStatusResponse:
        return await status.show(self.organiser_store, request.fixtures)
