"""The calls about class lists."""

from collections.abc import Iterator, Sequence

from arena.client.calls import SLOW, Calls
from arena.client.values import text
from arena.v1 import roster_pb2
from arena.v1.roster_pb2 import RosterPart, RosterReport, RosterRow
from arena.v1.roster_pb2_grpc import RosterServiceStub

_ROWS_AT_ONCE = 100


class RosterCalls(Calls):
    def plan_roster(self, rows: Sequence[RosterRow], *, league: str = "") -> RosterReport:
        """What `import_roster` would do."""
        requests = [roster_pb2.GetRosterPlanRequest(part=part) for part in _parts(rows, league)]
        return self._connection.read(
            lambda channel: RosterServiceStub(channel).GetRosterPlan(
                iter(requests), self._timeout * SLOW, self.endpoint.metadata
            )
        ).report

    def import_roster(self, rows: Sequence[RosterRow], *, league: str = "") -> RosterReport:
        """The row of each new person needs a `token`, which the caller has made and saved."""
        requests = [roster_pb2.ImportRosterRequest(part=part) for part in _parts(rows, league)]
        return self._connection.write(
            lambda channel: RosterServiceStub(channel).ImportRoster(
                iter(requests), self._timeout * SLOW, self.endpoint.metadata
            )
        ).report

    def people(self) -> list[roster_pb2.Person]:
        request = roster_pb2.ListPeopleRequest()
        answer = self._read(lambda channel: RosterServiceStub(channel).ListPeople, request)
        return list(answer.people)

    def erase(self, who: str) -> roster_pb2.ErasePersonResponse:
        """A person, by e-mail address, student id or name; or an owner, by name."""
        request = roster_pb2.ErasePersonRequest(who=text(who))
        return self._write(lambda channel: RosterServiceStub(channel).ErasePerson, request, SLOW)


def _parts(rows: Sequence[RosterRow], league: str) -> Iterator[RosterPart]:
    yield RosterPart(league=text(league), total=len(rows))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        yield RosterPart(rows=rows[start : start + _ROWS_AT_ONCE])
