"""`arena bot submit`, `versions`, `logs`, `rollback`, `practice` and `retire`."""

import time
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli.courses.report import tell_what_it_counts_for
from arena.cli.options import command, connect, read_moment
from arena.cli.output import (
    Json,
    err,
    out,
    print_json,
    print_list,
    print_log,
    print_result,
    print_table,
    progress_line,
)
from arena.cli.waiting import PATIENCE_SECONDS, has_ended
from arena.cli.words import size, so_many, word
from arena.errors import Refused, Unavailable, one_line
from arena.wire.times import moment

if TYPE_CHECKING:
    from arena.client import Client
    from arena.v1.ladders_pb2 import VersionRating
    from arena.v1.uploads_pb2 import Submission, Version

app = typer.Typer()

Name = Annotated[
    str, typer.Argument(metavar="NAME", help="The bot. If you have only one, leave it out.")
]

_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.1, 2.0
_QUIET_SECONDS = 1.0


@app.command()
def submit(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH",
            readable=False,
            help="A source file, a Linux executable, a folder or a zip.",
        ),
    ],
    name: Annotated[
        str,
        typer.Option(
            "--name",
            metavar="NAME",
            help="The bot, which is registered if it is new. Your only bot needs no name.",
        ),
    ] = "",
    entry: Annotated[
        str, typer.Option(metavar="FILE", help="The file that starts it, if that is in doubt.")
    ] = "",
    handed_in: Annotated[
        datetime | None,
        typer.Option(
            parser=read_moment,
            metavar="WHEN",
            help="For staff: when a student handed it in elsewhere, which is the time that counts.",
        ),
    ] = None,
    sent_by: Annotated[
        str, typer.Option(metavar="WHO", help="For staff: which of the team handed it in.")
    ] = "",
    wait: Annotated[bool, typer.Option(help="Wait for its trial.")] = True,
    as_json: Json = False,
) -> None:
    """Upload a bot for the arena to run. It plays once it has passed a trial.

    Example: arena bot submit my_bot.py --name ada
    """
    from arena.wire.plain import plain

    with connect() as client:
        submission = upload(client, path, name, entry=entry, handed_in=handed_in, sent_by=sent_by)
        version = submission.version
        if not as_json:
            _print_submission(submission)
        try:
            if wait:
                version = after_trial(client, version)
        finally:
            if as_json:  # Even after Ctrl-C, since a new token is told only once.
                print_json(plain(version) | {"token": submission.token})
        if word(version, "state") == "failed":
            if version.output and not as_json:
                print_log("What it printed in its trial:", version.output)
            raise Refused(_failure(version, client.versions(version.bot)))
        if not as_json:
            out.print(_standing(version))
        _warn(version)
        _warn_if_late(client, version, version.submitted)
        tell_what_it_counts_for(client, version, version.submitted)


@app.command()
def versions(name: Name = "", as_json: Json = False) -> None:
    """List a bot's uploads, which one plays, and each version's rating against the last.

    Example: arena bot versions ada
    """
    from arena.wire.plain import plain

    with connect() as client:
        uploads, ratings = client.versions(name), client.version_ratings(name)
    if as_json:
        print_json(
            [
                plain(each) | {"ratings": [own for own in ratings if own.version == each.label]}
                for each in uploads
            ]
        )
        return
    by = any(each.sent_by for each in uploads)
    headers = ["Version", "Submitted", *["By"] * by, "Entry", ">Size", "Trial", "Note"]
    rows = (
        (
            each.label,
            moment(each.submitted),
            *[each.sent_by] * by,
            one_line(each.entry),
            size(each.size),
            word(each, "state"),
            "plays now" if each.current else one_line(each.failure),
        )
        for each in uploads
    )
    submit = command("bot submit PATH", name=name) if name else command("bot submit PATH")
    print_list(uploads, headers, rows, f"No uploads yet. Submit one: {submit}", as_json)
    for league, own in groupby(ratings, lambda each: each.league):
        _print_ratings(league, list(own))
    for each in uploads:
        _warn(each)


@app.command()
def logs(
    name: Name = "",
    match: Annotated[str, typer.Option(metavar="ID", help="Only in this match.")] = "",
    trial: Annotated[str, typer.Option(metavar="VERSION", help="In this version's trial.")] = "",
    as_json: Json = False,
) -> None:
    """Show what an uploaded bot printed in its latest games, once their matches have ended.

    Example: arena bot logs ada --match 3-17
    """
    if match and trial:
        raise typer.BadParameter("it cannot be given with --match", param_hint="--trial")
    with connect() as client:
        if trial:
            _print_trial(client.version(name, trial), as_json)
            return
        kept = client.logs(name, match=match)
    if as_json:
        print_json(kept)
        return
    for log in kept:
        print_log(f"Match {log.match}, game {log.game}, seat {log.seat}:", log.text)
    if not kept:
        out.print("Nothing that it printed is kept. A match's logs are shown once it has ended.")


@app.command()
def rollback(
    name: Name = "",
    to: Annotated[
        str,
        typer.Option(
            metavar="VERSION", show_default="the one before", help="Any version that has passed."
        ),
    ] = "",
    as_json: Json = False,
) -> None:
    """Go back to a version that passed its trial.

    Example: arena bot rollback ada
    """
    with connect() as client:
        version = client.roll_back(name, to)
        print_result(version, f"{version.bot} now plays by version {version.label}.", as_json)
        _warn_if_late(client, version, time.time())
        tell_what_it_counts_for(client, version, time.time())


@app.command()
def practice(
    allowed: Annotated[
        bool, typer.Option("--allow/--deny", help="Whether others may.", show_default=False)
    ],
    name: Name = "",
    as_json: Json = False,
) -> None:
    """Let other people play against a bot's upload in their browsers.

    Example: arena bot practice ada --allow
    """
    with connect() as client:
        bot = client.allow_practice(name, allowed=allowed)
    who = "Anybody who can see it" if bot.allowed else "Only its owner and staff"
    print_result(bot, f"{who} may now play against {bot.bot}.", as_json)


@app.command()
def retire(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The bot.")], as_json: Json = False
) -> None:
    """Take a bot out of play for good. Its name and its results stay.

    Example: arena bot retire ada
    """
    if not name:  # The service would take it for the caller's only bot.
        raise typer.BadParameter("no name was given", param_hint="NAME")
    with connect() as client:
        retired = client.retire(name)
    print_result({"bot": retired}, f"{retired} is retired. Its results stay.", as_json)


def _print_ratings(league: str, ratings: list["VersionRating"]) -> None:
    from arena.wire.ratings import version_words

    rows = [(each.version, each.games, *version_words(each)[1:]) for each in ratings]
    headers = ["Version", ">Games", f">{version_words(ratings[-1]).unit}", ">From the last", ""]
    out.print()
    print_table(headers, rows, title=f"Ratings in league {league}, with 95% intervals")


def upload(client: "Client", path: Path, name: str, **options: Any) -> "Submission":
    """`Client.submit`, with its progress on show."""
    from rich.progress import BarColumn, DownloadColumn, TransferSpeedColumn

    progress = progress_line(BarColumn(), DownloadColumn(binary_units=True), TransferSpeedColumn())
    bar = progress.add_task("Packing", total=None)

    def show(received: int, total: int) -> None:
        progress.update(bar, description="Uploading", completed=received, total=total)

    told: set[str] = set()

    def wait(error: Unavailable) -> None:
        progress.update(bar, description="Waiting for the arena")
        if str(error) not in told:
            told.add(str(error))
            err.print(f"Trying again: {error}", style="yellow")

    with progress:
        return client.submit(
            path, name, progress=show, patience=PATIENCE_SECONDS, waiting=wait, **options
        )


def after_trial(client: "Client", version: "Version") -> "Version":
    """The version once its trial is over. The arena or its runners may be away for a while."""
    from rich.progress import SpinnerColumn, TimeElapsedColumn

    progress = progress_line(SpinnerColumn("line"), TimeElapsedColumn())
    line, heard, pause = progress.add_task(""), time.monotonic(), _FIRST_POLL_SECONDS
    told, due = "", heard + _QUIET_SECONDS
    with progress:
        while word(version, "state") in ("waiting", "playing"):
            time.sleep(pause)
            pause = min(pause * 1.2, _LONGEST_POLL_SECONDS)  # A whole class may be waiting.
            try:
                version = client.version(version.bot, version.hash)
                hitch = client.runtime().problem
            except Unavailable as error:
                hitch = str(error)
            news = hitch or (version.waiting_for and f"Waiting for {version.waiting_for}")
            progress.update(line, description=news)
            if news and news != told and not err.is_terminal and time.monotonic() > due:
                err.print(told := news)
            if not hitch:
                heard = time.monotonic()
            elif time.monotonic() - heard > PATIENCE_SECONDS:
                raise Unavailable(f"the upload is kept, but its trial is held up: {hitch}")
    return version


def _print_submission(submission: "Submission") -> None:
    version = submission.version
    if submission.token:
        out.print(f"Registered {version.bot}. Its own token is shown only this once:\n")
        out.print(f"  {submission.token}\n", style="bold")
    again = ", as it was before" if version.submitted != version.received else ""
    out.print(
        f"Uploaded version {version.label} of {version.bot}{again}: "
        f"{so_many(version.files, 'file')}, {size(version.size)}, "
        f"starting at {one_line(version.entry)}."
    )


def _warn(version: "Version") -> None:
    for warning in version.warnings:
        err.print(f"Warning: {one_line(warning, 1000)}", style="yellow")


def _standing(version: "Version") -> str:
    if word(version, "state") != "passed":
        return f"See how its trial goes: {command('bot versions', version.bot)}"
    if version.current:
        return f"It passed its trial, and {version.bot} now plays by it."
    return f"It passed its trial, but {version.bot} plays by a version that was submitted later."


def _failure(version: "Version", others: list["Version"]) -> str:
    current = next((each for each in others if each.current), None)
    rest = f"Version {current.label} plays on" if current else "Nothing has changed"
    cause = one_line(version.failure, 1000).removesuffix(".")
    return f"version {version.label} failed its trial: {cause}. {rest}"


def _print_trial(version: "Version", as_json: bool) -> None:
    if as_json:
        print_json(version)
        return
    cause = f": {one_line(version.failure, 1000)}" if version.failure else ""
    print_log(f"Trial of {version.label}, {word(version, 'state')}{cause}", version.output)


def _warn_if_late(client: "Client", version: "Version", chosen: float) -> None:
    """A season keeps an earlier version if this one was `chosen` after its deadline."""
    for season in client.seasons():
        if has_ended(season) or not 0 < season.deadline < chosen:
            continue
        for entry in client.season(season.name).entries:
            late = entry.deadline < chosen and entry.version != version.label
            if entry.bot == version.bot and late:
                err.print(
                    f"Too late for the season {season.name}, whose deadline was "
                    f"{moment(entry.deadline)}."
                    + f" It keeps version {entry.version}."
                    * bool(entry.version),
                    style="yellow",
                )
