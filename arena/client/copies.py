"""The calls that look for copies, and that hand an assignment's sources to other tools for that."""

from os import PathLike

from arena.client.assignments import assignment_name
from arena.client.exports import ExportCalls
from arena.files.season_sheets import Row
from arena.v1 import exports_pb2
from arena.v1.exports_pb2_grpc import ExportServiceStub


class CopyCalls(ExportCalls):
    """Each takes the name of an assignment or, if there is none of that name, of a season."""

    def check_for_copies(self, name: str, *, course: str = "") -> exports_pb2.CopyReport:
        """Have runners examine any new uploads. Ask for `copies` while any is `waiting`."""
        request = exports_pb2.CheckForCopiesRequest(assignment=assignment_name(name, course))
        return self._write(lambda c: ExportServiceStub(c).CheckForCopies, request).report

    def copies(self, name: str, *, course: str = "") -> exports_pb2.CopyReport:
        """Among the uploads that have been examined so far."""
        request = exports_pb2.GetCopiesRequest(assignment=assignment_name(name, course))
        return self._read(lambda channel: ExportServiceStub(channel).GetCopies, request).report

    def save_assignment_sources(
        self, name: str, path: str | PathLike[str], *, course: str = "", by_student: bool = True
    ) -> list[Row]:
        """As `save_sources`."""
        named = assignment_name(name, course)
        return self._save_sources(
            exports_pb2.GetSourcesRequest(assignment=named, base_code=by_student), path
        )
