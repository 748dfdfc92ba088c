"""The calls about class lists."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from arena.errors import InvalidInput, OverLimit
from arena.limits import limits
from arena.service.access import require_organiser
from arena.service.people import erasure, roster
from arena.store.upload_folder import UploadFolder
from arena.v1 import roster_pb2, roster_pb2_grpc
from referee.gate import Context, caller, token_of
from referee.handlers import Handlers


@dataclass
class RosterService(Handlers, roster_pb2_grpc.RosterServiceServicer):
    folder: UploadFolder

    async def GetRosterPlan(
        self, request_iterator: AsyncIterator[roster_pb2.GetRosterPlanRequest], context: Context
    ) -> roster_pb2.GetRosterPlanResponse:
        require_organiser(caller.get())
        whole = await _joined(request_iterator)
        report = await roster.preview(self.store, list(whole.rows), whole.league, token_of(context))
        return roster_pb2.GetRosterPlanResponse(report=report)

    async def ImportRoster(
        self, request_iterator: AsyncIterator[roster_pb2.ImportRosterRequest], context: Context
    ) -> roster_pb2.ImportRosterResponse:
        require_organiser(caller.get())
        whole, secret = await _joined(request_iterator), token_of(context)
        report = await roster.import_all(self.store, list(whole.rows), whole.league, secret)
        return roster_pb2.ImportRosterResponse(report=report)

    async def ListPeople(
        self, request: roster_pb2.ListPeopleRequest, context: Context
    ) -> roster_pb2.ListPeopleResponse:
        require_organiser(caller.get())
        return roster_pb2.ListPeopleResponse(people=await roster.list_all(self.store))

    async def ErasePerson(
        self, request: roster_pb2.ErasePersonRequest, context: Context
    ) -> roster_pb2.ErasePersonResponse:
        require_organiser(caller.get())
        return await erasure.erase(self.store, self.folder, request.who)


async def _joined(
    requests: AsyncIterator[roster_pb2.GetRosterPlanRequest | roster_pb2.ImportRosterRequest],
) -> roster_pb2.RosterPart:
    whole, most = roster_pb2.RosterPart(), limits().roster_rows
    async for request in requests:
        whole.MergeFrom(request.part)
        if len(whole.rows) > most:
            raise OverLimit(f"a class list has at most {most:,} rows (ARENA_MAX_ROSTER_ROWS)")
    # A stream that is cut off can look like one that has ended.
    if len(whole.rows) != whole.total:
        raise InvalidInput(f"{len(whole.rows):,} rows came, of a class list of {whole.total:,}")
    return whole
