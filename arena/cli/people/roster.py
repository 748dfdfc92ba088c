"""`arena roster`: class lists."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import command, connect, league_name
from arena.cli.output import Json, err, out, print_json, print_list, print_table
from arena.cli.words import so_many, word
from arena.errors import ArenaError, Unavailable, quoted
from arena.settings import join_address

if TYPE_CHECKING:
    from arena.client import Client
    from arena.files.roster_logins import LoginRow, LoginsFile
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
    league: Annotated[
        str | None,
        typer.Option("--league", metavar="LEAGUE", help="Enter the bots in this league too."),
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
            metavar="FILE", help="The mail-merge file.", show_default="NAME-logins.csv, beside FILE"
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

    Example: arena roster import class.xlsx --url grpcs://arena.example.org
    """
    league = "" if league is None else league_name(league)

    from arena.files.roster import read_columns, read_roster
    from arena.files.roster_logins import LoginsFile

    listed = read_roster(file, sheet or (), read_columns(column or ()), not_team or ())
    rows, notes = listed
    written = None
    if dry_run:
        report = _preview(rows, league)
    else:
        folder = file.parent if file.is_file() and os.access(file.parent, os.W_OK) else Path()
        target = LoginsFile(logins or folder / f"{file.stem}-logins.csv")
        with connect() as client:
            address = _public_url(client.endpoint, url)
            report, written = _import(client, rows, league, target, address, new_tokens)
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


@app.command("list")
def list_people(as_json: Json = False) -> None:
    """List everybody who has been imported, with their bots.

    Example: arena roster list --json
    """
    with connect() as client:
        people = client.people()
    if_none = f"Nobody yet. Import a class list: {command('roster import FILE')}"
    print_list(people, _COLUMNS, map(_cells_of, people), if_none, as_json)


@app.command()
def erase(
    who: Annotated[
        str,
        typer.Argument(metavar="WHO", help="An e-mail address, a student id, or a name."),
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    as_json: Json = False,
) -> None:
    """Erase a person or an owner for good. Their results stay, under an alias.

    Example: arena roster erase ada@example.org
    """
    if not yes:
        question = f"Erase {quoted(who)}, with their tokens and uploads? It cannot be undone."
        typer.confirm(question, abort=True, err=True)
    with connect() as client:
        report = client.erase(who)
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


def _preview(rows: "list[RosterRow]", league: str) -> "RosterReport":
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
        return client.plan_roster(rows, league=league)


def _import(
    client: "Client",
    rows: "list[RosterRow]",
    league: str,
    file: "LoginsFile",
    url: str,
    new_tokens: bool,
) -> "tuple[RosterReport, Path | None]":
    from arena.service.access import new_token
    from arena.v1.roster_pb2 import ROSTER_CHANGE_ADDED

    earlier = file.unconfirmed()
    logins = {login.who: login for login in earlier}
    for entry in client.plan_roster(rows, league=league).entries:
        if new_tokens or entry.change == ROSTER_CHANGE_ADDED:
            login = _login(entry.person, new_token(), url)
            token = rows[entry.row].token = logins.get(login.who, login).token
            logins[login.who] = _login(entry.person, token, url)
    file.prepare(logins.values())
    try:
        report = client.import_roster(rows, league=league)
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


def _login(person: "Person", token: str, url: str) -> "LoginRow":
    from arena.files.roster_logins import LoginRow

    commands = command("login", url, token=token), command("bot submit my_bot.py")
    return LoginRow._make((*_cells_of(person), token, *commands))


def _public_url(own: "Endpoint", given: str | None) -> str:
    from arena.wire.endpoint import Endpoint

    if given is not None:
        return Endpoint.at(given).url
    if own.tls and own.tls.name:
        return f"grpcs://{join_address(own.tls.name, int(own.addresses[0].rpartition(':')[2]))}"
    return own.url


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
