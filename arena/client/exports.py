"""The calls that export a season or an assignment, and that look for copies among its uploads."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import grpc

from arena.client.assignments import assignment_name
from arena.client.connection import BaseClient
from arena.files.saving import saving
from arena.files.season_archive import ARCHIVE, compressing, digest_at
from arena.files.season_sources import SOURCES, write_sources
from arena.files.spreadsheet import Row
from arena.v1 import exports_pb2
from arena.v1.exports_pb2_grpc import ExportServiceStub
from arena.wire.arguments import text, texts

_END_BYTES = 200
"""Enough for an archive's last line."""


class ExportCalls(BaseClient):
    """Saving a file has no timeout, and replaces an old file only once the new one is whole."""

    def results(self, season: str) -> exports_pb2.GetResultsResponse:
        """Its standings, and the ratings from its own games."""
        request = exports_pb2.GetResultsRequest(season=text(season))
        return self._read(lambda channel: ExportServiceStub(channel).GetResults, request)

    def grades(self, season: str, *, baselines: Iterable[str] = ()) -> list[exports_pb2.Grade]:
        request = exports_pb2.GetGradesRequest(season=text(season), baselines=texts(baselines))
        replies = self._read_stream(lambda channel: ExportServiceStub(channel).GetGrades, request)
        return [reply.grade for reply in replies]

    def save_sources(
        self, season: str, path: str | PathLike[str], *, by_student: bool = False
    ) -> list[Row]:
        """Write a zip of the uploads that count. Returns the list that it holds.

        `by_student` lays it out for JPlag and MOSS.
        """
        request = exports_pb2.GetSourcesRequest(season=text(season), base_code=by_student)
        return self._save_sources(request, path)

    def save_assignment_sources(
        self, name: str, path: str | PathLike[str], *, course: str = "", by_student: bool = True
    ) -> list[Row]:
        """As `save_sources`, for an assignment or, if there is none of that name, a season."""
        request = exports_pb2.GetSourcesRequest(
            assignment=assignment_name(name, course), base_code=by_student
        )
        return self._save_sources(request, path)

    def check_for_copies(self, name: str, *, course: str = "") -> exports_pb2.CopyReport:
        """Have runners examine any new uploads. Ask for `copies` while any is `waiting`.

        `name` is an assignment's or, if there is none of that name, a season's.
        """
        request = exports_pb2.CheckForCopiesRequest(assignment=assignment_name(name, course))
        return self._write(
            lambda channel: ExportServiceStub(channel).CheckForCopies, request
        ).report

    def copies(self, name: str, *, course: str = "") -> exports_pb2.CopyReport:
        """Among the uploads that have been examined so far."""
        request = exports_pb2.GetCopiesRequest(assignment=assignment_name(name, course))
        return self._read(lambda channel: ExportServiceStub(channel).GetCopies, request).report

    def save_archive(self, season: str, path: str | PathLike[str]) -> str:
        """Write the file that `arena verify` checks. Returns its digest."""
        request = exports_pb2.GetArchiveRequest(season=text(season))

        def fetch(channel: grpc.Channel) -> str:
            with saving(Path(path), ARCHIVE) as file, compressing(file) as lines:
                call, end = ExportServiceStub(channel).GetArchive, b""
                for reply in call(request, metadata=self.endpoint.metadata):
                    lines.write(reply.chunk)
                    end = (end + reply.chunk)[-_END_BYTES:]
                return digest_at(end)

        return self._retrying(fetch)

    def _save_sources(
        self, request: exports_pb2.GetSourcesRequest, path: str | PathLike[str]
    ) -> list[Row]:
        def fetch(channel: grpc.Channel) -> list[Row]:
            with saving(Path(path), SOURCES, private=True) as file:
                call = ExportServiceStub(channel).GetSources
                replies = call(request, metadata=self.endpoint.metadata)
                parts = (getattr(reply, reply.WhichOneof("part") or "chunk") for reply in replies)
                return write_sources(file, parts, by_student=request.base_code)

        return self._retrying(fetch)
