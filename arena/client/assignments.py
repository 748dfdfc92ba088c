"""The calls about assignments and their marks."""

from datetime import datetime
from typing import Unpack

from arena.client.connection import BaseClient
from arena.files.assignment_file import AssignmentOptions, options_to_wire
from arena.games.rules import Rules
from arena.v1 import assignments_pb2, leagues_pb2
from arena.v1.assignments_pb2 import Assignment, AssignmentName, StudentMark
from arena.v1.assignments_pb2_grpc import AssignmentServiceStub
from arena.v1.leagues_pb2_grpc import LeagueServiceStub
from arena.wire.arguments import text, timestamp
from arena.wire.requests import game_to_wire, settings_to_wire


class AssignmentCalls(BaseClient):
    """An assignment needs its `course` only if several open courses have one of its name."""

    def create_assignment(
        self,
        name: str,
        course: str = "",
        game: Rules | str = "partnership",
        **options: Unpack[AssignmentOptions],
    ) -> Assignment:
        settings, league = options_to_wire(options)
        request = assignments_pb2.CreateAssignmentRequest(
            name=text(name),
            course=text(course),
            settings=settings,
            league=settings_to_wire(league),
            **game_to_wire(game),
        )
        return self._write(
            lambda channel: AssignmentServiceStub(channel).CreateAssignment, request
        ).assignment

    def assignment(self, name: str, course: str = "") -> Assignment:
        request = assignments_pb2.GetAssignmentRequest(assignment=assignment_name(name, course))
        return self._read(
            lambda channel: AssignmentServiceStub(channel).GetAssignment, request
        ).assignment

    def assignments(self, course: str = "") -> list[Assignment]:
        """Oldest first. With no course, all that the caller may see."""
        request = assignments_pb2.ListAssignmentsRequest(course=text(course))
        answer = self._read(lambda channel: AssignmentServiceStub(channel).ListAssignments, request)
        return list(answer.assignments)

    def update_assignment(
        self, name: str, course: str = "", **options: Unpack[AssignmentOptions]
    ) -> Assignment:
        """Its league's settings are changed last, by a call of their own."""
        settings, league = options_to_wire(options)
        of_league = leagues_pb2.UpdateLeagueRequest(settings=settings_to_wire(league))
        request = assignments_pb2.UpdateAssignmentRequest(
            assignment=assignment_name(name, course), settings=settings
        )
        changed = self._write(
            lambda channel: AssignmentServiceStub(channel).UpdateAssignment, request
        ).assignment
        if league:
            of_league.name = changed.league
            self._write(lambda channel: LeagueServiceStub(channel).UpdateLeague, of_league)
        return changed

    def extend_assignment(
        self, name: str, who: str, deadline: datetime, *, course: str = ""
    ) -> StudentMark:
        """`who` is an e-mail address, a student id or a name. Their team has the time too."""
        request = assignments_pb2.ExtendAssignmentRequest(
            assignment=assignment_name(name, course),
            who=text(who),
            deadline=timestamp(deadline, "the deadline"),
        )
        return self._write(
            lambda channel: AssignmentServiceStub(channel).ExtendAssignment, request
        ).mark

    def withdraw_from_assignment(
        self, name: str, who: str, reason: str = "", *, course: str = "", undo: bool = False
    ) -> str:
        """`who` is a bot, or a student of its team. Returns the bot's name."""
        request = assignments_pb2.WithdrawFromAssignmentRequest(
            assignment=assignment_name(name, course), who=text(who), reason=text(reason), undo=undo
        )
        return self._write(
            lambda channel: AssignmentServiceStub(channel).WithdrawFromAssignment, request
        ).bot

    def marks(self, name: str, course: str = "") -> list[StudentMark]:
        """Everybody's for staff, and their own for a student."""
        request = assignments_pb2.GetMarksRequest(assignment=assignment_name(name, course))
        replies = self._read_stream(
            lambda channel: AssignmentServiceStub(channel).GetMarks, request
        )
        return [reply.mark for reply in replies]


def assignment_name(name: str, course: str) -> AssignmentName:
    return AssignmentName(name=text(name), course=text(course))
