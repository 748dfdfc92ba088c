"""The calls that export a season."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from arena.service.access import require_organiser, require_token
from arena.service.exporting import exports, grades, sources
from arena.store.upload_folder import UploadFolder
from arena.v1 import exports_pb2, exports_pb2_grpc
from arena.wire.channels import in_chunks
from referee.gate import Context, caller
from referee.handlers import Handlers


@dataclass
class ExportService(Handlers, exports_pb2_grpc.ExportServiceServicer):
    folder: UploadFolder

    async def GetResults(
        self, request: exports_pb2.GetResultsRequest, context: Context
    ) -> exports_pb2.GetResultsResponse:
        return await exports.results(self.store, request.season, caller.get())

    async def GetGrades(
        self, request: exports_pb2.GetGradesRequest, context: Context
    ) -> AsyncIterator[exports_pb2.GetGradesResponse]:
        require_organiser(caller.get())
        for grade in await grades.grades(self.store, request.season, request.baselines):
            yield exports_pb2.GetGradesResponse(grade=grade)

    async def GetSources(
        self, request: exports_pb2.GetSourcesRequest, context: Context
    ) -> AsyncIterator[exports_pb2.GetSourcesResponse]:
        require_organiser(caller.get())
        async for part in sources.sources(self.store, self.folder, request.season):
            if isinstance(part, bytes):
                for chunk in in_chunks(part):
                    yield exports_pb2.GetSourcesResponse(chunk=chunk)
            else:
                yield exports_pb2.GetSourcesResponse(source=part)

    async def GetArchive(
        self, request: exports_pb2.GetArchiveRequest, context: Context
    ) -> AsyncIterator[exports_pb2.GetArchiveResponse]:
        require_token(caller.get())
        async for data in exports.archive(self.store, request.season):
            for chunk in in_chunks(data):
                yield exports_pb2.GetArchiveResponse(chunk=chunk)
