"""`arena roster import`: from a class list to bots, tokens and a file of logins."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import DryRun, command, connect, course_option, given_name
from arena.cli.output import Json, err, out, print_json, print_table, warn, word
from arena.cli.people.roster import COLUMNS, cells_of
from arena.errors import ArenaError, Unavailable
from arena.settings import join_address
from arena.words import so_many

if TYPE_CHECKING:
    from arena.client import Client
    from arena.files.roster import ClassList
    from arena.files.roster_logins import LoginsFile
    from arena.v1.roster_pb2 import RosterReport, RosterRow
    from arena.wire.endpoint import Endpoint

app = typer.Typer()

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
            help="Read a field from this column, as in team=Project; or from none, as in team=. "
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
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Give everybody on a class list a bot and a token, and write their logins for a mail merge.

    Run it again with corrections and latecomers: nobody is added twice.

    Example: arena roster import class.xlsx --course ai-2030 --url grpcs://arena.example.org
    """
    from arena.files.roster import read_columns, read_roster
    from arena.files.roster_logins import LoginsFile, logins_name

    listed = read_roster(file, sheet or (), read_columns(column or ()), not_team or ())
    into = {"league": league or "", "course": course or ""}
    if dry_run:
        _print_report(listed, _preview(listed.rows, into), as_json, dry_run)
        return
    folder = file.parent if file.is_file() and os.access(file.parent, os.W_OK) else Path()
    with connect() as client:
        course = course or client.whoami().holder.course
        target = LoginsFile(logins or folder / logins_name(file, course), course)
        address = _public_url(client.endpoint, url)
        site = client.site().address or _own_site(client.endpoint, address)
        report, written = _import(client, listed.rows, into, target, address, site, new_tokens)
    _print_report(listed, report, as_json, dry_run)
    if written:
        (err if as_json else out).print(f"The logins are in {written}, and nowhere else.")
        if not url and _LOCAL.match(address):
            err.print(f"They are for {address}, which only this machine reaches: see --url.")
        if not site:
            err.print(f"They have no sign-in links: see {command('site set --address URL')}.")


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


def _print_report(
    listed: "ClassList", report: "RosterReport", as_json: bool, dry_run: bool
) -> None:
    _print_people(report, as_json, dry_run)
    notes = [*listed.notes, *report.notes]
    shown = notes if dry_run else notes[:_MOST_NOTES]
    for note in shown:
        err.print(note)
    if more := len(notes) - len(shown):
        err.print(f"And {so_many(more, 'more note')}.")
    for warning in listed.warnings:
        warn(f"Warning: {warning}")


def _print_people(report: "RosterReport", as_json: bool, dry_run: bool) -> None:
    from arena.wire.plain import plain

    people = [(entry.person, word(entry, "change")) for entry in report.entries]
    if as_json:
        print_json([plain(person) | {"change": change} for person, change in people])
        return
    print_table([*COLUMNS, "Change"], [(*cells_of(person), change) for person, change in people])
    counts = Counter(change for _, change in people)
    out.print(
        f"\n{so_many(len(people), 'person', 'people')} with "
        f"{so_many(len({person.bot for person, _ in people}), 'bot')}: "
        + ", ".join(f"{count:,} {change}" for change, count in sorted(counts.items()))
        + (". This was a dry run, so nothing was changed." if dry_run else ".")
    )
