"""`arena roster`: class lists."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import (
    Course,
    Who,
    Yes,
    command,
    confirm,
    connect,
    course_option,
    flag,
    given_name,
    quote,
)
from arena.cli.output import Json, err, out, print_json, print_list, print_result, print_table
from arena.cli.words import so_many, word
from arena.errors import ArenaError, Unavailable, either, quoted
from arena.settings import join_address

if TYPE_CHECKING:
    from arena.client import Client
    from arena.files.roster_logins import LoginsFile
    from arena.v1.roster_pb2 import ErasePersonResponse, Person, RosterReport, RosterRow
    from arena.wire.endpoint import Endpoint

app = typer.Typer()

_COLUMNS = ("Name", "E-mail", "Student id", "Section", "Team", "Bot")

_LOCAL = re.compile(r"(\w+://)?(localhost|127\.|0\.0\.0\.0|\[::1?\]|unix:)")
_MOST_NOTES = 20


@app.command("import")
def import_list(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", readable=False, help="A class list: CSV or xlsx.")
    ],
    course: Annotated[str | None, course_option("The course whose list it is.")] = None,
    league: Annotated[
        str | None,
        typer.Option(
            "--league",
            metavar="LEAGUE",
            callback=given_name,
            help="Enter the bots in this league too.",
        ),
    ] = None,
    sheet: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Read only this sheet. It may be given again."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=HEADER",
            help="Read a field from this column, or with no header from none: team=Project. "
            "It may be given again.",
        ),
    ] = None,
    not_team: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GROUP",
            help="A group that is no team, such as 'Tutorial*'. It may be given again.",
        ),
    ] = None,
    logins: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The mail-merge file.",
            show_default="NAME-COURSE-logins.csv, beside FILE",
        ),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="The arena's address, as entrants reach it."),
    ] = None,
    new_tokens: Annotated[
        bool, typer.Option("--new-tokens", help="Write logins for those who have one, too.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be done, and change nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Give everybody on a class list a bot and a token, and write their logins for a mail merge.

    Run it again with corrections and latecomers: nobody is added twice.

    Example: arena roster import class.xlsx --course ai-2030 --url grpcs://arena.example.org
    """
    into = {"league": league or "", "course": course or ""}

    from arena.files.roster import read_columns, read_roster
    from arena.files.roster_logins import LoginsFile, logins_name

    listed = read_roster(file, sheet or (), read_columns(column or ()), not_team or ())
    rows, notes = listed
    written = None
    if dry_run:
        report = _preview(rows, into)
    else:
        folder = file.parent if file.is_file() and os.access(file.parent, os.W_OK) else Path()
        with connect() as client:
            course = course or client.whoami().holder.course
            target = LoginsFile(logins or folder / logins_name(file, course), course)
            address = _public_url(client.endpoint, url)
            site = client.site().address or _own_site(client.endpoint, address)
            report, written = _import(client, rows, into, target, address, site, new_tokens)
    _print_report(report, as_json, dry_run)
    for note in [*notes, *report.notes][: None if dry_run else _MOST_NOTES]:
        err.print(note)
    if not dry_run and (more := len(notes) + len(report.notes) - _MOST_NOTES) > 0:
        err.print(f"And {so_many(more, 'more note')}.")
    for warning in listed.warnings:
        err.print(f"Warning: {warning}", style="yellow")
    if written:
        (err if as_json else out).print(f"The logins are in {written}, and nowhere else.")
        if not url and _LOCAL.match(address):
            err.print(f"They are for {address}, which only this machine reaches: see --url.")
        if not site:
            err.print(f"They have no sign-in links: see {command('site set --address URL')}.")


@app.command("list")
def list_people(
    course: Annotated[str | None, course_option("Whose list, if not the default course's.")] = None,
    as_json: Json = False,
) -> None:
    """List everybody who has been imported into a course, with their bots.

    Example: arena roster list --course ai-2030
    """
    with connect() as client:
        people = client.people(course or "")
        others = [] if people or course else [c.name for c in client.courses() if c.students]
    into = f" {flag('course', course)}" if course else ""
    if_none = f"Nobody yet. Import a class list: {command('roster import FILE')}{into}"
    if others:
        if_none = f"Nobody is in the default course. Give --course {either(map(quote, others))}."
    dropped = any(person.dropped for person in people)
    rows = ((*_cells_of(each), *["dropped" * each.dropped] * dropped) for each in people)
    print_list(people, [*_COLUMNS, *["Note"] * dropped], rows, if_none, as_json)


@app.command()
def drop(who: Who, course: Course = None, as_json: Json = False) -> None:
    """Take a student out of a course, and revoke their tokens. Their past marks stay.

    Example: arena roster drop ada@example.org
    """
    with connect() as client:
        person = client.drop(who, course=course or "")
    line = f"Dropped {person.name}. Importing a list that has them brings them back."
    print_result(person, line, as_json)


@app.command()
def correct(
    who: Who,
    at: Annotated[
        str, typer.Option(metavar="NAME", help="The assignment or season whose deadline is meant.")
    ],
    bot: Annotated[
        str,
        typer.Option(
            "--bot", metavar="BOT", show_default="the one they have now", help="The team's bot."
        ),
    ] = "",
    course: Course = None,
    as_json: Json = False,
) -> None:
    """Change which team a student was in at a deadline that has passed, and so their grade.

    Example: arena roster correct ada@example.org --at bidding --bot plucky-heron
    """
    with connect() as client:
        person = client.correct_team(who, at, bot=bot, course=course or "")
    team = f", the bot of {person.team}" if person.team else ""
    print_result(person, f"In {at}, {person.name} is graded by {person.bot}{team}.", as_json)


@app.command()
def erase(
    who: Who,
    course: Annotated[str | None, course_option("Only from this course.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Erase a person or an owner for good. Their results stay, under an alias.

    Example: arena roster erase ada@example.org
    """
    confirm(f"Erase {quoted(who)}, with their tokens and uploads? It cannot be undone.", unless=yes)
    with connect() as client:
        report = client.erase(who, course=course or "")
    if as_json:
        print_json(report)
    else:
        _print_erasure(report)
    err.print("Your class list, its files of logins and earlier backups still have their details.")


def _print_erasure(report: "ErasePersonResponse") -> None:
    out.print(
        f"Erased their details, their tokens, {so_many(report.uploads, 'upload')}, and their "
        f"mentions in {so_many(report.actions, 'logged action')}."
    )
    if report.retired:
        out.print(f"Retired, with their results: {', '.join(report.retired)}")
    if report.kept:
        out.print(f"Left to their teammates: {', '.join(report.kept)}")
    if report.renamed:
        out.print(
            f"Renamed: {', '.join(report.renamed)}. The records of matches that have been played "
            "are sealed, and keep the old names."
        )


def _cells_of(person: "Person") -> tuple[str, ...]:
    return person.name, person.email, person.student_id, person.section, person.team, person.bot


def _preview(rows: "list[RosterRow]", into: dict[str, str]) -> "RosterReport":
    """A list can be checked before there is an arena."""
    from arena.wire.endpoint import Endpoint

    try:
        endpoint = Endpoint.find()
    except Unavailable:
        from arena.service.people.roster_plan import plan
        from arena.store.roster import Census

        report = plan(rows, Census("", [], [], []), secret="").report()
        report.notes.append(
            "No arena is running, so only the file was checked. Aliases will differ."
        )
        return report
    with connect(endpoint) as client:
        return client.plan_roster(rows, **into)


def _import(
    client: "Client",
    rows: "list[RosterRow]",
    into: dict[str, str],
    file: "LoginsFile",
    url: str,
    site: str,
    new_tokens: bool,
) -> "tuple[RosterReport, Path | None]":
    from arena.files.roster_logins import LoginRow
    from arena.service.access import new_token
    from arena.v1.roster_pb2 import ROSTER_CHANGE_ADDED

    earlier = file.unconfirmed()
    logins = {login.who: login for login in earlier}
    for entry in client.plan_roster(rows, **into).entries:
        if new_tokens or entry.change == ROSTER_CHANGE_ADDED:
            login = LoginRow.of(entry.person, new_token(), url, site, file.course)
            token = rows[entry.row].token = logins.get(login.who, login).token
            logins[login.who] = LoginRow.of(entry.person, token, url, site, file.course)
    file.prepare(logins.values())
    try:
        report = client.import_roster(rows, **into)
    except ArenaError as error:
        # Only a refusal says that nothing was stored.
        if type(error) in (ArenaError, Unavailable):
            raise Unavailable(
                f"{str(error).partition('; see whether')[0]}: run this command again, which will "
                "lose no token and add nobody twice"
            ) from None
        file.prepare(earlier)
        raise
    return report, file.confirm() if logins else None


def _public_url(own: "Endpoint", given: str | None) -> str:
    from arena.wire.endpoint import Endpoint

    if given is not None:
        return Endpoint.at(given).url
    if own.tls and own.tls.name:
        return f"grpcs://{join_address(own.tls.name, int(own.addresses[0].rpartition(':')[2]))}"
    return own.url


def _own_site(own: "Endpoint", url: str) -> str:
    """That of `arena up`, if entrants reach its referees just as we do."""
    if not own.folder or url != own.url:
        return ""
    return str(json.loads(own.folder.endpoints.read_bytes()).get("http", ""))


def _print_report(report: "RosterReport", as_json: bool, dry_run: bool) -> None:
    from arena.wire.plain import plain

    people = [(entry.person, word(entry, "change")) for entry in report.entries]
    if as_json:
        print_json([plain(person) | {"change": change} for person, change in people])
        return
    print_table([*_COLUMNS, "Change"], [(*_cells_of(person), change) for person, change in people])
    counts = Counter(change for _, change in people)
    out.print(
        f"\n{so_many(len(people), 'person', 'people')} with "
        f"{so_many(len({person.bot for person, _ in people}), 'bot')}: "
        + ", ".join(f"{count:,} {change}" for change, count in sorted(counts.items()))
        + (". This was a dry run, so nothing was changed." if dry_run else ".")
    )
