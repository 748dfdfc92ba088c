"""`arena course`: courses and their assistants."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import Yes, command, confirm, connect, given_name
from arena.cli.output import Json, err, out, print_json, print_list, print_result, print_token
from arena.errors import quoted
from arena.words import so_many

if TYPE_CHECKING:
    from arena.v1.courses_pb2 import Course

app = typer.Typer()

Name = Annotated[
    str, typer.Argument(metavar="COURSE", callback=given_name, help="The course's name.")
]
Assistant = Annotated[
    str, typer.Argument(metavar="NAME", help="What the log of actions calls the assistant.")
]
TeamSize = Annotated[
    int,
    typer.Option(
        min=0,
        metavar="N",
        show_default=False,
        help="Let students form their own teams of up to N. With 1, they cannot.",
    ),
]


@app.command()
def create(name: Name, team_size: TeamSize = 0, as_json: Json = False) -> None:
    """Create a course: one class, for one term.

    Example: arena course create ai-2030 --team-size 3
    """
    with connect() as client:
        course = client.create_course(name, team_size=team_size)
    next_step = command("roster import FILE", course=course.name)
    print_result(course, f"Created {course.name}. Import its class list: {next_step}", as_json)


@app.command("list")
def list_courses(as_json: Json = False) -> None:
    """List the courses, oldest first.

    Example: arena course list
    """
    with connect() as client:
        courses = [each for each in client.courses() if each.students or each.name != "default"]
    headers = ["Course", "State", ">Students", ">Bots", "Teams", "Assistants"]
    rows = (
        (
            each.name,
            "closed" if each.closed else "open",
            each.students,
            each.teams,
            _teams(each),
            ", ".join(each.assistants),
        )
        for each in courses
    )
    if_none = f"No courses yet. Create one: {command('course create NAME')}"
    print_list(courses, headers, rows, if_none, as_json)


@app.command("set")
def set_course(name: Name, team_size: TeamSize, as_json: Json = False) -> None:
    """Set the size of the teams that students may form. Larger teams stay as they are.

    Example: arena course set ai-2030 --team-size 2
    """
    with connect() as client:
        course = client.update_course(name, team_size=team_size)
    print_result(course, f"The teams of {course.name} are {_teams(course)}.", as_json)


@app.command()
def regroup(name: Name, yes: Yes = False, as_json: Json = False) -> None:
    """Dissolve all teams, and give every student a new bot, ready for the next assignment.

    Deadlines that have passed keep the old teams. For any other, everybody must submit again.

    Example: arena course regroup ai-2030
    """
    confirm(
        f"Dissolve the teams of {quoted(name)}? What they have submitted will count for no "
        "deadline that is still to come.",
        unless=yes,
    )
    with connect() as client:
        course = client.regroup_course(name)
    next_step = f"Import the new teams: {command('roster import FILE', course=course.name)}"
    if course.team_size > 1:
        next_step = f"They can now form new teams: {command('team show')}"
    print_result(course, f"Every student of {course.name} is alone. {next_step}", as_json)


@app.command()
def close(name: Name, as_json: Json = False) -> None:
    """End a course's term. Its students can then only read, and practice matches end.

    Example: arena course close ai-2030
    """
    with connect() as client:
        course = client.update_course(name, closed=True)
    print_result(course, f"Closed {course.name}. Its marks and results stay.", as_json)


@app.command()
def reopen(name: Name, as_json: Json = False) -> None:
    """Open a closed course again, as for a resit.

    Example: arena course reopen ai-2030
    """
    with connect() as client:
        course = client.update_course(name, closed=False)
    print_result(course, f"{course.name} is open again.", as_json)


@app.command()
def erase(name: Name, yes: Yes = False, as_json: Json = False) -> None:
    """Erase a course's students, their uploads and their marks for good, and close it.

    Example: arena course erase ai-2030
    """
    confirm(
        f"Erase everybody in {quoted(name)}, with their uploads and marks? It cannot be undone.",
        unless=yes,
    )
    with connect() as client:
        report = client.erase_course(name)
    erased = f"{so_many(report.people, 'person', 'people')} and {so_many(report.uploads, 'upload')}"
    print_result(report, f"Erased {erased}. Their results stay, under aliases.", as_json)
    err.print("Your class lists, files of logins, exports and backups still have their details.")


@app.command("add-assistant")
def add_assistant(name: Name, assistant: Assistant, as_json: Json = False) -> None:
    """Let somebody run one course with you, and print their token.

    Example: arena course add-assistant ai-2030 example-assistant
    """
    with connect() as client:
        token = client.add_assistant(name, assistant)
    if as_json:
        print_json({"course": name, "name": assistant, "token": token})
        return
    print_token(f"Give {assistant} this token, which is shown only this once:", token)
    out.print(f"They log in at the arena's public address: {command('login URL')}")


@app.command("remove-assistant")
def remove_assistant(name: Name, assistant: Assistant, as_json: Json = False) -> None:
    """Remove an assistant, and revoke their tokens.

    Example: arena course remove-assistant ai-2030 example-assistant
    """
    with connect() as client:
        client.remove_assistant(name, assistant)
    line = f"Removed {assistant}, and revoked their tokens."
    print_result({"course": name, "name": assistant}, line, as_json)


def _teams(course: "Course") -> str:
    if course.team_size > 1:
        return f"formed by students, of up to {course.team_size}"
    return "from the class list"
