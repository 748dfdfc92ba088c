"""The calls about courses, their class lists and their assignments."""

from collections.abc import AsyncIterator

from arena.errors import InvalidInput, OverLimit
from arena.limits import limits
from arena.service import leagues
from arena.service.assignments import assignments
from arena.service.people import courses, erasure, roster, teams
from arena.service.tasks import Task
from arena.v1 import (
    assignments_pb2,
    assignments_pb2_grpc,
    courses_pb2,
    courses_pb2_grpc,
    roster_pb2,
    roster_pb2_grpc,
)
from referee.calls.context import Context, Handlers, token_of


class CourseService(Handlers, courses_pb2_grpc.CourseServiceServicer):
    async def CreateCourse(
        self, request: courses_pb2.CreateCourseRequest, context: Context
    ) -> courses_pb2.CreateCourseResponse:
        course = await courses.create(self.organiser_store, request.name, request.team_size)
        return courses_pb2.CreateCourseResponse(course=course)

    async def ListCourses(
        self, request: courses_pb2.ListCoursesRequest, context: Context
    ) -> courses_pb2.ListCoursesResponse:
        return courses_pb2.ListCoursesResponse(courses=await courses.list_all(self.staff_store))

    async def UpdateCourse(
        self, request: courses_pb2.UpdateCourseRequest, context: Context
    ) -> courses_pb2.UpdateCourseResponse:
        course = await courses.update(self.staff_store, self.caller, request)
        return courses_pb2.UpdateCourseResponse(course=course)

    async def RegroupCourse(
        self, request: courses_pb2.RegroupCourseRequest, context: Context
    ) -> courses_pb2.RegroupCourseResponse:
        course = await teams.regroup(self.staff_store, request.course)
        return courses_pb2.RegroupCourseResponse(course=course)

    async def EraseCourse(
        self, request: courses_pb2.EraseCourseRequest, context: Context
    ) -> courses_pb2.EraseCourseResponse:
        return await erasure.erase_course(self.organiser_store, self.folder, request.course)

    async def AddAssistant(
        self, request: courses_pb2.AddAssistantRequest, context: Context
    ) -> courses_pb2.AddAssistantResponse:
        token = await courses.add_assistant(self.organiser_store, request.course, request.name)
        return courses_pb2.AddAssistantResponse(token=token)

    async def RemoveAssistant(
        self, request: courses_pb2.RemoveAssistantRequest, context: Context
    ) -> courses_pb2.RemoveAssistantResponse:
        await courses.remove_assistant(self.organiser_store, request.course, request.name)
        return courses_pb2.RemoveAssistantResponse()

    async def GetTeam(
        self, request: courses_pb2.GetTeamRequest, context: Context
    ) -> courses_pb2.GetTeamResponse:
        team = await teams.show(self.store, self.caller)
        return courses_pb2.GetTeamResponse(team=team)

    async def JoinTeam(
        self, request: courses_pb2.JoinTeamRequest, context: Context
    ) -> courses_pb2.JoinTeamResponse:
        team = await teams.join(self.store, self.caller, request.code)
        return courses_pb2.JoinTeamResponse(team=team)

    async def LeaveTeam(
        self, request: courses_pb2.LeaveTeamRequest, context: Context
    ) -> courses_pb2.LeaveTeamResponse:
        team = await teams.leave(self.store, self.caller)
        return courses_pb2.LeaveTeamResponse(team=team)


class RosterService(Handlers, roster_pb2_grpc.RosterServiceServicer):
    async def GetRosterPlan(
        self, request_iterator: AsyncIterator[roster_pb2.GetRosterPlanRequest], context: Context
    ) -> roster_pb2.GetRosterPlanResponse:
        store, whole, secret = self.staff_store, await _joined(request_iterator), token_of(context)
        report = await roster.preview(store, list(whole.rows), whole.league, secret, whole.course)
        return roster_pb2.GetRosterPlanResponse(report=report)

    async def ImportRoster(
        self, request_iterator: AsyncIterator[roster_pb2.ImportRosterRequest], context: Context
    ) -> roster_pb2.ImportRosterResponse:
        store, whole, secret = self.staff_store, await _joined(request_iterator), token_of(context)
        report = await roster.import_all(
            store, list(whole.rows), whole.league, secret, whole.course
        )
        return roster_pb2.ImportRosterResponse(report=report)

    async def ListPeople(
        self, request: roster_pb2.ListPeopleRequest, context: Context
    ) -> roster_pb2.ListPeopleResponse:
        people = await roster.list_all(self.staff_store, request.course)
        return roster_pb2.ListPeopleResponse(people=people)

    async def DropPerson(
        self, request: roster_pb2.DropPersonRequest, context: Context
    ) -> roster_pb2.DropPersonResponse:
        person = await teams.drop(self.staff_store, request.who, request.course)
        return roster_pb2.DropPersonResponse(person=person)

    async def CorrectTeam(
        self, request: roster_pb2.CorrectTeamRequest, context: Context
    ) -> roster_pb2.CorrectTeamResponse:
        return roster_pb2.CorrectTeamResponse(person=await teams.correct(self.staff_store, request))

    async def ErasePerson(
        self, request: roster_pb2.ErasePersonRequest, context: Context
    ) -> roster_pb2.ErasePersonResponse:
        return await erasure.erase(self.organiser_store, self.folder, request.who, request.course)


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


class AssignmentService(Handlers, assignments_pb2_grpc.AssignmentServiceServicer):
    async def CreateAssignment(
        self, request: assignments_pb2.CreateAssignmentRequest, context: Context
    ) -> assignments_pb2.CreateAssignmentResponse:
        store, rules = self.staff_store, await leagues.rules_of(request)
        made = await assignments.create(store, self.folder, request, rules)
        report = await assignments.report(store, made, self.caller)
        return assignments_pb2.CreateAssignmentResponse(assignment=report)

    async def GetAssignment(
        self, request: assignments_pb2.GetAssignmentRequest, context: Context
    ) -> assignments_pb2.GetAssignmentResponse:
        store, caller = self.store, self.caller
        found = await assignments.find(store, request.assignment)
        report = await assignments.report(store, found, caller)
        return assignments_pb2.GetAssignmentResponse(assignment=report)

    async def ListAssignments(
        self, request: assignments_pb2.ListAssignmentsRequest, context: Context
    ) -> assignments_pb2.ListAssignmentsResponse:
        found = await assignments.list_all(self.store, self.caller, request.course)
        return assignments_pb2.ListAssignmentsResponse(assignments=found)

    async def UpdateAssignment(
        self, request: assignments_pb2.UpdateAssignmentRequest, context: Context
    ) -> assignments_pb2.UpdateAssignmentResponse:
        store = self.staff_store
        changed = await assignments.update(store, self.folder, request.assignment, request.settings)
        report = await assignments.report(store, changed, self.caller)
        return assignments_pb2.UpdateAssignmentResponse(assignment=report)

    async def ExtendAssignment(
        self, request: assignments_pb2.ExtendAssignmentRequest, context: Context
    ) -> assignments_pb2.ExtendAssignmentResponse:
        mark = await assignments.extend(
            self.staff_store, request.assignment, request.who, request.deadline
        )
        return assignments_pb2.ExtendAssignmentResponse(mark=mark)

    async def WithdrawFromAssignment(
        self, request: assignments_pb2.WithdrawFromAssignmentRequest, context: Context
    ) -> assignments_pb2.WithdrawFromAssignmentResponse:
        bot = await assignments.withdraw(self.staff_store, request)
        self.request_task(Task.SCHEDULE)
        return assignments_pb2.WithdrawFromAssignmentResponse(bot=bot.name)

    async def GetMarks(
        self, request: assignments_pb2.GetMarksRequest, context: Context
    ) -> AsyncIterator[assignments_pb2.GetMarksResponse]:
        for mark in await assignments.marks(self.store, self.caller, request.assignment):
            yield assignments_pb2.GetMarksResponse(mark=mark)
