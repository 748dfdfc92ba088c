"""The calls about assignments and their marks."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Unpack

import grpc

from arena.client.arguments import count, text, timestamp
from arena.client.connection import SLOW, BaseClient
from arena.client.leagues import game_to_wire, settings_to_wire
from arena.files.baseline_notation import Baseline, read_baseline
from arena.games.rules import Rules
from arena.league_settings import SETTINGS, LeagueSettings
from arena.v1 import assignments_pb2, leagues_pb2
from arena.v1.assignments_pb2 import Assignment, AssignmentName, AssignmentSettings, StudentMark
from arena.v1.assignments_pb2_grpc import AssignmentServiceStub
from arena.v1.leagues_pb2_grpc import LeagueServiceStub
from arena.wire.choices import choice_to_wire


class AssignmentOptions(LeagueSettings, total=False):
    """Each is as in `AssignmentSettings`, or is one of its league's. A time has a time zone."""

    deadline: datetime
    start: datetime
    baselines: Iterable[Baseline | str]
    """Such as `greedy 40%=10 50%=20`. To use a file, `submit` it to the baseline's `bot`."""
    most_games: int
    late_days: int
    late_penalty: float
    final: str
    released: bool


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

        def fetch(channel: grpc.Channel) -> list[StudentMark]:
            replies = AssignmentServiceStub(channel).GetMarks(
                request, timeout=self._timeout * SLOW, metadata=self.endpoint.metadata
            )
            return [reply.mark for reply in replies]

        return self._retrying(fetch)


def options_to_wire(options: AssignmentOptions) -> tuple[AssignmentSettings, LeagueSettings]:
    """The assignment's own, and those that are its league's."""
    if unknown := options.keys() - AssignmentOptions.__optional_keys__:
        raise TypeError(f"an assignment has no option {min(unknown)!r}")
    deadline, start = options.get("deadline"), options.get("start")
    baselines = options.get("baselines", ())
    settings = AssignmentSettings(
        deadline=timestamp(deadline, "the deadline") if deadline else None,
        start=timestamp(start, "the start") if start else None,
        baselines=map(_baseline, [baselines] if isinstance(baselines, str) else baselines),
        most_games=count(options.get("most_games"), "the most games"),
        late_days=count(options.get("late_days"), "the number of late days"),
        late_penalty=options.get("late_penalty"),
        final=choice_to_wire(assignments_pb2.FinalFormat, options.get("final")),
        released=options.get("released"),
    )
    league: Any = {name: value for name, value in options.items() if name in SETTINGS}
    return settings, league


def _baseline(given: Baseline | str) -> assignments_pb2.Baseline:
    baseline = read_baseline(given) if isinstance(given, str) else given
    return baseline._replace(source=text(baseline.source)).to_wire()


def assignment_name(name: str, course: str) -> AssignmentName:
    return AssignmentName(name=text(name), course=text(course))
