"""The calls about courses, their assistants and their teams."""

from arena.client.connection import BaseClient
from arena.v1 import courses_pb2
from arena.v1.courses_pb2_grpc import CourseServiceStub
from arena.wire.arguments import count, text


class CourseCalls(BaseClient):
    """An empty course name means the caller's own, which for the organiser is the default one."""

    def create_course(self, name: str, *, team_size: int = 0) -> courses_pb2.Course:
        """With a `team_size` of 2 or more, students form their own teams."""
        request = courses_pb2.CreateCourseRequest(
            name=text(name), team_size=count(team_size, "a team's size")
        )
        return self._write(lambda channel: CourseServiceStub(channel).CreateCourse, request).course

    def courses(self) -> list[courses_pb2.Course]:
        request = courses_pb2.ListCoursesRequest()
        answer = self._read(lambda channel: CourseServiceStub(channel).ListCourses, request)
        return list(answer.courses)

    def update_course(
        self, course: str, *, team_size: int | None = None, closed: bool | None = None
    ) -> courses_pb2.Course:
        request = courses_pb2.UpdateCourseRequest(
            course=text(course), team_size=count(team_size, "a team's size"), closed=closed
        )
        return self._write(lambda channel: CourseServiceStub(channel).UpdateCourse, request).course

    def regroup_course(self, course: str) -> courses_pb2.Course:
        """Leave every student alone with an unused bot."""
        request = courses_pb2.RegroupCourseRequest(course=text(course))
        return self._write(
            lambda channel: CourseServiceStub(channel).RegroupCourse, request, slow=True
        ).course

    def erase_course(self, course: str) -> courses_pb2.EraseCourseResponse:
        request = courses_pb2.EraseCourseRequest(course=text(course))
        return self._write(
            lambda channel: CourseServiceStub(channel).EraseCourse, request, slow=True
        )

    def add_assistant(self, course: str, name: str) -> str:
        """Returns a new token of theirs, which is never told again."""
        request = courses_pb2.AddAssistantRequest(course=text(course), name=text(name))
        return self._write(lambda channel: CourseServiceStub(channel).AddAssistant, request).token

    def remove_assistant(self, course: str, name: str) -> None:
        request = courses_pb2.RemoveAssistantRequest(course=text(course), name=text(name))
        self._write(lambda channel: CourseServiceStub(channel).RemoveAssistant, request)

    def team(self) -> courses_pb2.Team:
        request = courses_pb2.GetTeamRequest()
        return self._read(lambda channel: CourseServiceStub(channel).GetTeam, request).team

    def join_team(self, code: str) -> courses_pb2.Team:
        request = courses_pb2.JoinTeamRequest(code=text(code))
        return self._write(lambda channel: CourseServiceStub(channel).JoinTeam, request).team

    def leave_team(self) -> courses_pb2.Team:
        request = courses_pb2.LeaveTeamRequest()
        return self._write(lambda channel: CourseServiceStub(channel).LeaveTeam, request).team
