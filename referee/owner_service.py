"""The calls about owners, tokens and the organiser's actions."""

from arena.service.access import require_organiser, require_token
from arena.service.people import actions, owners, tokens
from arena.v1 import owners_pb2, owners_pb2_grpc
from referee.gate import Context, caller, host_of, token_of
from referee.handlers import Handlers


class OwnerService(Handlers, owners_pb2_grpc.OwnerServiceServicer):
    async def CreateOwner(
        self, request: owners_pb2.CreateOwnerRequest, context: Context
    ) -> owners_pb2.CreateOwnerResponse:
        require_organiser(caller.get())
        quota = request.quota if request.HasField("quota") else None
        owner, token = await owners.create(self.store, request.name, quota)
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
        require_organiser(caller.get())
        return owners_pb2.ListOwnersResponse(owners=await owners.list_all(self.store))

    async def UpdateOwner(
        self, request: owners_pb2.UpdateOwnerRequest, context: Context
    ) -> owners_pb2.UpdateOwnerResponse:
        require_organiser(caller.get())
        return owners_pb2.UpdateOwnerResponse(owner=await owners.update(self.store, request))

    async def GetRegistration(
        self, request: owners_pb2.GetRegistrationRequest, context: Context
    ) -> owners_pb2.GetRegistrationResponse:
        return owners_pb2.GetRegistrationResponse(
            registration=await owners.registration(self.store)
        )

    async def UpdateRegistration(
        self, request: owners_pb2.UpdateRegistrationRequest, context: Context
    ) -> owners_pb2.UpdateRegistrationResponse:
        require_organiser(caller.get())
        quota = request.quota if request.HasField("quota") else None
        code = await owners.set_registration(self.store, request.mode, quota)
        registration = await owners.registration(self.store)
        return owners_pb2.UpdateRegistrationResponse(registration=registration, code=code)

    async def GetCaller(
        self, request: owners_pb2.GetCallerRequest, context: Context
    ) -> owners_pb2.GetCallerResponse:
        return await tokens.describe(self.store, require_token(caller.get()))

    async def CreateToken(
        self, request: owners_pb2.CreateTokenRequest, context: Context
    ) -> owners_pb2.CreateTokenResponse:
        known = require_token(caller.get())
        return await tokens.create(self.store, known, request.holder, by=token_of(context))

    async def RevokeTokens(
        self, request: owners_pb2.RevokeTokensRequest, context: Context
    ) -> owners_pb2.RevokeTokensResponse:
        revoked = await tokens.revoke(self.store, require_token(caller.get()), request)
        return owners_pb2.RevokeTokensResponse(revoked=revoked)

    async def ListActions(
        self, request: owners_pb2.ListActionsRequest, context: Context
    ) -> owners_pb2.ListActionsResponse:
        require_organiser(caller.get())
        return await actions.list_some(self.store, request.page_size, request.page_token)
